"""Finds the primary through Redis Sentinel, and follows it."""

import asyncio
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from redis.asyncio import Redis
from redis.asyncio.connection import parse_url
from redis.asyncio.sentinel import MasterNotFoundError, Sentinel, SentinelConnectionPool
from redis.exceptions import RedisError

from stream.core.errors import QuerygramError

SCHEMES = ("redis+sentinel", "rediss+sentinel")
EXAMPLE = "redis+sentinel://HOST:26379,HOST:26379/NAME"

_DEFAULT_PORT = 26_379
_TIMEOUT_S = 2
_ASK_EVERY_S = 0.5


class SentinelUrl(NamedTuple):
    sentinels: list[tuple[str, int]]
    name: str
    # For redis-py, to reach the primary and to reach the Sentinels.
    primary_options: dict[str, Any]
    sentinel_options: dict[str, Any]


def parse_sentinel_url(url: str) -> SentinelUrl:
    """Raises ValueError, whose text may quote the URL, if its hosts or options can't be read."""
    scheme, _, rest = url.partition("://")
    place, _, query = rest.partition("?")
    authority, _, path = place.partition("/")
    login, at, hosts = authority.rpartition("@")
    addresses = [urlsplit(f"//{host.strip()}") for host in hosts.split(",")]
    sentinels = [(part.hostname or "", part.port or _DEFAULT_PORT) for part in addresses]
    name, _, database = path.partition("/")
    if "@" in path or "#" in place:
        raise ValueError("a password has cut the hosts short")
    if not name or not all(host for host, _ in sentinels) or not (database or "0").isdecimal():
        raise QuerygramError(f"redis_url for Sentinel must look like {EXAMPLE}")

    options: dict[str, Any] = dict(parse_url(f"redis://{login}{at}primary/{database}?{query}"))
    del options["host"]
    if scheme.lower().startswith("rediss"):
        options["ssl"] = True
    own = {key: value for key, value in options.items() if key.startswith("ssl")}
    own |= {key: options.pop(f"sentinel_{key}", None) for key in ("username", "password")}
    return SentinelUrl(sentinels, unquote(name), options, own)


class Sentinels:
    def __init__(self, url: str, **client_options: Any) -> None:
        parsed = parse_sentinel_url(url)
        self._name = parsed.name
        quick = {"protocol": 2, "socket_timeout": _TIMEOUT_S, "socket_connect_timeout": _TIMEOUT_S}
        self._sentinel = Sentinel(parsed.sentinels, sentinel_kwargs=quick | parsed.sentinel_options)
        options = client_options | parsed.primary_options
        self._pool = SentinelConnectionPool(parsed.name, self._sentinel, **options)  # type: ignore[no-untyped-call]
        self.client = Redis.from_pool(self._pool)
        self._following: asyncio.Task[None] | None = None

    def follow(self) -> None:
        """In a planned failover the old primary goes on taking writes, which are then lost, for
        some seconds. Only the Sentinels can say that it is time to leave it."""
        self._following = asyncio.create_task(self._keep_asking())

    async def close(self) -> None:
        if self._following:
            self._following.cancel()
            await asyncio.wait([self._following])
        await self._sentinel.aclose()

    def explain(self, error: MasterNotFoundError) -> str:
        """The library's own text lists each client's options."""
        if "Authentication" in str(error) or "NoPermission" in str(error):
            return "a Sentinel refused us: add ?sentinel_password=… to redis_url"
        if "certificate" in str(error):
            return "a Sentinel's certificate isn't trusted: see ssl_ca_certs"
        return f"no Sentinel that answers knows a live primary named {self._name!r}"

    async def _keep_asking(self) -> None:
        while True:
            await asyncio.sleep(_ASK_EVERY_S)
            with suppress(RedisError, OSError):
                # This closes the connections to any other address.
                await self._pool.get_master_address()  # type: ignore[no-untyped-call]
