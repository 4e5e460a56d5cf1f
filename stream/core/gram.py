"""A gram is a string: one character for its kind, then its folded text.

The text holds no control character but the tab, which separates the parts of a compound gram.
"""

from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    import numpy as np

type Gram = str
# A gram's number of voters in each window, shortest window first.
type Counts = tuple[int, ...]
# Whole numbers for many grams at once. Counts have a row for each window.
type Numbers = np.typing.NDArray[np.int64]

MAX_ORDER: Final = 5

# The kind of an n-gram is its order, "1" to "5".
QUERY: Final = "q"
# A whole search that found nothing.
ZERO_HITS: Final = "z"
# Another gram (with its kind), a tab, and how it was written where folding changed that.
WRITTEN: Final = "w"
# An entity's words, a tab, and its type.
ENTITY: Final = "e"
# A QUERY gram, ZERO_HITS gram or n-gram (with its kind), a tab, and a category it was searched in.
CATEGORY: Final = "c"
# A whole search that was picked from a list. It is never shown, and only traces its votes.
PICK: Final = "p"
