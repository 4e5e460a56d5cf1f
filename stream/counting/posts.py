"""Counts posted searches by way of the inbox in Redis, where no real Kafka can hold them."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import count, repeat

import msgspec

from stream.core.search import Drop, Reason, Search
from stream.counting.analyzer import Analyzer
from stream.counting.flood import FloodGuard
from stream.counting.intake import Accepted, Intake
from stream.counting.pipeline import Pipeline, Written
from stream.counting.source_buffer import Batch
from stream.counting.voters import Voters
from stream.rules.personal import holds_personal_data
from stream.store.inbox import Inbox
from stream.store.store import Store

# Its searches, the tally of its other lines, and when it arrived.
_decode_post = msgspec.msgpack.Decoder(tuple[list[Accepted], dict[str, int], int]).decode


def new_intake(store: Store, voters: Voters) -> Intake:
    return Intake(voters, store.stored.config, f"post:{secrets.token_hex(8)}")


def encode_post(
    rows: Iterable[Search | Drop], first_place: int, intake: Intake, now_ms: int
) -> bytes:
    """A post as the inbox holds it: with no user's id and no personal data."""
    accepted, tally = intake.accept_all(rows, count(first_place), repeat(now_ms), now_ms)
    searches = [search for search in accepted if not holds_personal_data(search.query)]
    tally += Counter({Reason.PERSONAL_DATA: len(accepted) - len(searches)})
    return msgspec.msgpack.encode((searches, dict(tally), now_ms))


class PostCounter:
    def __init__(
        self,
        store: Store,
        settle_s: float,
        entity_model: str | None,
        on_written: Callable[[Written], None],
    ) -> None:
        self._store = store
        self._inbox = Inbox(store.connection)
        self._settle_s = settle_s
        self._entity_model = entity_model
        self._on_written = on_written
        self._source = ""
        self._generation = store.stored.generation
        self._pipeline: Pipeline | None = None
        self._analyzer: Analyzer | None = None
        self._config = store.stored.config
        # Outlives a pipeline, which ends whenever the inbox is empty.
        self._flood: FloodGuard | None = None

    async def step(self, elapsed_ms: float) -> bool:
        """Read what is new, and count what has settled. Returns whether more is waiting."""
        try:
            return await self._step(elapsed_ms)
        except BaseException:
            # Posts will be read again, and must not be charged twice.
            self._flood = None
            self._stop()
            raise

    def _stop(self) -> None:
        self._source, self._pipeline = "", None

    async def _step(self, elapsed_ms: float) -> bool:
        pipeline, source = self._pipeline, self._source
        if pipeline and pipeline.stored.generation != self._store.stored.generation:
            self._stop()
            return True
        offsets = (
            (pipeline.saved[source], pipeline.buffers[source].position) if pipeline else (0, 0)
        )
        taken = await self._inbox.take(source, *offsets)
        if taken is None:
            self._stop()
            return False
        if not pipeline or taken.source != source:
            await self._resume(taken.source)
            return True

        buffer = pipeline.buffers[source]
        offset = max(buffer.position, taken.first)
        if offset + len(taken.posts) >= taken.end:
            buffer.wait(elapsed_ms)
        for end, post in enumerate(taken.posts, offset + 1):
            searches, tally, arrival_ms = _decode_post(post)
            buffer.add(Batch(searches, Counter(tally), end, arrival_ms, arrival_ms))
        await pipeline.flush()
        return buffer.position < taken.end

    async def _resume(self, source: str) -> None:
        self._stop()
        stored = self._store.stored
        if not self._analyzer or self._config != stored.config:
            self._analyzer, self._config = (
                Analyzer(stored.config, self._entity_model),
                stored.config,
            )
        self._pipeline = await Pipeline.resume(
            self._store, stored, self._analyzer, self._settle_s, [source], self._on_written
        )
        buffer = self._pipeline.buffers[source]
        if self._flood and self._generation == stored.generation:
            buffer.flood = self._flood
        self._source, self._flood, self._generation = source, buffer.flood, stored.generation
