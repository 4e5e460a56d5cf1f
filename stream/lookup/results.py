"""What lookups answer. Each encodes to its JSON as it stands."""

from typing import Literal, TypeAlias

import msgspec

Source: TypeAlias = Literal["query", "ngram", "fuzzy", "seed", "pinned"]


class Suggestion(msgspec.Struct, gc=False, omit_defaults=True):
    # The whole line to put in the box.
    text: str
    count: int
    score: float
    source: Source
    # The type of the entity that the line ends with.
    type: str | None = None
    why: str | None = None


class NextWord(msgspec.Struct, gc=False):
    text: str
    count: int
    probability: float


class GramCount(msgspec.Struct, gc=False, omit_defaults=True):
    text: str
    count: int
    type: str | None = None
