"""Add up the grams that are forms of the same words."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache

from stream.core.errors import QuerygramError
from stream.reports.report import commonest_first
from stream.reports.snapshot import Snapshot
from stream.text.folding import base_language, fold
from stream.text.lexicon import stem

GROUP_NOTE = "A group's count is the sum of its forms', so a person who used two counts twice."


def group_key(group: str | None, snapshot: Snapshot) -> Callable[[str], str]:
    """A function that gives the same key for all forms of a text."""
    if group is None:
        return str
    reduce = cache(
        _lemmatizer(snapshot.language) if group == "lemma" else _stemmer(snapshot.language)
    )
    # Dictionaries and stemmers know words with their accents.
    written = cache(lambda word: snapshot.written("1", word))
    return lambda text: " ".join([reduce(written(word)) for word in text.split(" ")])


def grouped(grams: dict[str, int], key: Callable[[str], str]) -> dict[str, list[str]]:
    """Each key's texts, the commonest first."""
    groups = defaultdict(list)
    for text in commonest_first(grams):
        groups[key(text)].append(text)
    return groups


def _stemmer(language: str) -> Callable[[str], str]:
    return lambda word: fold(stem(word, language), language)


def _lemmatizer(language: str) -> Callable[[str], str]:
    from simplemma import lemmatize

    code = base_language(language)
    try:
        lemmatize("a", code)
    except ValueError:
        raise QuerygramError(f"there are no lemmas for {language!r}: group by stem") from None
    return lambda word: fold(lemmatize(word, code), language)
