"""A table as compiled code sees it: keys in text order, and columns of numbers beside them.

A key is a scope, a gram and a zero byte. The scope names a segment, or one category of it. So the
grams of one kind that start with some text are a range of rows.
"""

import numpy as np

from stream.core.compiling import PLACE, column, new_record

SCOPE_END = "\x1f"
# Compiled code reads eight bytes at a time, so text has this many to spare at its end.
SLACK = 8
# Rows for each leaf of `peaks` and each entry of `sums`.
BLOCK = 8

TABLE = np.dtype(
    [
        *((name, PLACE) for name in ("text", "starts", "weights", "facts", "peaks", "sums")),
        *((name, np.int64) for name in ("rows", "blocks", "views", "windows", "floor")),
    ]
)
A_TABLE = new_record(TABLE)

# The keys, and where each starts.
text = column("text", np.uint8)
starts = column("starts", np.int32)
# For one view after another, each row's weight. The first views are the voters in each window.
weights = column("weights", np.int32)
# For each view, a binary tree over the blocks. A node holds its heaviest row as a `peak`.
peaks = column("peaks", np.int64)
# For each view, the weight of all blocks before each.
sums = column("sums", np.int64)
# For one row after another, the facts below. Votes are those of the longest window.
facts = column("facts", np.int32)

TRAITS = 0
# The votes for the n-grams that lengthen this one to the right.
FOLLOWED = 1
# The same to the left, but for one vote of each: these say nothing of a new context.
PRECEDED = 2
# For a word, the votes for the whole searches that end on it.
ENDED = 3
# From here on, one for each window: the number of different words that come before it.
PREDECESSORS = 4

# The lowest byte of the traits is the number of bytes that only make the last word a plural.
PLURAL_BYTES = 0xFF
ENDS_ON_STOP_WORD = 0x100
HAS_FORM = 0x200
# In the seeds: a title or a document holds it, and not only a table of searches.
IS_PUBLIC = 0x400

SPACE, TAB = 32, 9
