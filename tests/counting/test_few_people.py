"""What fewer people than the floor can't do, and what picks and categories count."""

import random

import pytest

from stream.core.search import MAX_SEGMENTS, Search
from tests.support.counter import START_MS, clocked_counter, searches_by

DAY_MS = 86_400_000
ODD = [f"r{e}d s{o}f{a}" for e in "éèêë" for o in "óòôö" for a in "áàâä"]


@pytest.fixture
def counting(embedded_url, tmp_path):
    return lambda **settings: clocked_counter(embedded_url, tmp_path, settle=0, **settings)


async def test_two_people_cannot_change_a_spelling(counting):
    async with counting() as counter:
        await counter.send(searches_by(20, "red sofa"))
        await counter.send([Search(text, user) for text in ODD for user in "ab"])
        await counter.send([Search("josé núñez", "a"), Search("josé núñez", "b")])
        await counter.send([Search("jose nunez", "c")])
        assert (await counter.suggested("red s"))[0] == "red sofa"
        assert (await counter.suggested("jose n"))[0] == "jose nunez"


async def test_nor_can_one_person_without_an_id_across_a_half_hour(counting):
    async with counting() as counter:
        await counter.send(searches_by(20, "red sofa"))
        times_ms = (START_MS, START_MS - 30 * 60_000)
        await counter.send([Search(text, None, time_ms) for text in ODD for time_ms in times_ms])
        assert (await counter.suggested("red s"))[0] == "red sofa"


async def test_two_people_cannot_use_up_the_segments(counting):
    async with counting() as counter:
        for user in "ab":
            await counter.send(
                [Search("a", user, segment=f"{user}{n}") for n in range(MAX_SEGMENTS)]
            )
        await counter.send(searches_by(3, "sofa", segment="shop"))
        assert (await counter.counts())["qsofa\x1fshop"] == 3


async def test_a_new_category_or_segment_makes_a_search_new_to_the_cap(counting):
    async with counting() as counter:
        await counter.send([Search("sofa", "bot", category=f"c{n}") for n in range(3_000)])
        assert (await counter.tally())["flood"] == 950


async def test_a_category_gets_the_votes_of_a_search_and_of_its_parts(counting):
    async with counting() as counter:
        await counter.send(searches_by(3, "red sofa", category="Home"))
        await counter.send(searches_by(2, "wdget", category="Toys", hits=0))
        found = ["qred sofa", "2red sofa", "1red", "1sofa"]
        assert await counter.counts() == {
            **dict.fromkeys([*found, *(f"c{gram}\tHome" for gram in found)], 3),
            **dict.fromkeys(["zwdget", "czwdget\tToys"], 2),
        }


async def test_when_everyone_picks_no_line_becomes_real_and_none_trends(counting):
    chance, words = random.Random(0), ["red", "blue", "wool", "sofa", "sock", "bed", "rug"]
    typed = [
        Search(" ".join(chance.sample(words, chance.randint(1, 3))), f"u{n}", START_MS - 3 * DAY_MS)
        for n in range(400)
    ]
    async with counting() as counter:
        await counter.send(typed)
        before = await counter.store.shards.counts(1)
        for turn in range(10):
            boxes = [chance.choice(typed).query[: chance.randint(1, 12)] for _ in range(40)]
            firsts = [line for box in boxes for line in (await counter.suggested(box))[:1]]
            # Some lines are put together, and some were never offered at all.
            lines = [*firsts, *["red blue wool sofa"] * 5]
            await counter.send([Search(t, f"{turn} {n}", picked=True) for n, t in enumerate(lines)])
        after = await counter.store.shards.counts(1)
    assert {g for g in after if after[g][-1] >= 3} == {g for g in before if before[g][-1] >= 3}
    assert {g: c for g, c in after.items() if c[-1] < 3}.items() <= before.items()
    assert {counts[:-1] for counts in after.values()} == {(0, 0)}
    assert sum(c[-1] for c in after.values()) > sum(c[-1] for c in before.values()) + 400
