"""One Redis or a Redis Cluster, behind the same few calls."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self
from urllib.parse import urlsplit

import redis.exceptions as errors
from redis.asyncio import Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from stream.core.errors import QuerygramError, UnavailableError
from stream.store.scripts import Script

Argument = str | bytes | int
Command = Sequence[Argument]
ScriptCall = tuple[Sequence[str], Sequence[Argument]]

_OLDEST_REDIS = 7
_REFUSED = (errors.AuthenticationError, errors.NoPermissionError)


def address_of(url: str) -> str:
    """The URL without its user, password or options, and so safe to show."""
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018 - raises if a password's "/" or "#" has cut the host short
    except ValueError:
        raise QuerygramError(
            "redis_url is not a valid URL: percent-encode any special characters in its password"
        ) from None
    if parts.scheme not in ("redis", "rediss", "unix") or "@" in parts.path:
        raise QuerygramError("redis_url must look like redis://host:6379, rediss://… or unix://…")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


class Connection:
    def __init__(self, url: str) -> None:
        self.address = address_of(url)
        self._url = url
        self._client: Redis | RedisCluster = self._connect(Redis)

    @classmethod
    async def open(cls, url: str) -> Self:
        self = cls(url)
        try:
            (info,) = await self.infos()
            if info.get("cluster_enabled"):
                await self.close()
                self._client = self._connect(RedisCluster)
            for info in await self.infos():
                self._check(info)
        except BaseException:
            await self.close()
            raise
        return self

    async def close(self) -> None:
        await self._client.aclose()

    async def infos(self) -> list[dict[str, Any]]:
        """What INFO says on each primary."""
        with self._plain_errors():
            client = self._client
            if isinstance(client, Redis):
                return [await client.info()]
            await client.initialize()
            return [await client.info(target_nodes=node) for node in client.get_primaries()]

    async def call(self, *command: Argument) -> Any:
        with self._plain_errors():
            return await self._client.execute_command(*command)

    async def call_all(self, commands: Sequence[Command]) -> list[Any]:
        with self._plain_errors():
            return _raise_any(await self._pipeline(commands))

    async def run(self, script: Script, keys: Sequence[str], *arguments: Argument) -> Any:
        return (await self.run_all(script, [(keys, arguments)]))[0]

    async def run_all(self, script: Script, calls: Sequence[ScriptCall]) -> list[Any]:
        """Run the calls in one round trip. Those with the same keys run in order."""
        commands = [("EVALSHA", script.sha, len(keys), *keys, *args) for keys, args in calls]
        with self._plain_errors():
            replies = await self._pipeline(commands)
            cold = [i for i, reply in enumerate(replies) if isinstance(reply, errors.NoScriptError)]
            if cold:
                await self._client.script_load(script.source)
                again = await self._pipeline([commands[i] for i in cold])
                for i, reply in zip(cold, again, strict=True):
                    replies[i] = reply
            return _raise_any(replies)

    async def _pipeline(self, commands: Sequence[Command]) -> list[Any]:
        pipeline: Any = self._client.pipeline(transaction=False)
        for command in commands:
            pipeline.execute_command(*command)
        return list(await pipeline.execute(raise_on_error=False))

    def _connect(self, client_type: Any) -> Any:
        # One retry replaces a connection that died while idle. Callers wait out longer faults.
        try:
            return client_type.from_url(
                self._url, protocol=2, socket_timeout=10, retry=Retry(NoBackoff(), 1)
            )
        except (ValueError, TypeError, errors.RedisClusterException) as error:
            raise QuerygramError(f"redis_url for {self.address} is wrong: {error}") from None

    def _check(self, info: dict[str, Any]) -> None:
        version = str(info["redis_version"])
        if int(version.split(".")[0]) < _OLDEST_REDIS:
            raise QuerygramError(f"Redis at {self.address} is {version}; version 7 is the oldest")
        if info["maxmemory_policy"] != "noeviction":
            raise QuerygramError(
                f"Redis at {self.address} may evict keys ({info['maxmemory_policy']}), which "
                "would corrupt the counts: set its maxmemory-policy to noeviction"
            )

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except errors.OutOfMemoryError:
            raise UnavailableError(f"Redis at {self.address} is full (maxmemory)") from None
        except (errors.RedisError, errors.RedisClusterException, OSError) as error:
            # A pipeline's error quotes its command, which can hold search text.
            cause = str(error).rpartition("caused error: ")[2]
            problem = "refused our credentials" if isinstance(error, _REFUSED) else "is unavailable"
            raise UnavailableError(f"Redis at {self.address} {problem}: {cause}") from None


def _raise_any(replies: list[Any]) -> list[Any]:
    for reply in replies:
        if isinstance(reply, Exception):
            raise reply
    return replies
