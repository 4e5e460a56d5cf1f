"""A slow log has a line for each shard and phase of a search. Exactly one of them counts."""

import hashlib
import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from stream.core.search import Drop, Reason, Search

# The shards of one search start within this of each other, their nodes' clocks included.
_SPREAD_MS = 2_000
_SEARCHES_REMEMBERED = 20_000
_MOST_ALIKE = 100
# A shard that a date filter rules out may log nothing. This long is left for shippers to catch up.
_PATIENCE_MS = 10_000

_REPEATED = Drop(Reason.REPEATED_LINE, "another shard's or phase's line of the same search")
_UNDECIDED = Drop(Reason.REPEATED_LINE, "this shard found nothing, so the others' lines decide")
_NO_TEXT = Drop(Reason.NOT_A_SEARCH, "a shard that logged match_none in place of the query")


@dataclass(slots=True)
class ShardLine:
    # The X-Opaque-Id.
    sender: str
    # It can't tell which lines are one search's: each shard logs its own rewriting.
    body: str
    # Empty in the line that OpenSearch logs for a whole request.
    shard: str
    is_fetch: bool
    total_shards: int
    took_ms: int
    # As logged, to the microsecond. It tells apart equal searches in one millisecond.
    took: str
    # Whether it is of a shard's query phase, which each shard has once.
    is_query: bool


@dataclass(slots=True, eq=False)
class _Seen:
    """The lines of one search so far, or of ruled-out shards whose search has yet to show."""

    start_ms: int
    shards_left: int
    parts: set[tuple[str, bool]] = field(default_factory=set)
    id: str = ""
    # The search, while every shard so far has found nothing.
    waiting: Search | None = None
    counted: bool = False
    # Whether it was counted as finding nothing though some shards hadn't spoken.
    given_up: bool = False

    def lacks(self, line: ShardLine) -> bool:
        has_room = self.shards_left > 0 or not line.is_query
        return has_room and (line.shard, line.is_fetch) not in self.parts

    def add(self, line: ShardLine) -> None:
        self.parts.add((line.shard, line.is_fetch))
        self.shards_left -= line.is_query


class _Recent:
    """What was seen lately, by a key and the time."""

    def __init__(self) -> None:
        self._seen: dict[tuple[int, int], deque[_Seen]] = {}
        self._arrivals: deque[tuple[int, int]] = deque()

    def add(self, key: int, seen: _Seen) -> None:
        place = key, seen.start_ms // _SPREAD_MS
        self._seen.setdefault(place, deque(maxlen=_MOST_ALIKE)).append(seen)
        self._arrivals.append(place)
        if len(self._arrivals) > _SEARCHES_REMEMBERED:
            self._seen.pop(self._arrivals.popleft(), None)

    def nearest(self, key: int, start_ms: int, line: ShardLine) -> _Seen | None:
        """The nearest in time that the line's shard and phase hasn't logged yet."""
        nearest, least_ms, period = None, _SPREAD_MS + 1, start_ms // _SPREAD_MS
        for neighbour in (period - 1, period, period + 1):
            for seen in self._seen.get((key, neighbour), ()):
                if (apart_ms := abs(seen.start_ms - start_ms)) < least_ms and seen.lacks(line):
                    nearest, least_ms = seen, apart_ms
        return nearest

    def take(self, key: int, start_ms: int, line: ShardLine) -> _Seen | None:
        if seen := self.nearest(key, start_ms, line):
            self._seen[key, seen.start_ms // _SPREAD_MS].remove(seen)
        return seen


class ShardMerger:
    def __init__(self) -> None:
        self._by_text = _Recent()
        # The lines of ruled-out shards have no text, so they go by the sender alone.
        self._by_sender = _Recent()
        # Those that came before any line with their search's text.
        self._blanks = _Recent()
        # The searches that may wait for a line that never comes, oldest first.
        self._doubtful: deque[_Seen] = deque(maxlen=_SEARCHES_REMEMBERED)

    def merge(self, search: Search, line: ShardLine) -> Search | Drop:
        """The search, for its first line with hits or for the last if no shard had any."""
        start_ms, sender = (search.time_ms or 0) - line.took_ms, _sender(line)
        key = hash((sender, search.segment, search.query))
        seen = self._by_text.nearest(key, start_ms, line)
        if seen is None:
            seen = self._blanks.take(sender, start_ms, line) or self._start(sender, start_ms, line)
            request = _digest(f"{search.segment}\n{line.total_shards}\n{line.sender}\n{line.body}")
            seen.id = _digest(f"{request.hex()} {search.time_ms} {line.shard} {line.took}").hex()
            self._by_text.add(key, seen)
            if "range" in line.body:
                self._doubtful.append(seen)
        seen.add(line)
        if seen.counted or (seen.given_up and search.hits == 0):
            return self._overdue(start_ms) or _REPEATED
        search.id, seen.waiting = seen.id, search
        is_decided = search.hits != 0 or seen.shards_left <= 0 or not line.shard
        return _counted(seen, search) if is_decided else self._overdue(start_ms) or _UNDECIDED

    def merge_blank(self, line: ShardLine, time_ms: int) -> Search | Drop:
        """For a ruled-out shard's line: the search, if that was the last and none had hits."""
        start_ms, sender = time_ms - line.took_ms, _sender(line)
        seen = self._by_sender.nearest(sender, start_ms, line)
        if seen is None:
            seen = self._start(sender, start_ms, line)
            self._blanks.add(sender, seen)
        seen.add(line)
        if seen.waiting and seen.shards_left <= 0:
            return _counted(seen, seen.waiting)
        return self._overdue(start_ms) or (_UNDECIDED if seen.id else _NO_TEXT)

    def to_the_end(self, rows: Iterable[Search | Drop]) -> Iterator[Search | Drop]:
        """A file's rows. Searches that still wait at its end take the place of their lines."""
        last: deque[Search | Drop] = deque()
        for row in rows:
            last.append(row)
            if len(last) > _SEARCHES_REMEMBERED:
                yield last.popleft()
        for row in last:
            yield (row is _UNDECIDED and self._overdue(math.inf)) or row
        while search := self._overdue(math.inf):
            yield search

    def _overdue(self, now_ms: float) -> Search | None:
        """A line gives one result, so a line that has none of its own carries such a search."""
        doubtful = self._doubtful
        while doubtful and (doubtful[0].counted or doubtful[0].start_ms + _PATIENCE_MS < now_ms):
            seen = doubtful.popleft()
            if search := seen.waiting:
                seen.waiting, seen.given_up = None, True
                return search
        return None

    def _start(self, sender: int, start_ms: int, line: ShardLine) -> _Seen:
        seen = _Seen(start_ms, line.total_shards)
        self._by_sender.add(sender, seen)
        return seen


def _counted(seen: _Seen, search: Search) -> Search:
    seen.counted, seen.waiting = True, None
    return search


def _sender(line: ShardLine) -> int:
    return hash((line.total_shards, line.sender))


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=12).digest()
