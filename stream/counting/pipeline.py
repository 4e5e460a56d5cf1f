"""The one write path. Kafka, files and posts all add batches to a pipeline."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple, Self

from stream.core.errors import UnavailableError
from stream.core.search import Reason
from stream.counting.analyzer import Analyzer
from stream.counting.ballot import Ballot
from stream.counting.carrying import hand_over
from stream.counting.intake import AHEAD_OF_NOW_MS, Accepted
from stream.counting.segments import Segments
from stream.counting.source_buffer import Batch, SourceBuffer
from stream.store.checkpoint import Checkpoint, Tally
from stream.store.store import Store, Stored
from stream.store.writer import FencedError, Outcome, Rounds, Writer, rounds_of

# Work is cut into pieces of this many searches. The pauses between them let other tasks run.
PIECE = 1_000
# The more searches a write has, the more of them share each record and page.
_SEARCHES_PER_WRITE, _CHARS_PER_WRITE = 200_000, 5_000_000
# With nothing to write, an empty write still finds out whether Redis has lost anything.
_CHECK_EVERY_S = 1.0


class Written(NamedTuple):
    tally: Tally
    # When the oldest of its messages arrived, or 0.
    first_arrival_ms: int
    # The time that writing them took.
    seconds: Mapping[Outcome, float] = {}


class ReplacedError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("`reset` or `rebuild` replaced the counts meanwhile")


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
        longest_s = stored.config.windows_s[-1]
        self.buffers = {
            source: SourceBuffer(c, settle_s, longest_s) for source, c in checkpoints.items()
        }
        # For each source, the offset before which all is in Redis.
        self.saved = {source: checkpoint.offset for source, checkpoint in checkpoints.items()}
        # Gets the searches that count, before they are written.
        self.keep: Callable[[list[Accepted]], Awaitable[None]] | None = None
        # Whether searches older than the longest window are moved into it.
        self.keeps_old = False
        self.caps_floods = True
        self.flushed_at = 0.0
        self._store = store
        self._analyzer = analyzer
        self._rules: object = None
        self._resumable = resumable
        self._on_written = on_written
        # A source that starts where `reset` left off has nothing before it in Redis.
        needed = {s: 0 if at == stored.starts.get(s) else at for s, at in self.saved.items()}
        self._writer = Writer(self.shards, needed if resumable else {})
        self._segments = Segments(self.shards)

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
        await hand_over(store)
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

    def has_full_write(self) -> bool:
        """Whoever has more to add at once should flush only then."""
        buffers = self.buffers.values()
        return (
            sum(buffer.new_searches for buffer in buffers) >= _SEARCHES_PER_WRITE
            or sum(buffer.new_chars for buffer in buffers) >= _CHARS_PER_WRITE
        )

    async def flush(self, everything: bool = False) -> None:
        """Write the searches that have settled."""
        if not self._writer.is_open:
            await self._pass_fence()
        released = {
            source: list(buffer.release(everything)) for source, buffer in self.buffers.items()
        }
        released = {source: batches for source, batches in released.items() if batches}
        if not (released or everything) and time.monotonic() - self.flushed_at < _CHECK_EVERY_S:
            return

        # 1. Cast the votes. A crash here loses nothing: no checkpoint has moved.
        ballot, rules, written = await self._fill_ballots(released)
        # 2. Cast the last of them, and then the checkpoints. A crash in between only repeats votes.
        checkpoints = {source: self.buffers[source].checkpoint() for source in released}
        await self._send(ballot, rules, checkpoints if self._resumable else {})
        self.saved.update({source: c.offset for source, c in checkpoints.items()})
        self.flushed_at = time.monotonic()
        self._on_written(written._replace(seconds=self._writer.take_seconds()))

    async def close(self) -> None:
        """Needed for one that isn't resumable."""
        with suppress(UnavailableError):
            await self._writer.close()

    async def _pass_fence(self) -> None:
        await self._writer.open()
        await self._store.refresh()
        if self.stored.generation < self._store.stored.generation:
            raise ReplacedError

    def _follow_rules(self) -> object:
        if self._rules is not self._store.rules:
            self._rules = self._store.rules
            self._analyzer.set_rules(self._store.rules.values())
        return self._rules

    def _oldest_ms(self) -> int:
        return self._store.clock_ms() - self.stored.config.windows_s[-1] * 1000

    async def _fill_ballots(
        self, released: dict[str, list[tuple[Batch, list[Accepted]]]]
    ) -> tuple[Ballot, object, Written]:
        """Sends each that is full. Returns the last, with the rules that it was filled under."""
        batches = [pair for pairs in released.values() for pair in pairs]
        segments = await self._segments.admit([searches for _, searches in batches])
        oldest_ms = self._oldest_ms()
        new_ballot = partial(Ballot, self._analyzer, segments, 0 if self.keeps_old else oldest_ms)
        rules, ballot = self._follow_rules(), new_ballot()
        total: Tally = Counter()
        for source, pairs in released.items():
            buffer = self.buffers[source]
            buffer.flood.tidy(oldest_ms)
            flood = buffer.flood if self.caps_floods else None
            for batch, searches in pairs:
                batch.tally[Reason.KEYSTROKE] += len(batch.searches) - len(searches)
                for start in range(0, len(searches), PIECE):
                    if ballot.is_full():
                        await self._send(ballot, rules, {})
                        rules, ballot = self._follow_rules(), new_ballot()
                    ballot.add(searches[start : start + PIECE], flood, batch.tally)
                    await asyncio.sleep(0)
                buffer.tally += batch.tally
                total += batch.tally
        arrivals = [batch.first_arrival_ms for batch, _ in batches if batch.first_arrival_ms]
        return ballot, rules, Written(total, min(arrivals, default=0))

    def _rounds(self, ballot: Ballot) -> Rounds:
        votes, picks = ballot.votes(), ballot.picks()
        now_ms, earliest_ms = self._store.clock_ms(), self._oldest_ms() + 1
        for own in (votes.times_ms, picks.times_ms):
            if self.keeps_old:
                own[:] = [max(time_ms, earliest_ms) for time_ms in own]
            # These were read while this machine's clock was ahead.
            if own and max(own) > now_ms + AHEAD_OF_NOW_MS:
                own[:] = [min(time_ms, now_ms) for time_ms in own]
        return rounds_of(votes, picks, self._store.stored.floor)

    async def _send(
        self, ballot: Ballot, rules: object, checkpoints: dict[str, Checkpoint]
    ) -> None:
        """`rules` are the store's as they were when the ballot was filled."""
        if self.keep:
            await self.keep(ballot.counted)
        while True:
            if rules is not self._store.rules:
                rules, searches = self._follow_rules(), ballot.counted
                ballot = Ballot(self._analyzer, {s.segment for s in searches}, self._oldest_ms())
                ballot.add(searches, None, Counter())
            try:
                return await self._writer.send(self._rounds(ballot), checkpoints)
            except FencedError:
                await self._pass_fence()
