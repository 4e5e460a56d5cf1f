"""A flush with more votes than one write may hold in memory."""

import pytest

from stream.core.search import Search
from stream.counting import ballot
from stream.store.writer import Writer
from tests.support.counter import SOURCE, clocked_counter

SEARCHES = [Search(f"sofa model{number}", f"user{number % 1_500}") for number in range(4_500)]


@pytest.fixture
async def counter(embedded_url, tmp_path, monkeypatch):
    monkeypatch.setattr(ballot, "_MOST_VOTES", 1)
    async with clocked_counter(embedded_url, tmp_path, settle=0) as counter:
        yield counter


async def test_it_is_sent_in_parts_and_a_fault_between_them_loses_nothing(counter, monkeypatch):
    send, sizes = Writer.send, []

    async def fail_the_third(self, rounds, checkpoints):
        sizes.append(sum(len(part.voters) for parts in rounds for part in parts))
        if len(sizes) == 3:
            raise ConnectionError
        await send(self, rounds, checkpoints)

    monkeypatch.setattr(Writer, "send", fail_the_third)
    with pytest.raises(ConnectionError):
        await counter.send(SEARCHES)
    assert len(await counter.queries()) == 2_000
    assert SOURCE not in await counter.store.shards.checkpoints()

    await counter.restart()
    await counter.send([])
    assert max(sizes) == 4 * 1_000
    assert await counter.queries() == {search.query: 1 for search in SEARCHES}
    assert (await counter.counts())["1sofa"] == 1_500
    assert await counter.tally() == {"counted": 4_500}
