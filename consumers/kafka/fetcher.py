"""Reads whole fetches from an aiokafka consumer, from the offsets that Redis says."""

import asyncio
import logging
from typing import Any, NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import (
    GroupAuthorizationFailedError,
    KafkaError,
    NoOffsetForPartitionError,
    OffsetOutOfRangeError,
    TopicAuthorizationFailedError,
)

from consumers.kafka.admin import RefusedError
from consumers.kafka.faust_overrides import KafkaConsumer
from consumers.kafka.security import aiokafka_options
from stream.core.settings import Settings

log = logging.getLogger(__name__)

_WAIT_MS = 50
_MOST_RECORDS = 60_000
_STUCK_S = 5
_REFUSALS = (GroupAuthorizationFailedError, TopicAuthorizationFailedError)
_NO_PARTITION = TopicPartition("", 0)


class Slice(NamedTuple):
    """What one partition gave when asked for offset `start`."""

    start: int
    records: list[Any]
    end: int
    # The partition's end, if known.
    latest: int | None
    # Records that Kafka had deleted by the time we asked.
    lost: int = 0


class Fetch(NamedTuple):
    assigned: frozenset[TopicPartition]
    slices: dict[TopicPartition, Slice]

    def is_behind(self) -> bool:
        return any(piece.end < (piece.latest or 0) for piece in self.slices.values())


def new_consumer(settings: Settings, **group_options: Any) -> KafkaConsumer:
    return KafkaConsumer(
        **aiokafka_options(settings),
        **group_options,
        enable_auto_commit=False,
        auto_offset_reset="none",
        isolation_level="read_committed",
        fetch_max_wait_ms=_WAIT_MS,
        metadata_max_age_ms=5_000,
    )


def _refusal(error: KafkaError) -> RefusedError:
    kind = "group" if isinstance(error, GroupAuthorizationFailedError) else "topic"
    names = error.args[0]
    return RefusedError("Read", kind, names if isinstance(names, str) else ", ".join(sorted(names)))


class Fetcher:
    def __init__(self, consumer: AIOKafkaConsumer) -> None:
        self._consumer = consumer
        self._positions: dict[TopicPartition, int] = {}

    def forget_positions(self) -> None:
        """Call on each rebalance, which moves the consumer to offsets of the group's choosing."""
        self._positions = {}

    async def fetch(self, wanted: dict[TopicPartition, int]) -> Fetch:
        """Read those of the wanted partitions that are ours, each from its wanted offset."""
        assigned = frozenset(self._consumer.assignment())
        starts = {tp: wanted[tp] for tp in assigned if tp in wanted}
        try:
            if starts:
                async with asyncio.timeout(_STUCK_S):
                    return Fetch(assigned, await self._slices(starts))
        except TimeoutError, NoOffsetForPartitionError:
            self.forget_positions()
        except _REFUSALS as error:
            self.forget_positions()
            raise _refusal(error) from None
        except KafkaError as error:
            log.warning("Kafka is unavailable: %r", error)
            self.forget_positions()
            await asyncio.sleep(1)
        await asyncio.sleep(_WAIT_MS / 1000)
        return Fetch(assigned, {})

    async def commit(self, offsets: dict[TopicPartition, int]) -> None:
        """For lag tools only, so a failure costs nothing."""
        ours = self._consumer.assignment()
        if not (offsets := {tp: offsets[tp] for tp in ours if tp in offsets}):
            return
        try:
            async with asyncio.timeout(_STUCK_S):
                await self._consumer.commit(offsets)
        except (KafkaError, TimeoutError) as error:
            log.debug("offsets weren't committed to Kafka: %r", error)

    async def refusal_to_join(self) -> RefusedError | None:
        """The consumer tells of it only when it is asked for records, so this asks for none."""
        if not self._consumer.assignment():
            try:
                async with asyncio.timeout(_WAIT_MS / 1000):
                    await self._consumer.getmany(_NO_PARTITION)
            except _REFUSALS as error:
                return _refusal(error)
            except (TimeoutError, KafkaError) as error:
                log.debug("the group hasn't been joined yet: %r", error)
        return None

    async def _slices(self, starts: dict[TopicPartition, int]) -> dict[TopicPartition, Slice]:
        consumer, positions = self._consumer, self._positions
        for tp, start in starts.items():
            if positions.get(tp) != start:
                consumer.seek(tp, start)
        try:
            records = await consumer.getmany(
                *starts, timeout_ms=_WAIT_MS, max_records=_MOST_RECORDS
            )
        except OffsetOutOfRangeError:
            self.forget_positions()
            return await self._skip_to_what_is_kept(starts)
        if positions is not self._positions:
            return {}
        slices = {}
        for tp, start in starts.items():
            # Past the last record's offset, if transaction markers follow it.
            end = positions[tp] = await consumer.position(tp)
            latest = consumer.last_stable_offset(tp)
            slices[tp] = Slice(start, records.get(tp, []), end, latest)
        return slices

    async def _skip_to_what_is_kept(
        self, starts: dict[TopicPartition, int]
    ) -> dict[TopicPartition, Slice]:
        first = await self._consumer.beginning_offsets(list(starts))
        last = await self._consumer.end_offsets(list(starts))
        return {
            tp: Slice(start, [], first[tp], last[tp], lost=max(0, first[tp] - start))
            for tp, start in starts.items()
            if not first[tp] <= start <= last[tp]
        }
