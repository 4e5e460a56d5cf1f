"""One ordered source of searches, such as a partition or a file, and those still settling."""

from collections import Counter, deque
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from stream.counting.flood import FloodGuard
from stream.counting.intake import Accepted
from stream.counting.keystrokes import Keystrokes
from stream.store.checkpoint import Checkpoint, Tally

# Lets a keystroke that is slightly delayed still reach the one before it.
_GRACE_MS = 250
# A longer gap between two reads is a stall, in which we can't have seen a keystroke arrive.
_LONGEST_LISTENING_MS = 500
# Past this much, searches settle early: a bound on memory, whatever their times say.
_MOST_WAITING = 100_000
_CHARS_PER_SEARCH = 200
_has_hits = attrgetter("has_hits")


class Batch(NamedTuple):
    searches: list[Accepted]
    tally: Tally
    # The offset that follows it.
    end: int
    # When its first and last messages arrived. 0 for a file's rows.
    first_arrival_ms: int = 0
    last_arrival_ms: int = 0


class _Waiting(NamedTuple):
    batch: Batch
    size: int
    until_arrival_ms: float
    until_idle_ms: float


class SourceBuffer:
    def __init__(self, checkpoint: Checkpoint, settle_s: float, longest_window_s: int) -> None:
        # The offset to read next, and the one before which all has settled.
        self.position = self.settled = checkpoint.offset
        self.tally: Tally = Counter(checkpoint.tally)
        self.has_hits, self.lost = checkpoint.has_hits, checkpoint.lost
        # What has come since the last release.
        self.new_searches = self.new_chars = 0
        self.flood = FloodGuard(longest_window_s)
        self._keystrokes = Keystrokes(settle_s * 1000, checkpoint.typing)
        self._wait_ms = settle_s * 1000 + _GRACE_MS
        self._waiting: deque[_Waiting] = deque()
        self._waiting_size = 0
        self._arrival_ms = 0
        self._idle_ms = 0.0

    def add(self, batch: Batch) -> None:
        wait_ms = self._wait_ms if self._keystrokes.link(batch.searches) else 0
        self.has_hits = self.has_hits or any(map(_has_hits, batch.searches))
        chars = sum(len(search.query) for search in batch.searches)
        size = len(batch.searches) + chars // _CHARS_PER_SEARCH
        self._arrival_ms = batch.last_arrival_ms or self._arrival_ms
        self._waiting.append(
            _Waiting(batch, size, self._arrival_ms + wait_ms, self._idle_ms + wait_ms)
        )
        self._waiting_size += size
        self.new_searches += len(batch.searches)
        self.new_chars += chars
        self.position = batch.end

    def wait(self, elapsed_ms: float) -> None:
        """Let time pass with nothing left to read. Time spent behind or stalled doesn't count."""
        self._idle_ms += min(elapsed_ms, _LONGEST_LISTENING_MS)

    def release(self, everything: bool = False) -> Iterator[tuple[Batch, list[Accepted]]]:
        """Each batch that no later keystroke can reach, with the searches of it that count."""
        self.new_searches = self.new_chars = 0
        while self._waiting:
            first = self._waiting[0]
            if not (
                everything
                or self._arrival_ms >= first.until_arrival_ms
                or self._idle_ms >= first.until_idle_ms
                or self._waiting_size - first.size > _MOST_WAITING
            ):
                return
            self._waiting.popleft()
            self._waiting_size -= first.size
            self.settled = first.batch.end
            yield first.batch, self._keystrokes.settle(first.batch.searches)

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(
            self.settled, dict(self.tally), self._keystrokes.typing(), self.has_hits, self.lost
        )
