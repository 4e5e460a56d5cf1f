"""One Redis, Sentinel's primary or a Redis Cluster, behind the same few calls."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, Self
from urllib.parse import urlsplit

import redis.exceptions as errors
from redis.asyncio import Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.asyncio.sentinel import MasterNotFoundError
from redis.backoff import NoBackoff

from stream.core.errors import QuerygramError, UnavailableError
from stream.store import sentinel
from stream.store.scripts import Script

log = logging.getLogger(__name__)

Argument = str | bytes | int
Command = Sequence[Argument]
ScriptCall = tuple[Sequence[str], Sequence[Argument]]

_OLDEST_REDIS = 7
_REFUSED = (errors.AuthenticationError, errors.NoPermissionError)
_DEMOTED = (errors.ReadOnlyError, errors.MasterDownError)
# Managed services and proxies leave fields out of INFO.
_UNTOLD = {"maxmemory": 0, "used_memory": 0, "run_id": ""}


def address_of(url: str) -> str:
    """The URL without its user, password or options, and so safe to show."""
    try:
        if _is_sentinel(url):
            scheme, _, place = url.partition("?")[0].partition("://")
            sentinel.parse_sentinel_url(url)
            return f"{scheme}://{place.rpartition('@')[2]}"
        parts = urlsplit(url)
        parts.port  # noqa: B018 - raises if a password's "/" or "#" has cut the host short
    except ValueError:
        raise QuerygramError(
            "redis_url is not a valid URL: percent-encode any special characters in its password"
        ) from None
    if parts.scheme not in ("redis", "rediss", "unix") or "@" in parts.path:
        raise QuerygramError(
            "redis_url must look like redis://host:6379, rediss://…, unix://… or "
            + sentinel.EXAMPLE
        )
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _is_sentinel(url: str) -> bool:
    return url.partition("://")[0].lower() in sentinel.SCHEMES


class Connection:
    def __init__(self, url: str) -> None:
        self.address = address_of(url)
        self._url = url
        self._sentinels: sentinel.Sentinels | None = None
        self._client: Redis | RedisCluster = self._connect(Redis)

    @classmethod
    async def open(cls, url: str) -> Self:
        self = cls(url)
        try:
            async with self._plain_errors():
                info = await self._client.info()
            if "sentinel" in (info.get("redis_mode"), info.get("server_mode")):
                raise QuerygramError(
                    f"{self.address} is a Sentinel: write redis_url as {sentinel.EXAMPLE}"
                )
            if info.get("cluster_enabled"):
                await self.close()
                self._client = self._connect(RedisCluster)
            for info in await self.infos():
                self._check(info)
        except BaseException:
            await self.close()
            raise
        if self._sentinels:
            self._sentinels.follow()
        return self

    async def close(self) -> None:
        if self._sentinels:
            await self._sentinels.close()
        await self._client.aclose()

    async def infos(self) -> list[dict[str, Any]]:
        """What INFO says on each primary."""
        return [_UNTOLD | info for info in await self._on_primary(self._infos)]

    async def call(self, *command: Argument) -> Any:
        return await self._on_primary(lambda: self._client.execute_command(*command))

    async def call_all(self, commands: Sequence[Command]) -> list[Any]:
        async def send() -> list[Any]:
            return _raise_any(await self._pipeline(commands))

        return await self._on_primary(send)

    async def run(self, script: Script, keys: Sequence[str], *arguments: Argument) -> Any:
        return (await self.run_all(script, [(keys, arguments)]))[0]

    async def run_all(self, script: Script, calls: Sequence[ScriptCall]) -> list[Any]:
        """Run the calls in one round trip. Those with the same keys run in order."""
        commands = [("EVALSHA", script.sha, len(keys), *keys, *args) for keys, args in calls]

        async def send() -> list[Any]:
            replies = await self._pipeline(commands)
            cold = [i for i, reply in enumerate(replies) if isinstance(reply, errors.NoScriptError)]
            if cold:
                await self._client.script_load(script.source)
                again = await self._pipeline([commands[i] for i in cold])
                for i, reply in zip(cold, again, strict=True):
                    replies[i] = reply
            return _raise_any(replies)

        return await self._on_primary(send)

    async def _on_primary[Reply](self, send: Callable[[], Awaitable[Reply]]) -> Reply:
        """An idle connection can still lead to the old primary long after a failover."""
        async with self._plain_errors():
            try:
                return await send()
            except _DEMOTED:
                await self._reconnect()
                return await send()

    async def _infos(self) -> list[dict[str, Any]]:
        client = self._client
        if not isinstance(client, Redis):
            await client.initialize()
            return [await client.info(target_nodes=node) for node in client.get_primaries()]
        info = await client.info()
        if info.get("role") == "slave":
            raise errors.ReadOnlyError
        return [info]

    async def _pipeline(self, commands: Sequence[Command]) -> list[Any]:
        pipeline: Any = self._client.pipeline(transaction=False)
        for command in commands:
            pipeline.execute_command(*command)
        return list(await pipeline.execute(raise_on_error=False))

    def _connect(self, client_type: Any) -> Any:
        # One retry replaces a connection that died while idle. Callers wait out longer faults.
        options: dict[str, Any] = {
            "protocol": 2,
            "socket_timeout": 10,
            "retry": Retry(NoBackoff(), 1),
        }
        try:
            if _is_sentinel(self._url):
                self._sentinels = sentinel.Sentinels(self._url, **options)
                return self._sentinels.client
            return client_type.from_url(self._url, **options)
        except (ValueError, TypeError, errors.RedisClusterException) as error:
            raise QuerygramError(f"redis_url for {self.address} is wrong: {error}") from None

    def _check(self, info: dict[str, Any]) -> None:
        version = str(info.get("redis_version", _OLDEST_REDIS))
        if int(version.split(".")[0]) < _OLDEST_REDIS:
            raise QuerygramError(f"Redis at {self.address} is {version}; version 7 is the oldest")
        policy = info.get("maxmemory_policy")
        if not policy:
            log.warning(
                "Redis at %s doesn't tell its maxmemory-policy: see that it isn't allkeys-*",
                self.address,
            )
        # The volatile policies evict only keys that expire, and the counts' keys never do.
        elif policy != "noeviction" and not policy.startswith("volatile-"):
            raise QuerygramError(
                f"Redis at {self.address} may evict keys ({policy}), which "
                "would corrupt the counts: set its maxmemory-policy to noeviction"
            )

    async def _reconnect(self) -> None:
        """After a failover behind one address, only new connections reach the new primary."""
        if isinstance(self._client, Redis):
            pool = self._client.connection_pool
            await pool.update_active_connections_for_reconnect()  # type: ignore[no-untyped-call]
            with suppress(errors.RedisError, OSError):
                await pool.disconnect(inuse_connections=False)

    @asynccontextmanager
    async def _plain_errors(self) -> AsyncIterator[None]:
        try:
            yield
        except _DEMOTED:
            raise UnavailableError(
                f"Redis at {self.address} is a read-only replica, not the primary"
            ) from None
        except MasterNotFoundError as error:
            assert self._sentinels
            cause = self._sentinels.explain(error)
            raise UnavailableError(f"Redis at {self.address} is unavailable: {cause}") from None
        except errors.OutOfMemoryError:
            raise UnavailableError(f"Redis at {self.address} is full (maxmemory)") from None
        except (errors.RedisError, errors.RedisClusterException, OSError) as error:
            # A pipeline's error quotes its command, which can hold search text.
            cause = str(error).rpartition("caused error: ")[2]
            if "IP address mismatch" in cause:
                cause += " If a Cluster announces such addresses, add ?ssl_check_hostname=false"
            problem = "refused our credentials" if isinstance(error, _REFUSED) else "is unavailable"
            raise UnavailableError(f"Redis at {self.address} {problem}: {cause}") from None


def _raise_any(replies: list[Any]) -> list[Any]:
    for reply in replies:
        if isinstance(reply, Exception):
            raise reply
    return replies
