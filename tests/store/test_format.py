import pytest

from consumers.generations import succession
from stream.core.errors import QuerygramError
from stream.store.store import FORMAT_VERSION
from tests.support.counter import clocked_counter


async def test_counts_in_an_older_format_are_refused_until_a_new_generation(embedded_url, tmp_path):
    async with clocked_counter(embedded_url, tmp_path) as counter:
        store, settings = counter.store, counter.settings
        await store.update(format=FORMAT_VERSION - 1)
        with pytest.raises(QuerygramError, match="querygram rebuild"):
            store.check(settings)
        async with succession(store, settings) as change:
            await change.switch_to(change.target)
        store.check(settings)


async def test_a_store_in_a_newer_format_is_not_opened(embedded_url, tmp_path):
    async with clocked_counter(embedded_url, tmp_path) as counter:
        with pytest.raises(QuerygramError, match=f"has format {FORMAT_VERSION + 1}"):
            await counter.store.update(format=FORMAT_VERSION + 1)
