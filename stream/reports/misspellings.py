"""Words that look like slips for much commoner ones."""

from collections.abc import Callable

from stream.ranking.typos import SHORTEST_MISSPELLING, Vocabulary, is_misspelling_of, may_be_typo
from stream.reports.options import ReportOptions
from stream.reports.report import Report, commonest_first, rows_of, share
from stream.reports.snapshot import Snapshot
from stream.text.folding import base_language

_NO_DICTIONARY = (
    "Some of these may be real words. querygram[lemmas] has dictionaries for many languages."
)


def misspelling_report(snapshot: Snapshot, options: ReportOptions) -> Report:
    words = snapshot.grams("1")
    tokens = sum(words.values())
    is_word = _dictionary(snapshot.language)
    corrections = {
        slip: meant
        for slip, meant in _corrections(words, snapshot.language).items()
        if not (is_word and is_word(snapshot.written("1", slip)))
    }
    prefix = options.folded_prefix("1", snapshot)
    slips = commonest_first({slip: words[slip] for slip in corrections}, prefix)
    columns = ["text", "correction", "count", "correction_count", "relative"]
    table = [
        (
            snapshot.written("1", slip),
            snapshot.written("1", corrections[slip]),
            words[slip],
            words[corrections[slip]],
            share(words[slip], tokens),
        )
        for slip in slips[options.first_rows]
    ]
    searches = snapshot.grams("query")
    misspelled = sum(words[slip] for slip in corrections)
    affected = sum(n for text, n in searches.items() if corrections.keys() & text.split(" "))
    return Report(
        title="Likely misspellings",
        columns=columns,
        rows=rows_of(columns, table),
        summary={
            "types": len(corrections),
            "tokens": misspelled,
            "share_of_words": share(misspelled, tokens),
            "share_of_searches": share(affected, sum(searches.values())),
        },
        notes=snapshot.floor_notes() + [_NO_DICTIONARY] * (is_word is None),
        chart="count",
    )


def _dictionary(language: str) -> Callable[[str], bool] | None:
    code = base_language(language)
    try:
        from simplemma import is_known

        is_known("a", code)
    except (ImportError, ValueError):
        return None
    return lambda word: is_known(word, code)


def _corrections(words: dict[str, int], language: str) -> dict[str, str]:
    rarest = min(words.values(), default=0)
    vocabulary = Vocabulary(word for word, count in words.items() if count > rarest)
    corrections = {}
    for word, count in words.items():
        if len(word) >= SHORTEST_MISSPELLING and may_be_typo(word):
            meant = [
                other
                for other in vocabulary.near_words(word)
                if is_misspelling_of(word, other, count, words[other], language)
            ]
            if meant:
                corrections[word] = min(meant, key=lambda other: (-words[other], other))
    return corrections
