"""`run` and its embedded Redis, on a machine whose clock leaps."""

import time
from pathlib import Path

import pytest

from consumers.embedded.redis_server import bundled_program
from tests.support.server_process import wait_until
from tests.support.service import by_users, produce, running

pytestmark = pytest.mark.servers

REDIS = """#!/bin/sh
export LD_PRELOAD={} FAKETIME_TIMESTAMP_FILE={} FAKETIME_NO_CACHE=1 FAKETIME_DONT_FAKE_MONOTONIC=1
exec {} "$@"
"""
# Python can't sleep under libfaketime, so its clock is changed from within.
PYTHON = """
import pathlib, time
true_ns = time.time_ns
time.time_ns = lambda: true_ns() + int(pathlib.Path({!r}).read_text()) * 10**9
time.time = lambda: time.time_ns() / 10**9
"""


def test_a_clock_that_is_ahead_for_two_seconds_does_no_harm(tmp_path, monkeypatch):
    (library,) = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    clock, draft = tmp_path / "clock", tmp_path / "draft"

    def set_clock(offset):
        draft.write_text(offset)
        draft.replace(clock)

    set_clock("+0")
    # The bundled server, since Debian's hangs under libfaketime.
    (tmp_path / "redis-server").write_text(REDIS.format(library, clock, bundled_program()))
    (tmp_path / "redis-server").chmod(0o700)
    (tmp_path / "sitecustomize.py").write_text(PYTHON.format(str(clock)))
    for name in ("PATH", "PYTHONPATH"):
        monkeypatch.setenv(name, str(tmp_path), prepend=":")
    with running(tmp_path) as service:
        expected = {}
        for number, offset in enumerate([f"+{3 * 3_600}", f"+{40 * 86_400}"]):
            service.post_searches(by_users(f"before{number}"))
            set_clock(offset)
            time.sleep(1.5)
            produce(service.get("/status")["kafka"], by_users(f"during{number}"))
            time.sleep(1.5)
            set_clock("+0")
            service.post_searches(by_users(f"after{number}"))
            expected |= {f"{when}{number}": 3 for when in ("before", "during", "after")}
            wait_until(lambda: service.top(window="1h") == expected, "all of them", 20)  # noqa: B023
        assert "clock jumped" in str(service.get("/status")["warnings"])
