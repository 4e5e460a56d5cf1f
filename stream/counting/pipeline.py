"""The one write path. Kafka, files and posts all add batches to a pipeline's lanes."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

from stream.core.search import DEFAULT_SEGMENT, Reason
from stream.counting.analyzer import Analyzer
from stream.counting.ballot import Ballot
from stream.counting.intake import Accepted
from stream.counting.lane import Batch, Lane
from stream.store.checkpoint import Checkpoint, Tally
from stream.store.shards import SEGMENT_RENEWAL_S
from stream.store.store import Store, Stored
from stream.store.writer import Call, Writer

# Work is cut into pieces of this many searches. The pauses between them let the event loop keep
# sending the previous votes, so that Redis and Python work at the same time.
PIECE = 1_000
# With nothing to write, an empty write still finds out whether Redis has lost anything.
_CHECK_EVERY_S = 1.0


class Written(NamedTuple):
    tally: Tally
    # When the oldest of its messages arrived, or 0.
    first_arrival_ms: int


class Pipeline:
    """After any error it is spent: make another, which goes back to the checkpoints."""

    def __init__(
        self,
        store: Store,
        stored: Stored,
        analyzer: Analyzer,
        settle_s: float,
        checkpoints: dict[str, Checkpoint],
        *,
        resumable: bool = True,
        on_written: Callable[[Written], None] = lambda written: None,
    ) -> None:
        self.stored = stored
        self.shards = store.shards_of(stored)
        longest_s = stored.shape.windows_s[-1]
        self.lanes = {source: Lane(c, settle_s, longest_s) for source, c in checkpoints.items()}
        # For each source, the offset before which all is in Redis.
        self.saved = {source: checkpoint.offset for source, checkpoint in checkpoints.items()}
        self._store = store
        self._analyzer = analyzer
        self._rules: object = None
        self._resumable = resumable
        self._on_written = on_written
        # A lane that starts where `reset` left off has nothing before it in Redis.
        needed = {s: 0 if at == stored.starts.get(s) else at for s, at in self.saved.items()}
        self._writer = Writer(self.shards, needed if resumable else {})
        self._sending: asyncio.Task[None] | None = None
        self._sent_at = self._segments_at = 0.0
        self._segments = {DEFAULT_SEGMENT}

    @classmethod
    async def resume(
        cls,
        store: Store,
        stored: Stored,
        analyzer: Analyzer,
        settle_s: float,
        sources: Iterable[str],
        on_written: Callable[[Written], None] = lambda written: None,
    ) -> Self:
        saved = await store.shards_of(stored).checkpoints()
        checkpoints = {
            source: max(
                saved.get(source, Checkpoint()),
                Checkpoint(stored.starts.get(source, 0)),
                key=lambda checkpoint: checkpoint.offset,
            )
            for source in sources
        }
        return cls(store, stored, analyzer, settle_s, checkpoints, on_written=on_written)

    async def flush(self, everything: bool = False) -> None:
        """Start writing the searches that have settled, once the write before has ended."""
        if self._sending and self._sending.done():
            await self.drain()
        released = {source: list(lane.release(everything)) for source, lane in self.lanes.items()}
        released = {source: batches for source, batches in released.items() if batches}
        if not released and time.monotonic() - self._sent_at < _CHECK_EVERY_S:
            return

        # 1. Turn searches into votes. A crash here loses nothing: no checkpoint has moved.
        ballot, written = await self._fill_ballot(released)
        checkpoints = {source: self.lanes[source].checkpoint() for source in released}
        calls = await asyncio.to_thread(
            self._writer.prepare, ballot.votes(), checkpoints if self._resumable else {}
        )
        # 2. Send them, and then the checkpoints. A crash in between only has them cast again.
        await self.drain()
        self._sent_at = time.monotonic()
        self._sending = asyncio.create_task(self._send(calls, checkpoints, written))

    async def drain(self) -> None:
        """Wait for the write that is under way."""
        sending, self._sending = self._sending, None
        if sending:
            await sending

    async def abandon(self) -> None:
        await asyncio.gather(self.drain(), return_exceptions=True)

    async def _fill_ballot(
        self, released: dict[str, list[tuple[Batch, list[Accepted]]]]
    ) -> tuple[Ballot, Written]:
        if self._rules is not self._store.rules:
            self._rules = self._store.rules
            self._analyzer.set_rules(self._store.rules.values())
        batches = [pair for pairs in released.values() for pair in pairs]
        await self._admit({search.segment for _, searches in batches for search in searches})
        oldest_ms = self._store.clock_ms() - self.stored.shape.windows_s[-1] * 1000
        ballot = Ballot(self._analyzer, self._segments, oldest_ms)
        total: Tally = Counter()
        for source, pairs in released.items():
            lane = self.lanes[source]
            lane.flood.tidy(oldest_ms)
            for batch, searches in pairs:
                batch.tally[Reason.KEYSTROKE] += len(batch.searches) - len(searches)
                for start in range(0, len(searches), PIECE):
                    ballot.add(searches[start : start + PIECE], lane.flood, batch.tally)
                    await asyncio.sleep(0)
                lane.tally += batch.tally
                total += batch.tally
        arrivals = [batch.first_arrival_ms for batch, _ in batches if batch.first_arrival_ms]
        return ballot, Written(total, min(arrivals, default=0))

    async def _admit(self, segments: set[str]) -> None:
        if time.monotonic() - self._segments_at > SEGMENT_RENEWAL_S:
            self._segments, self._segments_at = {DEFAULT_SEGMENT}, time.monotonic()
        if new := segments - self._segments:
            self._segments |= await self.shards.admit(sorted(new))

    async def _send(
        self, calls: list[Call], checkpoints: dict[str, Checkpoint], written: Written
    ) -> None:
        await self._writer.send(calls)
        self.saved.update({source: c.offset for source, c in checkpoints.items()})
        self._on_written(written)
