"""A gram is a string: one character for its kind, then its folded text.

The text holds no control character but the tab, which separates the parts of a compound gram.
"""

from typing import Final, TypeAlias

Gram: TypeAlias = str
# A gram's number of voters in each window, shortest window first.
Counts: TypeAlias = tuple[int, ...]

MAX_ORDER: Final = 5

# The kind of an n-gram is its order, "1" to "5".
QUERY: Final = "q"
# A whole search that found nothing.
ZERO_HITS: Final = "z"
# Another gram (with its kind), a tab, and how it was written where folding changed that.
WRITTEN: Final = "w"
# An entity's words, a tab, and its type.
ENTITY: Final = "e"


def written_floor(floor: int) -> int:
    """The voters that a written form needs: a majority of a gram that just reaches the floor."""
    return floor // 2 + 1
