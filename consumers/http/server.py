"""Starts the builder and the endpoint's processes, and returns when a signal has stopped them."""

import resource
import signal
import socket
from contextlib import suppress
from pathlib import Path

from consumers.http.handoff import Dispatcher
from consumers.index_folder import index_folder
from consumers.supervision import CHECK_EVERY_S, Child, stop_all
from stream.core.errors import QuerygramError
from stream.core.settings import Settings
from stream.index.index import ensure_compiled

_ENDPOINT_STOP_S = 13
_BUILDER_STOP_S = 2
_BACKLOG = 2048
_OPEN_FILES = 65_536


def listening_address(settings: Settings) -> str:
    """The host's address, once it is known to be free."""
    with _listen(settings) as listener:
        return str(listener.getsockname()[0])


def serve(settings: Settings, redis_url: str, broker: str | None) -> None:
    """`broker` is the address to report, which under `run` may be the development broker's."""
    _allow_many_connections()
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: signals.append(number))
    # Only now, since the compiler's callbacks would swallow an exception from a signal's handler.
    ensure_compiled()
    with _listen(settings) as listener, index_folder() as folder:
        dispatcher = Dispatcher(listener)
        builder = Child("the builder", _build, lambda: (settings, redis_url, folder))
        endpoints = [
            Child(
                f"endpoint {number + 1}",
                _answer,
                lambda: (settings, redis_url, folder, broker, dispatcher.new_channel()),
            )
            for number in range(settings.processes)
        ]
        try:
            while not signals:
                ended = [child.name for child in (builder, *endpoints) if child.check()]
                if ended and not dispatcher.has_served and not signals:
                    raise QuerygramError(f"{ended[0]} couldn't start: the cause is above")
                dispatcher.dispatch_for(CHECK_EVERY_S)
        finally:
            listener.close()
            # Requests that are under way may still need the builder.
            stop_all(endpoints, _ENDPOINT_STOP_S)
            stop_all([builder], _BUILDER_STOP_S)


def _listen(settings: Settings) -> socket.socket:
    host = "127.0.0.1" if settings.host == "localhost" else settings.host
    try:
        family, *_, address = socket.getaddrinfo(host, settings.port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(
            address, family=family, backlog=_BACKLOG, dualstack_ipv6=address[0] == "::"
        )
    except (OSError, ValueError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise QuerygramError(
            f"can't listen on {settings.host}:{settings.port} ({cause}): set port or host"
        ) from None


def _allow_many_connections() -> None:
    """A shell often allows a process only 256 or 1,024 open files, unless it asks for more."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if most == resource.RLIM_INFINITY else min(most, _OPEN_FILES)
    if 0 <= allowed < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


# Each child imports only what it needs, and the parent neither.
async def _build(settings: Settings, redis_url: str, folder: Path) -> None:
    from consumers.builder import build

    await build(settings, redis_url, folder)


async def _answer(
    settings: Settings, redis_url: str, folder: Path, broker: str | None, channel: socket.socket
) -> None:
    from consumers.http.endpoint import answer_requests

    await answer_requests(settings, redis_url, folder, broker, channel)
