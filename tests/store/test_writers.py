"""Writers that share a shard, and the feed that they fill."""

import asyncio
import time
from collections import Counter

import pytest

from stream.store import feed, scripts, writer
from stream.store.cells import EPOCH_MS, TICK_MS
from stream.store.feed import Feed
from stream.store.votes import Vote, as_votes
from stream.store.writer import Outcome, Writer, rounds_of
from tests.support.counter import START_MS, clocked_counter, searches_by
from tests.support.mortal import Killed, MortalConnection

TICK = (START_MS - EPOCH_MS) // TICK_MS


@pytest.fixture
async def counter(any_redis_url, tmp_path):
    async with clocked_counter(any_redis_url, tmp_path, settle=0) as counter:
        yield counter


def voter(number):
    return (number * 0x9E37_79B9_7F4B % 2**48).to_bytes(6)


async def cast(shards, voters, names=("1sofa",)):
    """Returns the writer's seconds."""
    async with Writer(shards, {}) as own:
        await own.send(
            rounds_of(as_votes([Vote(n, voter(v), TICK) for n in names for v in voters]))
        )
        return own.take_seconds()


def own_shards(counter):
    return counter.store.shards_of(counter.store.stored)


def stalled_after_its_reads(shards):
    """Its first merge is made from what it reads now, and is written once the event is set."""
    fields, has_read, goes_on = shards.fields, asyncio.Event(), asyncio.Event()

    async def stalling(asked):
        values = await fields(asked)
        if asked[0][0].endswith("pages"):
            has_read.set()
            await goes_on.wait()
        return values

    shards.fields = stalling
    return has_read, goes_on


async def test_eight_writers_of_the_same_grams_lose_no_vote(counter):
    names = [f"1w{n}" for n in range(40)]

    async def work(number):
        seconds = Counter()
        for start in range(number * 100, number * 100 + 300, 30):
            seconds.update(await cast(own_shards(counter), range(start, start + 30), names))
        return seconds

    seconds = sum(await asyncio.gather(*map(work, range(8))), Counter())
    assert await counter.counts() == dict.fromkeys(names, 1_000)
    assert seconds[Outcome.WAITING] > 0


@pytest.mark.parametrize("held", [5, 500], ids=["a small gram", "a large gram"])
async def test_a_writer_that_stalls_past_its_lease_does_its_part_again(counter, monkeypatch, held):
    monkeypatch.setattr(writer, "_LEASE_MS", 50)
    await cast(counter.store.shards, range(held))
    has_read, goes_on = stalled_after_its_reads(slow := own_shards(counter))
    casting = asyncio.create_task(cast(slow, range(1_000, 1_020)))
    await has_read.wait()
    await cast(counter.store.shards, range(1_010, 1_030))
    goes_on.set()
    assert (await casting)[Outcome.REPEATED] > 0
    assert await counter.counts() == {"1sofa": held + 30}


async def test_a_write_is_refused_if_redis_lost_the_one_before_it(counter):
    shards = own_shards(counter)
    shards.connection = lossy = MortalConnection(shards.connection, float("inf"))
    run_all, lost = lossy.run_all, []

    async def losing_one(script, calls):
        if script is scripts.WRITE and len(calls) > 1 and not lost:
            lost.append(calls[0])
            return [1, *await run_all(script, calls[1:])]
        return await run_all(script, calls)

    lossy.run_all = losing_one
    names = [f"q{'long ' * 2_000}{n}" for n in range(500)]
    await cast(shards, range(2), names)
    assert lost
    assert await counter.counts() == dict.fromkeys(names, 2)


async def test_a_dead_writers_lease_runs_out(counter):
    dying = own_shards(counter)
    # It learns the fence, takes the shard, and dies as it reads.
    dying.connection = MortalConnection(dying.connection, 2)
    with pytest.raises(Killed):
        await cast(dying, range(3))
    started = time.monotonic()
    assert (await cast(counter.store.shards, range(3, 7)))[Outcome.WAITING] > 0
    assert time.monotonic() - started < 10
    assert await counter.counts() == {"1sofa": 4}


async def names_in(reader):
    return {name for counted in await reader.read() for name in counted.names.split(b"\0")[:-1]}


async def test_a_reader_that_lowers_the_floor_during_a_write_hears_of_it(counter):
    await Feed(counter.store.shards, 5).start()
    has_read, goes_on = stalled_after_its_reads(slow := own_shards(counter))
    casting = asyncio.create_task(cast(slow, range(3)))
    await has_read.wait()
    await (reader := Feed(counter.store.shards, 3)).start()
    goes_on.set()
    await casting
    assert await names_in(reader) == {b"1sofa"}


async def test_a_raised_floor_thins_the_feed_once_no_reader_has_the_lower_one(counter, monkeypatch):
    monkeypatch.setattr(feed, "_RENEW_EVERY_S", 0)
    shards = counter.store.shards
    low, high = Feed(shards, 3), Feed(shards, 10)
    await low.start()
    await high.start()
    for word in ("sofa", "lamp", "desk"):
        await counter.wait(feed.FLOOR_KEPT_MS / 2_000)
        await counter.send(searches_by(4, word))
        assert await names_in(low) == await names_in(high) == {f"{k}{word}".encode() for k in "1q"}

    await counter.wait(feed.FLOOR_KEPT_MS / 1_000)
    await high.read()
    await (high := Feed(shards, 10)).start()
    await counter.send(searches_by(4, "rug") + searches_by(10, "bed"))
    assert await names_in(high) == {b"1bed", b"qbed"}
    # The reader that stalled knows that it has missed some, even after the floor is low again.
    await Feed(shards, 3).start()
    await low.read()
    assert low.is_broken


async def test_the_builder_follows_a_raised_floor_and_the_feed_thins(counter, monkeypatch):
    monkeypatch.setattr(feed, "_RENEW_EVERY_S", 0)
    await counter.lookup()
    await counter.store.update(floor=10)
    await counter.lookup()
    await counter.wait(feed.FLOOR_KEPT_MS / 1_000)
    await counter.lookup()
    await counter.send(searches_by(9, "rug"))
    feeds = [("EXISTS", own.feed) for own in counter.store.shards.keys]
    assert not any(await counter.store.connection.call_all(feeds))
    await counter.send(searches_by(10, "rug"))
    assert (await counter.shown())["qrug"] == (10, 10, 10)
