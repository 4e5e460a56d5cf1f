"""A batch of votes, and how it is sorted into parts for the shards."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stream.core.gram import Numbers
from stream.store.cells import EPOCH_MS, TICK_MS, VOTER, voter_numbers
from stream.store.keys import SHARDS, shard_numbers

# A writer has a shard to itself for one part, so other writers wait for no longer than that.
VOTES_PER_PART = 16_000
_NONE = np.zeros(0, np.int64)


class Votes(NamedTuple):
    """Searches, each of which votes for every gram of its text."""

    # The stored names of the different grams.
    names: list[str]
    # For one text after another, its grams as places in `names`; and how many each text has.
    grams: list[int]
    sizes: list[int]
    # For each search.
    texts: list[int]
    times_ms: list[int]
    voters: list[bytes]


class Part(NamedTuple):
    """Votes for one shard, by gram and then by voter. A gram has no voter twice."""

    shard: int
    names: Sequence[bytes] = ()
    # Where each gram's votes end.
    ends: Numbers = _NONE
    voters: Numbers = _NONE
    ticks: Numbers = _NONE
    # Given for votes that are moved rather than cast: the tick that each must still have, or 0 for
    # any. A move to tick 0 takes the vote back.
    moved_from: np.ndarray | None = None
    # Only grams that have this many voters already get the votes.
    least: int = 0


def parts_of(votes: Votes) -> tuple[list[Part], list[Part]]:
    """Those for the first gram of each text, which is the whole search, and those for the rest."""
    if not votes.texts:
        return [], []
    names = list(map(str.encode, votes.names))
    all_grams, sizes = np.array(votes.grams), np.array(votes.sizes)
    groups = shard_numbers(names) + SHARDS
    groups[all_grams[sizes.cumsum() - sizes]] -= SHARDS
    by_group = groups.argsort(kind="stable")
    ranks = np.empty_like(by_group)
    ranks[by_group] = np.arange(len(names))
    names = list(map(names.__getitem__, by_group.tolist()))
    grams, voters, ticks = _sorted_votes(votes, ranks[all_grams], sizes)
    ends = grams.searchsorted(groups[by_group].searchsorted(range(2 * SHARDS + 1))).tolist()
    wholes: list[Part] = []
    rest: list[Part] = []
    for group, (a, b) in enumerate(pairwise(ends)):
        parts = cut(group % SHARDS, names, grams[a:b], voters[a:b], ticks[a:b])
        (wholes if group < SHARDS else rest).extend(parts)
    return wholes, rest


def cut(shard: int, names: Sequence[bytes], grams: Numbers, *columns: Numbers) -> Iterator[Part]:
    """`grams` has each vote's place in `names`, and `columns` are a Part's from `voters` on."""
    for start in range(0, len(grams), VOTES_PER_PART):
        own = slice(start, start + VOTES_PER_PART)
        first = grams[start]
        ends = np.bincount(grams[own] - first).cumsum()
        voters, ticks, *moved_from = (column[own] for column in columns)
        own_names = names[first : first + len(ends)]
        yield Part(shard, own_names, ends, voters, ticks, next(iter(moved_from), None))


def _sorted_votes(
    votes: Votes, ranks: Numbers, text_sizes: Numbers
) -> tuple[Numbers, Numbers, Numbers]:
    """Each voter's latest vote for each gram, as the gram's rank, the voter and the tick.

    `ranks` has one for each of `votes.grams`.
    """
    ticks = (np.array(votes.times_ms) - EPOCH_MS) // TICK_MS
    voters = voter_numbers(np.frombuffer(b"".join(votes.voters), VOTER))
    order = np.lexsort((ticks, voters))
    ticks, voters, texts = ticks[order], voters[order], np.array(votes.texts)[order]

    sizes = text_sizes[texts]
    places = (text_sizes.cumsum()[texts] - sizes.cumsum()).repeat(sizes) + np.arange(sizes.sum())
    pairs = np.sort(ranks[places] << 32 | np.arange(len(texts)).repeat(sizes))
    grams, searches = pairs >> 32, pairs & 0xFFFF_FFFF
    voters = voters[searches]
    latest = np.append((grams[1:] != grams[:-1]) | (voters[1:] != voters[:-1]), True)
    return grams[latest], voters[latest], ticks[searches[latest]]
