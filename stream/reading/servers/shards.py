"""A slow log has a line for each shard and phase of a search. Exactly one of them counts."""

import hashlib
from collections import deque
from dataclasses import dataclass, field

from stream.core.search import Drop, Reason, Search

# The shards of one search start within this of each other, their nodes' clocks included.
_SPREAD_MS = 2_000
_LINES_REMEMBERED = 50_000
_MOST_ALIKE = 100

_REPEATED = Drop(Reason.REPEATED_LINE, "another shard's or phase's line of the same search")
_UNDECIDED = Drop(Reason.REPEATED_LINE, "this shard found nothing, so the others' lines decide")


@dataclass(frozen=True, slots=True)
class ShardLine:
    # The request's body and X-Opaque-Id, which all of its lines share.
    request: str
    shard: str
    is_fetch: bool
    total_shards: int
    took_ms: int
    # As logged, to the microsecond. It tells apart equal searches in one millisecond.
    took: str


@dataclass(slots=True)
class _Seen:
    start_ms: int
    id: str
    parts: set[int] = field(default_factory=set)
    shards_queried: int = 0
    counted: bool = False


class ShardMerger:
    def __init__(self) -> None:
        self._recent: dict[tuple[bytes, int], deque[_Seen]] = {}
        self._arrivals: deque[tuple[bytes, int]] = deque()

    def merge(self, search: Search, line: ShardLine) -> Search | Drop:
        """The search, for its first line with hits or for the last if no shard had any."""
        part = hash((line.shard, line.is_fetch))
        seen = self._search_of(search, line, part)
        seen.parts.add(part)
        seen.shards_queried += not line.is_fetch
        if seen.counted:
            return _REPEATED
        if search.hits == 0 and seen.shards_queried < line.total_shards:
            return _UNDECIDED
        seen.counted = True
        search.id = seen.id
        return search

    def _search_of(self, search: Search, line: ShardLine, part: int) -> _Seen:
        """The nearest equal search that this shard and phase hasn't logged yet, or a new one."""
        request = _digest(f"{search.segment}\n{line.total_shards}\n{line.request}")
        start_ms = (search.time_ms or 0) - line.took_ms
        period = start_ms // _SPREAD_MS
        near = [
            seen
            for neighbour in (period - 1, period, period + 1)
            for seen in self._recent.get((request, neighbour), ())
            if (line.is_fetch or seen.shards_queried < line.total_shards)
            and part not in seen.parts
            and abs(seen.start_ms - start_ms) <= _SPREAD_MS
        ]
        if near:
            seen = min(near, key=lambda seen: abs(seen.start_ms - start_ms))
        else:
            name = _digest(f"{request.hex()} {search.time_ms} {line.shard} {line.took}")
            seen = _Seen(start_ms, name.hex())
            self._recent.setdefault((request, period), deque(maxlen=_MOST_ALIKE)).append(seen)
        self._arrivals.append((request, seen.start_ms // _SPREAD_MS))
        if len(self._arrivals) > _LINES_REMEMBERED:
            self._recent.pop(self._arrivals.popleft(), None)
        return seen


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=12).digest()
