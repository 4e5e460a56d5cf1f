"""The store, and the index that follows it, against the definition of a count."""

import random

import pytest

from stream.core.search import Search
from tests.support import reference
from tests.support.counter import clocked_counter, searches_by

WORDS = ["red", "blue", "shoe", "hat", "wool", "silk", "old", "new"]
WINDOWS = ["2s", "7s,100s", "1m,365d", "1h,1d,30d", "5s,6s,61s,10m"]


def random_search(chance, now_ms, users, windows_s):
    words = chance.choices(WORDS, [2**-rank for rank in range(len(WORDS))], k=chance.randint(1, 4))
    age_ms = chance.choice([0, 0, 0, 1, 1, 1, 1, -1]) * chance.random() * chance.choice(windows_s)
    time_ms = now_ms - round(age_ms * 1300)
    return Search(" ".join(words), f"u{chance.randrange(users)}", time_ms)


def vote_of(search, arrival_ms):
    from_the_future = search.time_ms > arrival_ms + 1000
    return reference.Vote(
        search.query, search.user, arrival_ms if from_the_future else search.time_ms
    )


async def assert_equals_reference(counter, votes):
    shown = await counter.shown()
    for number, window_s in enumerate(counter.store.stored.config.windows_s):
        stored = await counter.counts(number)
        reference.assert_matches(stored, votes, counter.now_ms, window_s)
        over_floor = {gram: n for gram, n in stored.items() if n >= 3}
        assert {g: c[number] for g, c in shown.items() if c[number] >= 3} == over_floor


@pytest.mark.parametrize("seed", range(2))
async def test_counts_equal_the_reference_on_every_kind_of_redis(any_redis_url, tmp_path, seed):
    await check_a_random_stream(any_redis_url, tmp_path, seed)


@pytest.mark.parametrize("seed", range(2, 10))
async def test_counts_equal_the_reference_on_more_streams(embedded_url, tmp_path, seed):
    await check_a_random_stream(embedded_url, tmp_path, seed)


async def check_a_random_stream(redis_url, tmp_path, seed):
    chance = random.Random(seed)
    users = [12, 400][seed % 2]
    windows = WINDOWS[seed % len(WINDOWS)]
    async with clocked_counter(redis_url, tmp_path, windows=windows, settle=0) as counter:
        windows_s, votes = counter.store.stored.config.windows_s, []
        forgotten = set()
        for _ in range(30):
            size = chance.choice([1, 5, 30, 250])
            searches = [
                random_search(chance, counter.now_ms, users, windows_s) for _ in range(size)
            ]
            searches += [search for search, _ in chance.sample(counter.log, len(counter.log) // 50)]
            await counter.send(searches)
            longest_ms = windows_s[-1] * 1000
            accepted = (vote_of(s, counter.now_ms) for s in searches if s.user not in forgotten)
            votes += [vote for vote in accepted if vote.time_ms > counter.now_ms - longest_ms]

            event = chance.choice(["restart", "forget", *["nothing"] * 4])
            if event == "restart":
                await counter.restart()
            elif event == "forget":
                forgotten.add(user := chance.choice(searches).user)
                await counter.forget(user=user)
                votes = [vote for vote in votes if vote.voter != user]

            await counter.wait(chance.choice(windows_s) * chance.choice([0, 0.01, 0.1, 0.1, 0.6]))
            await assert_equals_reference(counter, votes)

        await counter.wait(windows_s[-1] * 61 / 60 + 2)
        assert not await counter.shown()
        assert await counter.keys_with_votes() == 0


@pytest.mark.parametrize("voters", [64, 65, 96, 97, 3_000])
async def test_a_crowd_counts_once_however_often_it_returns(embedded_url, tmp_path, voters):
    async with clocked_counter(embedded_url, tmp_path, windows="10s,1m", settle=0) as counter:
        for _ in range(25):
            await counter.send(searches_by(voters, "sale"))
            assert (await counter.shown())["qsale"] == (voters, voters)
            await counter.wait(12)
            assert (await counter.shown())["qsale"] == (0, voters)


async def test_dead_votes_leave_redis_while_traffic_goes_on(embedded_url, tmp_path):
    async with clocked_counter(embedded_url, tmp_path, windows="1m") as counter:
        await counter.lookup()
        await counter.send([Search("private", "a"), *searches_by(200, "popular")])
        for _ in range(10):
            await counter.send([Search("later", "b")])
            await counter.wait(10)
        call, keys = counter.store.connection.call, counter.store.shards.keys
        held = [name for own in keys for key in own[:2] for name in await call("HKEYS", key)]
        assert sorted(held) == [b"1later", b"qlater"]


async def test_grams_that_a_lower_floor_shows_still_slide(embedded_url, tmp_path):
    async with clocked_counter(embedded_url, tmp_path, windows="10s,1h") as counter:
        await counter.send([Search("sofa", "a")])
        assert await counter.shown() == {}
        await counter.store.update(floor=1)
        assert (await counter.shown())["qsofa"] == (1, 1)
        await counter.wait(12)
        assert (await counter.shown())["qsofa"] == (0, 1)


async def test_each_segment_slides_by_itself_in_one_batch(embedded_url, tmp_path):
    async with clocked_counter(embedded_url, tmp_path, windows="10s,1m") as counter:
        await counter.send(searches_by(4, "sofa", segment="shop"))
        await counter.wait(30)
        await counter.send([*searches_by(3, "sofa"), *searches_by(5, "sofa", segment="library")])

        async def counts():
            lookups = [await counter.lookup(name) for name in ("default", "shop", "library")]
            return [lookup.live.all_counts().get("qsofa") for lookup in lookups]

        assert await counts() == [(3, 3), (0, 4), (5, 5)]
        await counter.wait(35)
        assert await counts() == [(0, 3), None, (0, 5)]


async def test_a_forgotten_popular_text_leaves_no_page_behind(embedded_url, tmp_path):
    async with clocked_counter(embedded_url, tmp_path, settle=0) as counter:
        await counter.send(searches_by(1_000, "secret"))
        assert (await counter.shown())["qsecret"] == (1_000,) * 3
        await counter.forget(text="secret")
        assert await counter.shown() == {}
        keys = counter.store.shards.keys
        assert not any(await counter.store.connection.call_all([("EXISTS", *k[:2]) for k in keys]))
