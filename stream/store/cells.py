"""A gram's record as lua/record.lua lays it out, and the counts that follow from it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stream.core.gram import Numbers

# A large gram has its running total in the place of a voter's last four bytes.
VOTER = np.dtype([("voter_start", ">u2"), ("voter_end", ">u4")])
CELL = np.dtype([("tick", ">u4"), *VOTER.descr])
NO_RECORD = bytes(CELL.itemsize)
NEVER = 2**32


class Measure(NamedTuple):
    """Each has a row for each window, and a column for each record."""

    counts: Numbers
    # The oldest tick that counts. The count stands until the window's horizon has passed it.
    oldest: Numbers


def voter_numbers(cells: np.ndarray) -> Numbers:
    numbers: Numbers = cells["voter_start"].astype(np.int64) << 32 | cells["voter_end"]
    return numbers


def measure(records: Sequence[bytes], horizons: Sequence[int]) -> Measure:
    """`horizons` has the oldest tick in each window, read after the records were."""
    cells = np.frombuffer(b"".join(records), CELL)
    sizes = np.fromiter(map(len, records), np.int64, len(records)) // CELL.itemsize
    starts = sizes.cumsum() - sizes
    ticks, totals = cells["tick"].astype(np.int64), cells["voter_end"].astype(np.int64)
    totals[starts] = 0
    votes = np.where((ticks[starts] == 0).repeat(sizes), np.diff(totals, prepend=0), 1)
    inside = ticks >= np.array(horizons)[:, None]
    return Measure(
        counts=np.add.reduceat(votes * inside, starts, axis=1),
        oldest=np.minimum.reduceat(np.where(inside, ticks, NEVER), starts, axis=1),
    )
