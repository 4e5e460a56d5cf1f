"""A clock that is wrong for a while."""

import time
from collections import Counter

import pytest

from consumers.status import status_of
from stream.core.errors import UnavailableError
from stream.store.clock import SteadyClock
from tests.support.counter import clocked_counter, searches_by

HOUR_S = 3_600
LEAPS_S = [3 * HOUR_S, 40 * 24 * HOUR_S]


async def leap(counter, seconds, for_s):
    """The sweep and a reader go on meanwhile."""
    counter.now_ms += seconds * 1000
    for _ in range(4):
        await counter.wait(for_s / 4)
        await counter.suggested("so")
    counter.now_ms -= seconds * 1000
    await counter.wait(0)
    await counter.suggested("so")


async def warnings_of(counter):
    return " ".join((await status_of(counter.store, counter.settings, Counter(), 1, [])).warnings)


@pytest.mark.parametrize("seconds", LEAPS_S)
async def test_a_short_leap_loses_nothing(embedded_url, tmp_path, seconds):
    async with clocked_counter(embedded_url, tmp_path, settle=0) as counter:
        await counter.send(searches_by(200, "sofa"))
        await leap(counter, seconds, for_s=2)
        await counter.send(searches_by(3, "lamp"))
        assert await counter.queries(0) == {"sofa": 200, "lamp": 3}
        assert await counter.suggested("so") == ["sofa"]
        assert "clock jumped" in await warnings_of(counter)


@pytest.mark.parametrize("seconds", [*LEAPS_S, -LEAPS_S[1]])
async def test_after_a_long_one_the_topic_is_counted_again(embedded_url, tmp_path, seconds):
    async with clocked_counter(embedded_url, tmp_path, settle=0) as counter:
        await counter.send(searches_by(200, "sofa"))
        assert "clock" not in await warnings_of(counter)
        await leap(counter, seconds, for_s=400)
        with pytest.raises(UnavailableError):
            await counter.send(searches_by(3, "lamp"))
        await counter.restart()
        await counter.send([])
        assert await counter.queries(0) == {"sofa": 200, "lamp": 3}
        assert await counter.suggested("so") == ["sofa"]
        assert seconds < 0 or "clock jumped" in await warnings_of(counter)


def test_a_process_believes_a_leap_only_after_a_minute(monkeypatch):
    clock, seconds = SteadyClock(), {}
    monkeypatch.setattr(time, "time_ns", lambda: seconds["wall"] * 10**9)
    monkeypatch.setattr(time, "clock_gettime_ns", lambda _: seconds["elapsed"] * 10**9)
    # Elapsed, on the wall, and believed.
    for step in [
        (1, 1001, 1001),
        (2, 9002, 1002),
        (3, 1003, 1003),
        (4, 9004, 1004),
        (65, 9065, 9065),
    ]:
        seconds["elapsed"], seconds["wall"], believed = step
        assert clock() == believed * 1000
