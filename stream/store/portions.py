"""Sorts a batch's votes as vote.lua takes them, and cuts them into a portion for each call."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stream.core.gram import Numbers
from stream.store.cells import CELL, VOTER
from stream.store.keys import SHARDS, shard_numbers
from stream.store.shards import pack_values
from stream.store.ticks import EPOCH_MS, TICK_MS

# More would hold Redis, and so every reader, for too long at a time.
_VOTES_PER_CALL = 500

# ARGV[2] and ARGV[3] of vote.lua.
Portion = tuple[bytes, bytes]
_NO_VOTES: Portion = pack_values([], [], [], []), b""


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


def portions_by_shard(votes: Votes) -> list[list[Portion]]:
    """Every shard gets at least one, even if empty."""
    if not votes.texts:
        return [[_NO_VOTES]] * SHARDS
    shards = np.array(shard_numbers(votes.names))
    by_shard = shards.argsort(kind="stable")
    names = list(map(votes.names.__getitem__, by_shard.tolist()))
    grams, voters, cells = _sorted_votes(votes, by_shard.argsort())
    ends = shards[by_shard][grams].searchsorted(range(SHARDS + 1)).tolist()
    return [
        list(_portions(names, grams[a:b], voters[a:b], cells[a:b])) or [_NO_VOTES]
        for a, b in pairwise(ends)
    ]


def _sorted_votes(votes: Votes, ranks: Numbers) -> tuple[Numbers, Numbers, np.ndarray]:
    """Each voter's latest vote for each gram, by the gram's rank and then by voter.

    Gives the rank, the voter as a number, and the cell. Votes for one page then lie together.
    """
    cells = np.empty(len(votes.texts), CELL)
    cells["tick"] = (np.array(votes.times_ms) - EPOCH_MS) // TICK_MS
    cells[["voter_start", "voter_end"]] = np.frombuffer(b"".join(votes.voters), VOTER)
    voters = cells["voter_start"].astype(np.int64) << 32 | cells["voter_end"]
    order = np.lexsort((cells["tick"], voters))
    cells, voters, texts = cells.take(order), voters[order], np.array(votes.texts)[order]

    text_sizes = np.array(votes.sizes)
    sizes = text_sizes[texts]
    places = (text_sizes.cumsum()[texts] - sizes.cumsum()).repeat(sizes) + np.arange(sizes.sum())
    pairs = np.sort(ranks[votes.grams][places] << 32 | np.arange(len(texts)).repeat(sizes))
    grams, searches = pairs >> 32, pairs & 0xFFFF_FFFF
    voters = voters[searches]
    latest = np.append((grams[1:] != grams[:-1]) | (voters[1:] != voters[:-1]), True)
    return grams[latest], voters[latest], cells.take(searches[latest])


def _portions(
    names: list[str], grams: Numbers, voters: Numbers, cells: np.ndarray
) -> Iterator[Portion]:
    for start in range(0, len(grams), _VOTES_PER_CALL):
        part = slice(start, start + _VOTES_PER_CALL)
        first = grams[start]
        sizes = np.bincount(grams[part] - first).tolist()
        ticks, places = cells["tick"][part].tolist(), (voters[part] >> 24).tolist()
        packed = pack_values(names[first : first + len(sizes)], sizes, ticks, places)
        yield packed, cells[part].tobytes()
