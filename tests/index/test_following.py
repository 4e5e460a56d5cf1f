"""The builder follows a real Redis: counts, windows, seeds and rules."""

import asyncio
import time

import pytest

from consumers.rules import add_rules
from stream.core.search import Search
from stream.index import builder
from stream.index.follower import Follower
from stream.rules.rule import Rule, name_of
from tests.support.counter import searches_by
from tests.support.seeding import save_seed


async def after_a_step(counter, typed):
    """What is served at once, caught up or not."""
    await counter.builder.step()
    counter.reader.refresh()
    return [found.text for found in counter.reader.index.segment("default").suggest(typed)]


@pytest.fixture
def loading(monkeypatch):
    """While it is cleared, a load of the counts doesn't end."""
    allowed, load = asyncio.Event(), Follower.load

    async def held_up(follower):
        await load(follower)
        await allowed.wait()

    allowed.set()
    monkeypatch.setattr(Follower, "load", held_up)
    return allowed


async def test_windows_slide_with_no_new_search(counter):
    await counter.send(searches_by(3, "sofa"))
    assert (await counter.shown())["qsofa"] == (3, 3, 3)
    await counter.wait(2 * 3_600)
    assert (await counter.shown())["qsofa"] == (0, 3, 3)
    await counter.wait(32 * 86_400)
    assert await counter.shown() == {}


async def test_the_age_is_true_and_rules_act_while_a_broken_feed_is_made_up_for(counter, loading):
    await counter.send(searches_by(4, "sofa bed") + searches_by(3, "sofa cover"))
    await counter.lookup()
    assert counter.reader.age_s() < 1
    loading.clear()
    broken_at = time.monotonic()
    await counter.store.connection.call("FLUSHALL")
    await counter.restart()
    for _ in range(5):
        assert await after_a_step(counter, "sofa ") == ["sofa bed", "sofa cover"]
        await asyncio.sleep(0.05)
    assert time.monotonic() - broken_at <= counter.reader.age_s()
    await add_rules(counter.store, [Rule("block", "bed")])
    assert await after_a_step(counter, "sofa ") == ["sofa cover"]

    await counter.send([])
    loading.set()
    assert await counter.suggested("sofa ") == ["sofa cover"]
    assert counter.reader.age_s() < time.monotonic() - broken_at


@pytest.mark.parametrize(
    "searches",
    [
        ["Jane Zyxwood HIV positive"] * 3,
        [f"jane zyxwood hiv positive {more}" for more in ("test", "clinic", "news")],
    ],
    ids=["a shown search", "searches under the floor"],
)
async def test_the_rest_of_a_forgotten_search_goes_with_the_rule(counter, loading, searches):
    own = [Search(text, f"user {n}") for n, text in enumerate(searches)]
    await counter.send(own + searches_by(3, "hiv positive") + searches_by(3, "jane eyre"))
    assert "zyxwood hiv positive" in await counter.suggested("zyxwood hiv p")
    loading.clear()
    # Only the rule: the votes are still in Redis.
    rule = Rule("forget-text", "jane zyxwood")
    await counter.store.save_rules({name_of(rule, counter.store.stored.config): rule})
    assert await after_a_step(counter, "zyx") == []
    held = counter.reader.index.segment("default").live.all_counts()
    assert "zyxwood" not in " ".join(held).lower()
    assert {"qhiv positive", "qjane eyre"} <= held.keys()

    loading.set()
    assert (await counter.shown())["2hiv positive"] == (3, 3, 3)
    assert await counter.suggested("zyx") == []


async def test_replacing_a_catalogue_leaves_no_gap(counter):
    await save_seed(counter.store, "titles", ["oak table"])
    assert await counter.suggested("oak ") == ["oak table"]
    await save_seed(counter.store, "titles", ["oak shelf", *(f"pine {n}" for n in range(5_000))])
    steps = 0
    while (lines := await after_a_step(counter, "oak ")) == ["oak table"]:
        steps += 1
    assert steps > 1
    assert lines == ["oak shelf"]


@pytest.mark.parametrize("is_large", [False, True])
async def test_the_half_words_of_slow_typists_are_not_suggested(counter, monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr(builder, "_SMALL_ROWS", 0)
        monkeypatch.setattr(builder, "_CHORES_REST", 0)
    for text in ("wal", "walnut ta", "walnut table"):
        await counter.send([Search(text, f"user {n}") for n in range(3)])
        await counter.lookup()
        await counter.wait(5)
    # In a large store they are sought in the background.
    while is_large and "walnut ta" in await counter.suggested("wa"):
        await asyncio.sleep(0.01)
    for typed in ("w", "wa", "walnut ", "walnut t"):
        lines = await counter.suggested(typed)
        assert lines[0] == "walnut table"
        assert not {"wal", "ta"} & {word for line in lines for word in line.split()}
