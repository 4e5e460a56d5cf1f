"""Lines that may be suggested, before the rules and the removal of twins."""

from typing import TypeAlias

import msgspec

from stream.core.gram import Gram
from stream.lookup.corpus import Corpus
from stream.lookup.results import Source
from stream.text.tokenizer import Typed

# The score negated, so that sorting gives the total order; the folded text that takes the place of
# the unfinished word; the gram that speaks for it; where that gram was counted.
Candidate: TypeAlias = tuple[float, str, Gram, Corpus]


class Ask(msgspec.Struct, gc=False):
    """How one lookup is to be ranked."""

    model: str
    view: int
    # The grams that are read from each list.
    depth: int


class Tier(msgspec.Struct, gc=False):
    """Sorted candidates that all rank below those of the tiers before."""

    # The text that they complete: as typed, or corrected.
    typed: Typed
    candidates: list[Candidate]
    # None: each is a query, an n-gram or a seed, as its gram says.
    source: Source | None = None
    # The list is filled up to this length at most from here.
    fill_to: float = float("inf")


def stem_of(typed: Typed) -> str:
    """The folded text before the unfinished word."""
    return typed.query_prefix[: len(typed.query_prefix) - len(typed.partial)]
