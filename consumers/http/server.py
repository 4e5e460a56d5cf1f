"""Starts the endpoint's processes, and returns when a signal has stopped them."""

import multiprocessing
import socket
from functools import partial
from typing import Any

from granian.constants import Interfaces, Loops
from granian.log import LogLevels
from granian.server import Server

from stream.core.errors import QuerygramError
from stream.core.settings import Settings

_STOP_TIMEOUT_S = 15


def listening_address(settings: Settings) -> str:
    """The host's address, once it is known to be free. Granian would silently share a port."""
    try:
        family, *_, address = socket.getaddrinfo(
            settings.host, settings.port, type=socket.SOCK_STREAM
        )[0]
        if settings.host == "localhost":
            family, address = socket.AF_INET, ("127.0.0.1", settings.port)
        socket.create_server(address, family=family).close()
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise QuerygramError(
            f"can't listen on {settings.host}:{settings.port} ({cause}): set port or host"
        ) from None
    return str(address[0])


def serve(settings: Settings, redis_url: str, broker: str | None) -> None:
    # Forking would copy threads' locks, and metrics made before their folder was set.
    multiprocessing.set_start_method("spawn", force=True)
    Server(
        "querygram",
        address=listening_address(settings),
        port=settings.port,
        interface=Interfaces.RSGI,
        workers=settings.processes,
        loop=Loops.uvloop,
        websockets=False,
        log_level=LogLevels.error,
        workers_kill_timeout=_STOP_TIMEOUT_S,
    ).serve(target_loader=partial(_endpoint, settings, redis_url, broker), wrap_loader=False)


def _endpoint(settings: Settings, redis_url: str, broker: str | None) -> Any:
    from consumers.http.endpoint import Endpoint

    return Endpoint(settings, redis_url, broker)
