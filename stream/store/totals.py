"""Sums over all grams, under the floor too. They name no text, so reports may show them."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from stream.store import activity
from stream.store.keys import gram_and_segment
from stream.store.shards import Shards


class Totals(NamedTuple):
    # For each kind of gram, by its letter: its votes in each window, shortest first.
    votes: dict[str, list[int]]
    # Whether any search has told how many results it had.
    has_hits: bool


async def totals_of(shards: Shards, segment: str) -> Totals:
    """It reads every gram, so it takes a second or two for each million."""
    votes: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(shards.windows_s), int))
    async for found in shards.scan(1):
        counts, names = found.counts(), map(bytes.decode, found.names)
        kinds = np.array([name[0] * (gram_and_segment(name)[1] == segment) for name in names])
        for kind in set(kinds.tolist()) - {""}:
            votes[kind] += counts[kinds == kind].sum(axis=0)
    checkpoints, files = await shards.checkpoints(), await activity.read_files(shards)
    has_hits = any(c.has_hits for c in checkpoints.values()) or any(
        file.has_hits for file in files.values()
    )
    return Totals({kind: own.tolist() for kind, own in votes.items()}, has_hits)
