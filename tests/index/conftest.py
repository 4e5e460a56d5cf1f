import pytest

from tests.support.counter import clocked_counter


@pytest.fixture
async def counter(embedded_url, tmp_path):
    async with clocked_counter(embedded_url, tmp_path, settle=0) as counter:
        yield counter
