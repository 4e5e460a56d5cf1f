"""After `forget`, the counts are those of a log that never held the forgotten searches."""

import asyncio
import random

import pytest

from consumers.generations import reset
from consumers.rules import listed_with_progress
from consumers.status import status_of
from stream.core.errors import UnavailableError
from stream.core.search import Search
from stream.rules.rule import Rule
from tests.support.counter import START_MS, clocked_counter, searches_by

SECRET = "jane zyxwood hiv positive"


@pytest.fixture
def counting(embedded_url, tmp_path):
    folders = (tmp_path / str(number) for number in range(100))
    return lambda **settings: clocked_counter(embedded_url, next(folders), settle=0, **settings)


async def test_no_vote_of_a_forgotten_search_is_left(counting):
    async with counting() as counter:
        await counter.send([*searches_by(3, SECRET), *searches_by(4, "hiv test")])
        await counter.forget(text="jane zyxwood")
        assert await counter.suggested("zyx") == []
        assert await counter.counts() == dict.fromkeys(
            ["qhiv test", "2hiv test", "1hiv", "1test"], 4
        )


@pytest.mark.parametrize("seed", range(3))
async def test_forgetting_equals_never_having_counted(counting, seed):
    chance, words = random.Random(seed), ["café", "cafe", "東京", "ホテル", "h&m", "red", "jane"]
    searches = [
        Search(
            " ".join(chance.choices(words, k=chance.randint(1, 3))),
            f"u{chance.randrange(chance.choice([4, 300]))}",
            START_MS - chance.choice([1, 200, 9_000]) * 60_000 - number * 500,
            segment=chance.choice(["default", "default", "shop"]),
            hits=chance.choice([0, 5, 5, 5]),
            category=chance.choice([None, "Home", "Toys"]),
        )
        for number in range(1_200)
    ]
    async with counting() as counter:
        await counter.send(searches)
        await counter.forget(text="Jane")
        await counter.forget(user="u1")
        forgotten = await counter.store.shards.counts(1)
    async with counting() as counter:
        await counter.send([s for s in searches if "jane" not in s.query and s.user != "u1"])
        assert forgotten == await counter.store.shards.counts(1)


async def test_an_expert_search_takes_its_fields_and_terms_with_it(counting):
    earlier = [Search("gout.ti. or diet.ab.", user, START_MS - 60_000) for user in "abc"]
    async with counting(syntax="expert") as counter:
        await counter.send(earlier)
        before = await counter.counts()
        await counter.send([Search("zyxwood.au. and gout.tw. not hiv", user) for user in "abc"])
        await counter.forget(text="zyxwood")
        assert await counter.counts() == before


async def test_a_forgotten_pick_takes_its_votes_with_it(counting):
    async with counting() as counter:
        await counter.send(searches_by(3, "hiv test"))
        before = await counter.counts()
        await counter.send([Search(SECRET, "someone", picked=True)])
        assert (await counter.counts())["1hiv"] == 4
        await counter.forget(text="zyxwood")
        assert await counter.counts() == before
        assert await counter.store.shards.size() == len(before)


@pytest.mark.parametrize("what", [{"user": "late"}, {"text": "zyxwood"}])
async def test_a_write_that_is_late_is_made_again_without_what_was_forgotten(counting, what):
    async with counting() as counter:
        run, delayed, forgotten = counter.pipeline.shards.run, asyncio.Event(), asyncio.Event()

        async def run_late(*arguments):
            delayed.set()
            await forgotten.wait()
            return await run(*arguments)

        counter.pipeline.shards.run = run_late
        sending = asyncio.create_task(counter.send([Search(SECRET, "late"), Search("sofa", "b")]))
        await delayed.wait()
        await counter.forget(**what)
        forgotten.set()
        await sending
        assert await counter.counts() == {"qsofa": 1, "1sofa": 1}


async def test_an_unfinished_forget_is_listed_so_and_no_reader_sees_its_votes(counting):
    async with counting() as counter:
        store = counter.store

        async def progress():
            status = await status_of(store, counter.settings, await counter.tally(), 0, [])
            return (await listed_with_progress(store)).rules[0].finished, status.forgetting

        await counter.send(searches_by(3, SECRET))
        # As if the command was killed as soon as it had saved its rule.
        await store.save_rules({"name": Rule("forget-text", "jane")})
        assert await progress() == (False, 1)
        assert await counter.suggested("zyx") == []
        assert await progress() == (True, 0)


async def test_a_rule_that_only_the_backup_took_is_not_applied_later(counting, monkeypatch):
    async with counting() as counter:

        async def fail(*arguments):
            raise UnavailableError("Redis is down")

        with monkeypatch.context() as patch, pytest.raises(UnavailableError):
            patch.setattr(counter.store.connection, "run", fail)
            await counter.store.save_rules({"name": Rule("block", "sofa")})
        await counter.store.connection.call("FLUSHALL")
        await counter.store.refresh()
        assert counter.store.exists
        assert counter.store.rules == {}


async def test_forget_and_reset_work_in_a_full_redis(counting):
    async with counting() as counter:
        store = counter.store
        await counter.send(searches_by(3, SECRET) + searches_by(3, "sofa"))
        await store.connection.call("CONFIG SET", "maxmemory", 1)
        try:
            assert (await counter.forget(text="jane")).finished
            assert await counter.queries() == {"sofa": 3}
            await reset(store, counter.settings)
            assert await store.connection.call("KEYS", "*}:0:*") == []
        finally:
            await store.connection.call("CONFIG SET", "maxmemory", 0)
