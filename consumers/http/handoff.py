"""The parent accepts each connection, and hands it to the endpoint's processes in turn.

Left to share one socket, the process that wakes first would take nearly all of a burst.
"""

import asyncio
import selectors
import socket
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

# A process that is this many connections behind is passed over.
_MOST_UNCONFIRMED = 32
# A process sends this when it is ready, and then for each connection that it has taken.
_CONFIRM = b"."


class _Channel:
    """The parent's end of the way to one process."""

    def __init__(self) -> None:
        self.socket, self.other_end = socket.socketpair()
        self.socket.setblocking(False)
        self.is_ready = False
        # They stay open here until then, so that another process can have them if this one dies.
        self.unconfirmed: deque[socket.socket] = deque()

    def has_room(self) -> bool:
        return self.is_ready and len(self.unconfirmed) < _MOST_UNCONFIRMED


class Dispatcher:
    def __init__(self, listener: socket.socket) -> None:
        listener.setblocking(False)
        self.has_served = False
        self._listener = listener
        self._channels: deque[_Channel] = deque()
        self._waiting: deque[socket.socket] = deque()
        self._selector = selectors.DefaultSelector()
        self._is_accepting = False

    def new_channel(self) -> socket.socket:
        """The end to give to a process that is about to start."""
        channel = _Channel()
        self._channels.append(channel)
        self._selector.register(channel.socket, selectors.EVENT_READ, channel)
        return channel.other_end

    def dispatch_for(self, seconds: float) -> None:
        # The processes have their own copies by now, and ours would hide their deaths.
        for channel in self._channels:
            channel.other_end.close()
        deadline = time.monotonic() + seconds
        while (left_s := deadline - time.monotonic()) > 0:
            self._accept_only_with_room()
            for key, _ in self._selector.select(left_s):
                if key.data:
                    self._hear(key.data)
                else:
                    self._accept()
            self._hand_over()

    def _accept_only_with_room(self) -> None:
        has_room = any(channel.has_room() for channel in self._channels)
        if has_room and not self._is_accepting:
            self._selector.register(self._listener, selectors.EVENT_READ)
        elif self._is_accepting and not has_room:
            self._selector.unregister(self._listener)
        self._is_accepting = has_room

    def _accept(self) -> None:
        # The client may have left already.
        with suppress(OSError):
            self._waiting.append(self._listener.accept()[0])

    def _hand_over(self) -> None:
        passed_over = 0
        while self._waiting and passed_over < len(self._channels):
            self._channels.rotate()
            channel, passed_over = self._channels[0], passed_over + 1
            if channel.has_room():
                with suppress(OSError):
                    socket.send_fds(channel.socket, [b"."], [self._waiting[0].fileno()])
                    channel.unconfirmed.append(self._waiting.popleft())
                    passed_over = 0

    def _hear(self, channel: _Channel) -> None:
        try:
            confirmed = len(channel.socket.recv(_MOST_UNCONFIRMED))
        except OSError:
            confirmed = 0
        if not confirmed:
            self._channels.remove(channel)
            self._selector.unregister(channel.socket)
            channel.socket.close()
            self._waiting.extend(channel.unconfirmed)
        elif not channel.is_ready:
            channel.is_ready = self.has_served = True
        else:
            for _ in range(confirmed):
                channel.unconfirmed.popleft().close()


@contextmanager
def taking_connections(
    channel: socket.socket, new_protocol: Callable[[], asyncio.Protocol]
) -> Iterator[None]:
    """In an endpoint process: serve what the parent sends."""
    loop = asyncio.get_running_loop()
    opening: set[asyncio.Task[None]] = set()

    async def open_connection(descriptor: int) -> None:
        with suppress(OSError):
            await loop.connect_accepted_socket(new_protocol, socket.socket(fileno=descriptor))

    def take() -> None:
        try:
            # There is no descriptor if this process has too many files open.
            _, descriptors, *_ = socket.recv_fds(channel, 1, 1)
            channel.send(_CONFIRM)
        except ConnectionError:
            loop.remove_reader(channel)
            return
        for descriptor in descriptors:
            task = loop.create_task(open_connection(descriptor))
            opening.add(task)
            task.add_done_callback(opening.discard)

    with channel:
        loop.add_reader(channel, take)
        try:
            with suppress(ConnectionError):
                channel.send(_CONFIRM)
            yield
        finally:
            loop.remove_reader(channel)
