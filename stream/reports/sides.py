"""The two sides of a comparison, found in a store by their names."""

from stream.core.count_config import format_windows
from stream.core.errors import QuerygramError
from stream.index.index import Index
from stream.reports.compare import Side
from stream.reports.snapshot import Snapshot

_SEGMENTS_NAMED = 10


def store_sides(
    index: Index, name_a: str, name_b: str, segment: str, window: str | None
) -> tuple[Side, Side]:
    """The test needs separate samples, so the longer of two windows leaves the shorter out."""
    a, b = (store_side(index, name, segment, window) for name in (name_a, name_b))
    if a.snapshot.segment != b.snapshot.segment:
        return a, b
    if a.snapshot.window_s == b.snapshot.window_s:
        raise QuerygramError(f"{a.name} and {b.name} are the same searches")
    if a.snapshot.window_s > b.snapshot.window_s:
        return a._replace(without=b.snapshot), b
    return a, b._replace(without=a.snapshot)


def store_side(index: Index, name: str, segment: str, window: str | None) -> Side:
    """`name` is a segment, seen in `window`, or else a window of `segment`."""
    segments = index.segment_names()
    if name in segments:
        return Side(name, Snapshot(index.segment(name), window))
    try:
        index.config.window_number(name)
    except QuerygramError:
        listed = ", ".join(segments[:_SEGMENTS_NAMED]) or "none"
        raise QuerygramError(
            f"{name[:80]!r} is neither a window ({format_windows(index.config.windows_s)}) nor a "
            f"segment with counts over the floor ({listed})"
        ) from None
    return Side(name, Snapshot(index.segment(segment), name))
