"""A store whose process can be killed at any call to Redis, without starting a process."""

import asyncio
from contextlib import asynccontextmanager

import redis

from consumers.opening import open_store
from stream.store import scripts


class Killed(BaseException):
    pass


class MortalConnection:
    """Passes on so many calls. The next is cut off halfway, and no other gets through."""

    def __init__(self, connection, calls):
        self._connection, self._left = connection, calls
        self.leases, self.shards_taken = {}, set()

    def __getattr__(self, name):
        return getattr(self._connection, name)

    async def call(self, *command):
        return (await self.call_all([command]))[0]

    async def call_all(self, commands):
        return await self._pass(self._connection.call_all, commands)

    async def run(self, script, keys, *arguments):
        if script is scripts.LEASE:
            self.leases[keys[0]] = arguments[0].encode()
        return (await self.run_all(script, [(keys, arguments)]))[0]

    async def run_all(self, script, calls):
        if script in (scripts.TAKE, scripts.TAKE_TO_FORGET):
            self.shards_taken.update(keys.state for keys, _ in calls)
        return await self._pass(lambda part: self._connection.run_all(script, part), calls)

    async def _pass(self, send, calls):
        self._left -= 1
        if self._left >= 0:
            return await send(calls)
        if self._left == -1:
            await send(calls[: len(calls) // 2])
        raise Killed


@asynccontextmanager
async def mortal_store(settings, calls=float("inf")):
    """Its leases end with it, as they would a few seconds later."""
    async with open_store(settings, settings.redis_url) as store:
        mortal = MortalConnection(store.connection, calls)
        store.connection = store.shards.connection = store.metadata._connection = mortal
        try:
            yield store
        finally:
            await asyncio.sleep(0)
            with redis.Redis.from_url(settings.redis_url) as client:
                for state in mortal.shards_taken:
                    client.hdel(state, "lease")
                for key, holder in mortal.leases.items():
                    if client.get(key) == holder:
                        client.delete(key)
