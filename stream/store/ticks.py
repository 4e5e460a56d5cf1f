"""Time as the store keeps it: half-second ticks, in four bytes, from 2020 to 2088."""

TICK_MS = 500
EPOCH_MS = 1_577_836_800_000


def steps_of(windows_s: tuple[int, ...]) -> list[int]:
    """For each window, the number of ticks that it slides by at a time.

    A vote may outlast its window by 1/60 of it, or by 1 s. The step takes most of that, and the
    rest is for readers to catch up. Each step is a multiple of the one before, so that
    votes counted together in a short window also leave the longer ones together.
    """
    steps = []
    step = 1
    for window_s in windows_s:
        allowance_ms = window_s * 1000 / 60
        step *= max(1, int(min(0.9 * allowance_ms, allowance_ms - 500) // (step * TICK_MS)))
        steps.append(step)
    return steps
