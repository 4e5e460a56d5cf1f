"""A process's clock, which like the shards' (lua/clock.lua) is slow to believe a leap ahead."""

import time

LEAP_MS = 120_000
# How long a clock must keep to its new time.
PROOF_MS = 60_000
# Linux's monotonic clock stops while the machine sleeps.
_ELAPSED = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


class SteadyClock:
    def __init__(self) -> None:
        self._offset_ms = float("inf")
        self._doubted_since_ms: int | None = None

    def __call__(self) -> int:
        wall_ms, elapsed_ms = (
            time.time_ns() // 1_000_000,
            time.clock_gettime_ns(_ELAPSED) // 1_000_000,
        )
        if wall_ms > elapsed_ms + self._offset_ms + LEAP_MS:
            self._doubted_since_ms = self._doubted_since_ms or elapsed_ms
            if elapsed_ms - self._doubted_since_ms < PROOF_MS:
                return int(elapsed_ms + self._offset_ms)
        self._offset_ms, self._doubted_since_ms = wall_ms - elapsed_ms, None
        return wall_ms
