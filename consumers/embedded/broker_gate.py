"""Stands in front of the development broker, and makes producers wait while the worker is behind.

That broker throws away a partition's oldest records beyond 5 MiB, whether or not they were read.
"""

import asyncio
import io
import socket
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from confluent_kafka import Consumer, KafkaException, TopicPartition

PRODUCE = 0
# Later versions of a produce request are encoded in another way.
PRODUCE_VERSIONS = (3, 8)

_MOST_UNREAD_BYTES = 4_500_000
_POLL_S = 0.1
_TIMEOUT_S = 5

Partition = tuple[str, int]


class Gate:
    def __init__(self, broker: str, topics: Sequence[str], group: str) -> None:
        """It watches the offsets that the workers' `group` commits."""
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self._broker, self._topics, self._group = broker, topics, group
        # At least the bytes that the worker has yet to count.
        self._unread: Counter[Partition] = Counter()
        self._is_closed = False

    @contextmanager
    def running(self) -> Iterator[None]:
        loop, stopped = asyncio.new_event_loop(), asyncio.Event()

        async def serve() -> None:
            server = await asyncio.start_server(self._connect, sock=self._listener)
            await stopped.wait()
            server.close()

        def run() -> None:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(serve())

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        options = {"bootstrap.servers": self.address, "group.id": self._group, "log_level": 0}
        self._offsets = Consumer({**options, "enable.auto.commit": False})
        try:
            yield
        finally:
            self._is_closed = True
            loop.call_soon_threadsafe(stopped.set)
            thread.join()
            self._offsets.close()

    def close_and_wait(self, timeout_s: float) -> None:
        """Take no more records, and give the worker time to count those that it has."""
        self._is_closed, deadline = True, time.monotonic() + timeout_s
        waiting = list(self._unread)
        while time.monotonic() < deadline and (waiting := self._not_counted(waiting)):
            time.sleep(_POLL_S)

    async def _connect(self, client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.CancelledError):
            broker, to_broker = await asyncio.open_connection(*self._broker.split(":"))
            ways = [
                asyncio.create_task(self._pass_requests(client, to_broker)),
                asyncio.create_task(_pass_replies(broker, to_client)),
            ]
            await asyncio.wait(ways, return_when=asyncio.FIRST_COMPLETED)
            for way in ways:
                way.cancel()
            to_broker.close()
        to_client.close()

    async def _pass_requests(
        self, client: asyncio.StreamReader, broker: asyncio.StreamWriter
    ) -> None:
        with suppress(OSError, EOFError):
            while True:
                size = await client.readexactly(4)
                request = await client.readexactly(int.from_bytes(size))
                sizes = Counter({p: n for p, n in _produced(request) if p[0] in self._topics})
                while sizes and (self._is_closed or self._is_full(sizes)):
                    await self._catch_up()
                self._unread += sizes
                broker.write(size + request)
                await broker.drain()

    def _is_full(self, sizes: Counter[Partition]) -> bool:
        unread = self._unread
        return any(unread[p] and unread[p] + n > _MOST_UNREAD_BYTES for p, n in sizes.items())

    async def _catch_up(self) -> None:
        before = self._unread.copy()
        # Time for the broker to store what has just been passed on.
        await asyncio.sleep(_POLL_S)
        if not self._is_closed:
            behind = await asyncio.to_thread(self._not_counted, list(before))
            for partition in before.keys() - behind:
                if self._unread[partition] == before[partition]:
                    del self._unread[partition]

    def _not_counted(self, partitions: list[Partition]) -> list[Partition]:
        try:
            asked = [TopicPartition(*partition) for partition in partitions]
            return [
                (tp.topic, tp.partition)
                for tp in (self._offsets.committed(asked, _TIMEOUT_S) if asked else ())
                if max(tp.offset, 0) < self._offsets.get_watermark_offsets(tp, _TIMEOUT_S)[1]
            ]
        except KafkaException:
            return partitions


async def _pass_replies(broker: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await broker.read(1 << 20):
            client.write(data)
            await client.drain()


def _produced(request: bytes) -> Iterator[tuple[Partition, int]]:
    """The bytes that a request adds to each partition."""
    fields = io.BytesIO(request)

    def number(size: int) -> int:
        return max(0, int.from_bytes(fields.read(size), signed=True))

    def text() -> str:
        return fields.read(number(2)).decode(errors="replace")

    if number(2) != PRODUCE:
        return
    number(6), text(), text(), number(6)  # Its version and ids, the acks and the timeout.
    for _ in range(min(number(4), len(request))):
        topic = text()
        for _ in range(min(number(4), len(request) - fields.tell())):
            yield (topic, number(4)), len(fields.read(number(4)))
