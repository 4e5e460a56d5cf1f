"""How Redis holds a gram's votes.

Time is in half-second ticks, in four bytes, from 2020 to 2088. A gram's record is a run of 10-byte
cells, each of which starts with a tick:

    small   (tick, voter) for each vote, in the order of their arrival
    large   a head of (0, 0, page count), then (tick, 0, running total of votes)

In a large gram, the total's rise or fall from the cell before is the votes gained or lost at that
tick. The votes themselves are spread by voter over pages, which only answer "when did this voter
last vote?". A voter's first three bytes are its place. A page holds a range of places, and is named
for its gram, a zero byte and the first place. Pages are halved one at a time, from the lowest range
up (linear hashing).

Nothing changes as the windows slide. A window's horizon is the oldest tick that is in it, and its
count is the votes from there on.
"""

import numpy as np

from stream.core.gram import Numbers

TICK_MS = 500
EPOCH_MS = 1_577_836_800_000
NEVER = 2**32 - 1

VOTER = np.dtype([("voter_start", ">u2"), ("voter_end", ">u4")])
CELL = np.dtype([("tick", ">u4"), *VOTER.descr])


def voter_numbers(cells: np.ndarray) -> Numbers:
    numbers: Numbers = cells["voter_start"].astype(np.int64) << 32 | cells["voter_end"]
    return numbers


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
