"""Compiled reads of records (see cells.py): their cells, and the counts that follow from them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stream.core.compiling import (
    PLACE,
    Array,
    Struct,
    column,
    compiled,
    eight_bytes,
    entry,
    int64,
    new_record,
    place_of,
)
from stream.store.cells import CELL, NEVER

SIZE = CELL.itemsize

# Some cells, and the windows' horizons.
CELLS = np.dtype([("cells", PLACE), ("horizons", PLACE)])
A_CELLS = new_record(CELLS)
cells = column("cells", np.uint8)
horizons = column("horizons", np.int64)


class Counted(NamedTuple):
    """Grams with their counts, as the feed carries them."""

    # Stored names, each with a zero byte after it.
    names: bytes
    # A row for each gram: its count in each window, and then its oldest tick in each, or NEVER. A
    # count stands until the window's horizon has passed that tick.
    numbers: Array


@compiled
def tick_at(source: Struct, at: int) -> int:
    return int64(eight_bytes(cells(source), at) >> np.uint64(32))


@compiled
def voter_at(source: Struct, at: int) -> int:
    return int64(eight_bytes(cells(source), at + 2)) & 0xFFFF_FFFF_FFFF


@compiled
def total_at(source: Struct, at: int) -> int:
    """A large record's running total, or in its head the page count."""
    return voter_at(source, at) & 0xFFFF_FFFF


@compiled
def is_large(source: Struct, start: int, end: int) -> bool:
    return start < end and tick_at(source, start) == 0


@compiled
def votes_at(source: Struct, start: int, at: int) -> int:
    """The votes that a cell adds to the record that starts there."""
    if tick_at(source, start) != 0:
        return 1
    before = total_at(source, at - SIZE) if at > start + SIZE else 0
    return int64(np.int32(total_at(source, at) - before))


@compiled
def count_in(source: Struct, start: int, end: int, window: int) -> tuple[int, int]:
    """A record's count in a window, and the oldest tick there."""
    count, oldest, horizon = 0, NEVER, horizons(source)[window]
    for at in range(start, end, SIZE):
        tick = tick_at(source, at)
        if tick >= horizon:
            count, oldest = count + votes_at(source, start, at), min(oldest, tick)
    return max(0, count), oldest


@entry(A_CELLS, np.zeros(1, np.int64), np.zeros((1, 1), np.uint32), gil=False)
def _count_all(source: Struct, starts: Array, numbers: Array) -> None:
    windows = len(horizons(source))
    for gram in range(len(numbers)):
        for window in range(windows):
            count, oldest = count_in(source, starts[gram], starts[gram + 1], window)
            numbers[gram, window], numbers[gram, windows + window] = count, oldest


def end_to_end(values: Sequence[bytes]) -> tuple[Array, Array]:
    """All their bytes, and where each starts, and last the end."""
    starts = np.zeros(len(values) + 1, np.int64)
    np.fromiter(map(len, values), np.int64, len(values)).cumsum(out=starts[1:])
    return np.frombuffer(b"".join(values), np.uint8), starts


def measure(names: Sequence[bytes], records: Sequence[bytes], at: Sequence[int]) -> Counted:
    """`at` has the windows' horizons, read after the records were."""
    (held, starts), ticks = end_to_end(records), np.array(at, np.int64)
    numbers = np.empty((len(records), 2 * len(at)), "<u4")
    _count_all(np.array([(place_of(held), place_of(ticks))], CELLS)[0], starts, numbers)
    return Counted(b"\0".join([*names, b""]), numbers)
