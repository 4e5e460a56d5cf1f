"""Sorts a batch's votes as vote.lua takes them, and cuts them into a portion for each call."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stream.core.gram import Numbers
from stream.store.cells import CELL, VOTER, voter_numbers
from stream.store.keys import SHARDS, shard_numbers
from stream.store.shards import pack_values
from stream.store.ticks import EPOCH_MS, TICK_MS

# More would hold Redis, and so every reader, for too long at a time.
_VOTES_PER_CALL = 500

# ARGV[2] and ARGV[3] of vote.lua.
Portion = tuple[bytes, bytes]
NO_VOTES: Portion = pack_values([], [], [], []), b""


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


def portions_by_shard(votes: Votes) -> tuple[list[list[Portion]], list[list[Portion]]]:
    """Those for the first gram of each text, which is the whole search, and those for the rest."""
    if not votes.texts:
        return [[]] * SHARDS, [[]] * SHARDS
    all_grams, sizes = np.array(votes.grams), np.array(votes.sizes)
    groups = np.array(shard_numbers(votes.names), np.uint8) + SHARDS
    groups[all_grams[sizes.cumsum() - sizes]] -= SHARDS
    by_group = groups.argsort(kind="stable")
    names = list(map(votes.names.__getitem__, by_group.tolist()))
    grams, voters, cells = _sorted_votes(votes, by_group.argsort()[all_grams], sizes)
    ends = groups[by_group][grams].searchsorted(range(2 * SHARDS + 1)).tolist()
    portions = [
        list(_portions(names, grams[a:b], voters[a:b], cells[a:b])) for a, b in pairwise(ends)
    ]
    return portions[:SHARDS], portions[SHARDS:]


def _sorted_votes(
    votes: Votes, ranks: Numbers, text_sizes: Numbers
) -> tuple[Numbers, Numbers, np.ndarray]:
    """Each voter's latest vote for each gram, by the gram's rank and then by voter.

    `ranks` has one for each of `votes.grams`.
    Gives the rank, the voter as a number, and the cell. Votes for one page then lie together.
    """
    cells = np.empty(len(votes.texts), CELL)
    cells["tick"] = (np.array(votes.times_ms) - EPOCH_MS) // TICK_MS
    cells[["voter_start", "voter_end"]] = np.frombuffer(b"".join(votes.voters), VOTER)
    voters = voter_numbers(cells)
    order = np.lexsort((cells["tick"], voters))
    cells, voters, texts = cells.take(order), voters[order], np.array(votes.texts)[order]

    sizes = text_sizes[texts]
    places = (text_sizes.cumsum()[texts] - sizes.cumsum()).repeat(sizes) + np.arange(sizes.sum())
    pairs = np.sort(ranks[places] << 32 | np.arange(len(texts)).repeat(sizes))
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
