"""Words that look like slips for much commoner ones."""

from stream.index.non_words import dictionary_of, misspellings
from stream.reports.options import ReportOptions
from stream.reports.report import Report, commonest_first, rows_of, share
from stream.reports.snapshot import Snapshot

_NO_DICTIONARY = "Some of these may be real words: there is no dictionary for this language."


def misspelling_report(snapshot: Snapshot, options: ReportOptions) -> Report:
    words = snapshot.grams("1")
    tokens = sum(words.values())
    is_word = dictionary_of(snapshot.language)
    corrections = {
        slip: meant
        for slip, meant in misspellings(words, snapshot.language).items()
        if not (is_word and is_word(snapshot.written("1", slip)))
    }
    prefix = snapshot.folded_prefix("1", options.prefix)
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
