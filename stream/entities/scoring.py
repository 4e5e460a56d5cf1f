"""Precision, recall and F1 of whole entities: both ends and the type must be right."""

from collections import Counter
from collections.abc import Iterable

import msgspec

from stream.entities.corpus import OUTSIDE, Sentence, Span, iob_tags


class Score(msgspec.Struct):
    precision: float
    recall: float
    f1: float
    # The number of entities in the labelled text.
    support: int


class Evaluation(Score):
    """Its own precision, recall and F1 are micro-averages over all types."""

    types: dict[str, Score]
    # The share of words with the right IOB2 tag.
    token_accuracy: float
    # Words by their true type, then by the type that they were given.
    confusion: dict[str, dict[str, int]]


def evaluate(sentences: Iterable[Sentence], found: Iterable[list[Span]]) -> Evaluation:
    true: Counter[str] = Counter()
    given: Counter[str] = Counter()
    right: Counter[str] = Counter()
    tags: Counter[tuple[str, str]] = Counter()
    for (words, spans), guesses in zip(sentences, found, strict=True):
        true.update(span[2] for span in spans)
        given.update(span[2] for span in guesses)
        right.update(span[2] for span in set(spans) & set(guesses))
        tags.update(zip(iob_tags(len(words), spans), iob_tags(len(words), guesses), strict=True))

    types = sorted(true | given)
    # A type may itself be named O, as outcomes are in PICO corpora.
    outside = "(none)" if OUTSIDE in types else OUTSIDE
    confusion = {row: dict.fromkeys([*types, outside], 0) for row in [*types, outside]}
    for (true_tag, given_tag), count in tags.items():
        confusion[true_tag[2:] or outside][given_tag[2:] or outside] += count
    return Evaluation(
        **msgspec.structs.asdict(_score(right.total(), given.total(), true.total())),
        types={name: _score(right[name], given[name], true[name]) for name in types},
        token_accuracy=sum(n for (a, b), n in tags.items() if a == b) / (tags.total() or 1),
        confusion=confusion,
    )


def _score(right: int, given: int, true: int) -> Score:
    return Score(right / (given or 1), right / (true or 1), 2 * right / (given + true or 1), true)
