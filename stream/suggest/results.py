"""What lookups answer. Each encodes to its JSON as it stands."""

from typing import Literal

import msgspec

type Origin = Literal["query", "ngram", "fuzzy", "seed", "pinned"]


class Suggestion(msgspec.Struct, gc=False, omit_defaults=True):
    # The whole line to put in the box.
    text: str
    # The voters of the whole line, or its count in a seed. 0 for a line that was put together.
    count: int
    score: float
    source: Origin
    # The type of the entity that the line ends with.
    type: str | None = None
    # Whether nothing that was counted or seeded shows that these words go together.
    guess: bool = False
    why: str | None = None
    categories: list[str] | None = None
    # The typed parts of `text`: where each starts and ends, in code points.
    matches: list[tuple[int, int]] | None = None


class Suggestions(msgspec.Struct, gc=False):
    query: str
    suggestions: list[Suggestion]


class NextWord(msgspec.Struct, gc=False):
    text: str
    count: int
    probability: float
