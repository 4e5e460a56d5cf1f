"""A cursor means nothing to another Redis process, which orders a hash's fields differently."""

import pytest

from stream.core.search import Search
from tests.support.counter import clocked_counter
from tests.support.redis_servers import RedisServer

pytestmark = pytest.mark.servers
GRAMS = 40_000


@pytest.fixture
def server(tmp_path):
    with RedisServer(tmp_path / "redis") as server:
        yield server


@pytest.fixture
async def counter(server, tmp_path):
    async with clocked_counter(server.url, tmp_path, count="searches", settle=0) as counter:
        await counter.send([Search(f"w{n}x", id="one") for n in range(GRAMS // 2)])
        yield counter


async def across_a_restart(server, steps):
    first = await anext(steps)
    server.client.shutdown(save=True)
    server.restart()
    return [first, *[step async for step in steps]]


async def test_a_scan_finds_every_gram_though_redis_restarts(server, counter):
    steps = await across_a_restart(server, counter.store.shards.scan(1))
    assert len({name for step in steps for name in step.names}) == GRAMS


async def test_a_voter_is_wholly_forgotten_though_redis_restarts(server, counter):
    shards = counter.store.shards
    await across_a_restart(server, shards.forget_voter(counter.voters.of("id", "one")))
    assert await shards.size() == 0
