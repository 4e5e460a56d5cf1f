"""The few keywords that find one document of a library, and what a looser query finds too."""

from collections import defaultdict
from itertools import islice

from stream.reports.keywords import tf_idf
from stream.reports.library import Library
from stream.reports.report import Report, rows_of, significant
from stream.text.tokenizer import Tokenizer

# The shortest query is a set cover, so the search is greedy, from several first words.
_FIRST_WORDS = 20
_RELAXED_WORDS = 10
_TELLING_CHARS = 4


def narrow(name: str, library: Library, language: str) -> list[tuple[str, int]]:
    """Words to join with AND, each with the number of documents that are left after it."""
    # Among equally rare words, the heavier keyword comes first, unless it is a scrap like `bi`.
    words = sorted(
        tf_idf(library.texts[name], library, language),
        key=lambda word: (library.frequency(word), len(word) < _TELLING_CHARS),
    )
    best: list[tuple[str, int]] = []
    for first in words[:_FIRST_WORDS]:
        hits = library.holding(first)
        steps = [(first, len(hits))]
        while len(hits) > 1:
            left, place = min((len(hits & library.holding(w)), n) for n, w in enumerate(words))
            if left == len(hits):
                break
            hits = hits & library.holding(words[place])
            steps.append((words[place], left))
        best = min(best or steps, steps, key=len)
        if len(best) <= 2:
            break
    return best


def query_report(name: str, library: Library, tokenizer: Tokenizer) -> Report:
    steps = narrow(name, library, tokenizer.language)
    words = [tokenizer.display(word) for word, _ in steps]
    table = [(" ".join(words[: n + 1]), hits) for n, (_, hits) in enumerate(steps)]
    query, hits = table[-1] if table else ("", library.size)
    columns = ["query", "hits"]
    return Report(
        title="Narrowing query",
        columns=columns,
        rows=rows_of(columns, table),
        summary={"query": query, "hits": hits, "documents": library.size},
        notes=["No query singles it out: another document has all of its keywords."] * (hits > 1),
        chart="hits",
    )


def similar_report(name: str, library: Library, tokenizer: Tokenizer, limit: int) -> Report:
    """Relax the query: add the best shared keywords, and ask for ever fewer of them all."""
    language = tokenizer.language
    weights = tf_idf(library.texts[name], library, language)
    shared = islice((word for word in weights if library.frequency(word) > 1), _RELAXED_WORDS)
    words = dict.fromkeys([*(word for word, _ in narrow(name, library, language)), *shared])
    matched: dict[str, list[str]] = defaultdict(list)
    for word in words:
        for other in library.holding(word) - {name}:
            matched[other].append(tokenizer.display(word))
    sizes = sorted(map(len, matched.values()), reverse=True)[:limit]
    cosines = {
        other: sum(
            weight * weights.get(word, 0)
            for word, weight in tf_idf(library.texts[other], library, language).items()
        )
        for other, found in matched.items()
        if len(found) >= sizes[-1]
    }
    ranked = sorted(cosines, key=lambda other: (-cosines[other], other))[:limit]
    columns = ["document", "similarity", "matched"]
    table = [(other, significant(cosines[other]), " ".join(matched[other])) for other in ranked]
    return Report(
        title="Similar documents",
        columns=columns,
        rows=rows_of(columns, table),
        summary={"relaxed_query": " ".join(map(tokenizer.display, words))},
        chart="similarity",
    )
