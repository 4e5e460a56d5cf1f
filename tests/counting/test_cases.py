"""What users of other suggesters ran into when counting."""

import random

import pytest

from stream.core.errors import UnavailableError
from stream.core.search import MAX_SEGMENTS, Search
from tests.support.counter import START_MS, clocked_counter, searches_by

MINUTE_MS = 60_000
YEAR_2099_MS = 4_070_908_800_000


@pytest.fixture
def counting(embedded_url, tmp_path):
    return lambda **settings: clocked_counter(embedded_url, tmp_path, **settings)


def typed(user, texts, gap_ms=200):
    start_ms = START_MS - MINUTE_MS
    return [Search(text, user, start_ms + i * gap_ms) for i, text in enumerate(texts)]


async def test_one_user_cannot_push_a_suggestion(counting):
    async with counting(settle=0) as counter:
        await counter.send([Search("cheap pills", "bot")] * 10_000)
        assert await counter.suggested("cheap") == []
        await counter.send(searches_by(2, "cheap pills"))
        assert await counter.queries() == {"cheap pills": 3}
        assert (await counter.suggested("cheap"))[0] == "cheap pills"


async def test_users_that_the_source_could_not_name_are_one_voter(counting):
    async with counting() as counter:
        times = range(START_MS - 500 * MINUTE_MS, START_MS, MINUTE_MS)
        await counter.send([Search("sofa", "", time_ms) for time_ms in times])
        assert await counter.queries() == {"sofa": 1}


@pytest.mark.parametrize(("count", "expected"), [("users", 1), ("searches", 24)])
async def test_paging_without_a_user_is_not_a_crowd(counting, count, expected):
    async with counting(count=count) as counter:
        await counter.send([Search("sofa", None, START_MS - i * 12_500) for i in range(24)])
        assert await counter.queries() == {"sofa": expected}
        assert await counter.suggested("so") == (["sofa"] if count == "searches" else [])


async def test_a_search_with_an_id_counts_once_when_searches_are_counted(counting):
    async with counting(count="searches") as counter:
        await counter.send([Search("sofa", id=id) for id in "abab"])
        assert await counter.queries() == {"sofa": 2}


async def test_keystrokes_are_one_search(counting):
    async with counting() as counter:
        for text in ["i", "ip", "iph", "ipho", "iphone"]:
            await counter.send([Search(text, user) for user in "abc"], settle=False)
            await counter.wait(0.2)
        await counter.send([])
        assert await counter.counts() == {"qiphone": 3, "1iphone": 3}


@pytest.mark.parametrize(
    ("texts", "gap_ms", "expected"),
    [
        (["sof", "sofas", "sofa"], 200, {"sofa"}),
        (["red so", "red sofa", "red so", "re", "r"], 200, {"red sofa"}),
        (["sofa", "sofa bed"], 2_500, {"sofa", "sofa bed"}),
        (["sofa", "lamp"], 200, {"sofa", "lamp"}),
        (["ㅎ", "하", "한", "한ㄱ", "한구", "한국"], 200, {"한국"}),
    ],
)
async def test_the_text_that_counts_after_typing(counting, texts, gap_ms, expected):
    async with counting() as counter:
        await counter.send(typed("u", texts, gap_ms))
        lookup = await counter.lookup()
        assert set(map(lookup.tokenizer.display, await counter.queries())) == expected


async def test_a_restart_in_the_middle_of_typing_changes_nothing(counting):
    async with counting() as counter:
        for text in ["red so", "red sofa", "red so", "red", "re", "r"]:
            await counter.send([Search(text, "u")], settle=False)
            await counter.wait(1.5)
            await counter.send([], settle=False)
            await counter.restart()
        await counter.send([])
        assert await counter.queries() == {"red sofa": 1}


async def test_a_search_that_found_nothing_is_reported_but_not_suggested(counting):
    async with counting() as counter:
        await counter.send(searches_by(3, "teh wdget", hits=0))
        assert await counter.suggested("teh") == []
        assert await counter.counts() == {"zteh wdget": 3}


async def test_all_expires_when_traffic_stops(counting):
    async with counting(windows="1m,1h") as counter:
        await counter.send(searches_by(500, "red sofa"))
        assert await counter.suggested("red") != []
        await counter.wait(3_661)
        assert await counter.suggested("") == []
        assert await counter.keys_with_votes() == 0


