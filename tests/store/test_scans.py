"""A cursor means nothing to another Redis process, which orders a hash's fields differently."""

import pytest

from stream.core.search import Search
from stream.store.votes import every_vote
from tests.support.counter import clocked_counter

pytestmark = pytest.mark.servers
GRAMS = 40_000


@pytest.fixture
async def counter(redis_server, tmp_path):
    async with clocked_counter(redis_server.url, tmp_path, count="searches", settle=0) as counter:
        await counter.send([Search(f"w{n}x", id="one") for n in range(GRAMS // 2)])
        yield counter


async def across_a_restart(server, steps):
    first = await anext(steps)
    server.client.shutdown(save=True)
    server.restart()
    return [first, *[step async for step in steps]]


async def test_a_scan_finds_every_gram_though_redis_restarts(redis_server, counter):
    steps = await across_a_restart(redis_server, counter.store.shards.scan(1))
    assert len({name for step in steps for name in step.names}) == GRAMS


async def test_a_walk_finds_every_vote_though_redis_restarts(redis_server, counter):
    steps = await across_a_restart(redis_server, every_vote(counter.store.shards))
    assert len({name for step in steps for name in step.names}) == GRAMS
