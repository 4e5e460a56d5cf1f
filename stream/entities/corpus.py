"""Labelled text, and the two ways to write its entities: as spans and as tags."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

# About the length of an abstract. Many corpora don't mark where a document ends.
CONTEXT_SENTENCES = 10
OUTSIDE = "O"

# The first word, the word after the last, and the type.
type Span = tuple[int, int, str]


class Sentence(NamedTuple):
    words: list[str]
    spans: list[Span]


# Sentences in their order. A file that marks no documents is one.
type Document = list[Sentence]


def sentences_of(documents: Iterable[Document]) -> Iterator[Sentence]:
    for document in documents:
        yield from document


def lower_cased(document: Document) -> Document:
    return [Sentence([word.lower() for word in words], spans) for words, spans in document]


def spans_of(tags: Sequence[str]) -> list[Span]:
    """Read IOB1, IOB2 or BIOES tags. An `I-` that continues nothing begins an entity."""
    spans: list[Span] = []
    open_type = None
    for place, tag in enumerate(tags):
        prefix, entity_type = tag[0], tag[2:]
        if prefix in "IE" and entity_type == open_type:
            spans[-1] = (spans[-1][0], place + 1, entity_type)
        elif tag != OUTSIDE:
            spans.append((place, place + 1, entity_type))
        open_type = entity_type if prefix in "BI" else None
    return spans


def iob_tags(length: int, spans: Iterable[Span]) -> list[str]:
    tags = [OUTSIDE] * length
    for start, end, entity_type in spans:
        tags[start:end] = [f"B-{entity_type}"] + [f"I-{entity_type}"] * (end - start - 1)
    return tags