async def test_nothing_expired_is_served_after_downtime(counting):
    async with counting(windows="1m") as counter:
        await counter.send(searches_by(3, "sofa"))
        counter.now_ms += 2 * MINUTE_MS
        assert await counter.suggested("so") == []


async def test_a_search_dated_2099_counts_from_its_arrival(counting):
    async with counting(windows="1h") as counter:
        await counter.send([Search("lamp", "a"), Search("sofa", "b", YEAR_2099_MS)])
        await counter.wait(3_590)
        assert await counter.queries() == {"lamp": 1, "sofa": 1}
        await counter.wait(75)
        assert await counter.queries() == {}


async def test_a_late_search_counts_for_the_rest_of_its_window(counting):
    async with counting(windows="1h") as counter:
        await counter.send([Search("sofa", "a", START_MS - 40 * MINUTE_MS)])
        await counter.wait(20 * 60 - 1)
        assert await counter.queries() == {"sofa": 1}
        await counter.wait(61)
        assert await counter.queries() == {}


async def test_windows_need_not_divide_each_other(counting):
    # seconds   0      5   8   13        101   107
    # a         x======7===|=============100
    # b                x=======7===============100
    async with counting(windows="7s,100s") as counter:
        await counter.send([Search("sofa", "a")])
        await counter.wait(5)
        await counter.send([Search("sofa", "b")])
        for seconds, expected in [(1, (2, 2)), (2, (1, 2)), (5, (0, 2)), (89, (0, 1)), (5, (0, 0))]:
            await counter.wait(seconds)
            assert tuple([(await counter.queries(w)).get("sofa", 0) for w in (0, 1)]) == expected


async def test_a_year_beside_a_minute_makes_no_more_work_for_redis(counting):
    async def calls(windows):
        async with counting(windows=windows, settle=0) as counter:
            chance = random.Random(0)
            await counter.store.connection.call("CONFIG RESETSTAT")
            for _ in range(10):
                queries = (f"item {chance.randrange(99)}" for _ in range(200))
                await counter.send([Search(q, str(chance.random())) for q in queries])
                await counter.wait(1)
            return (await counter.store.connection.infos())[0]["total_commands_processed"]

    assert await calls("1m,365d") < 1.1 * await calls("1h,1d,30d")


async def test_a_wiped_redis_refuses_the_next_votes_and_then_refills(counting):
    async with counting(windows="1h") as counter:
        await counter.send(searches_by(3, "sofa"))
        await counter.store.connection.call("FLUSHALL")
        with pytest.raises(UnavailableError, match="lost"):
            await counter.send(searches_by(3, "lamp"))
        await counter.restart()
        await counter.send([])
        assert await counter.queries() == {"sofa": 3, "lamp": 3}
        assert counter.store.stored.config.windows_s == (3_600,)


async def test_a_flood_of_junk_from_one_user_is_capped(counting):
    async with counting(settle=0) as counter:
        await counter.send([Search(f"junk{n}x", "bot") for n in range(10_000)])
        await counter.send([Search("sofa", "someone")])
        queries = await counter.queries()
        assert 2_000 <= len(queries) <= 2_100
        assert "sofa" in queries
        assert (await counter.tally())["flood"] == 10_001 - len(queries)


async def test_segments_are_counted_apart_up_to_the_limit(counting):
    async with counting() as counter:
        await counter.send(searches_by(3, "sofa", segment="shop"))
        assert await counter.suggested("so") == []
        assert (await counter.lookup("shop")).suggest("so", 1)[0].count == 3
        await counter.send([Search("a", str(n), segment=f"s{n}") for n in range(MAX_SEGMENTS + 9)])
        assert (await counter.tally())["too_many_segments"] >= 10


async def test_redis_holds_no_user_id_and_no_personal_data(counting):
    async with counting() as counter:
        await counter.send([Search("sofa", "user-4711"), Search("jo@example.org", "user-4712")])
        call = counter.store.connection.call
        await call("CONFIG SET", "rdbcompression", "no")
        held = b"".join([await call("DUMP", key) for key in await call("KEYS", "*")])
        assert b"sofa" in held
        assert b"user-471" not in held
        assert b"example" not in held
