"""The compiled merge against a plain model, on two dictionaries in the place of Redis."""

import random
import struct
from collections import Counter

import msgspec
import numpy as np
import pytest

from stream.store import merging
from stream.store.batches import cut
from stream.store.cells import NEVER
from stream.store.measuring import measure

LENGTHS, STEPS = (20, 200, 2_000), (1, 4, 32)
FLOOR = 3


def horizons_at(now):
    return [(now - length) // step * step for length, step in zip(LENGTHS, STEPS, strict=True)]


def cells_of(value):
    return [(tick, int.from_bytes(voter)) for tick, voter in struct.iter_unpack(">I6s", value)]


def page_starts(page_count):
    """By halving pages one at a time, from the lowest range up."""
    pages = [(0, 1 << 24)]
    while len(pages) < page_count:
        start, width = min(pages, key=lambda page: (-page[1], page[0]))
        pages.remove((start, width))
        pages += [(start, width // 2), (start + width // 2, width // 2)]
    return pages


def fields_in(packed):
    """Lua's strings are bytes, which Python's MessagePack would read as text."""
    at, values = 5, []
    while at < len(packed):
        size = int.from_bytes(packed[at + 1 : at + 5])
        values.append(packed[at + 5 : at + 5 + size])
        at += 5 + size
    assert not packed or len(msgspec.msgpack.decode(packed, type=list[msgspec.Raw])) == len(values)
    return dict(zip(values[::2], values[1::2], strict=True))


class Shard:
    def __init__(self):
        self.records, self.pages, self.fed = {}, {}, {}

    def write(self, changes, now, **how):
        """`changes` maps a name and a voter to a tick, or to a move's two. Returns the removed."""
        names, removed = sorted({name for name, _ in changes}), 0
        rows = [(names.index(name), voter, *own) for (name, voter), own in sorted(changes.items())]
        for part in cut(0, names, *np.array(rows).T.copy()):
            records = [self.records.get(name, b"") for name in part.names]
            merge = merging.Merge(part._replace(**how), records, horizons_at(now), STEPS)
            assert len(set(merge.page_names)) == len(merge.page_names)
            pages = [self.pages.get(name, b"") for name in merge.page_names]
            for write in merge.writes(pages, FLOOR):
                self.records |= fields_in(write.records)
                self.pages |= fields_in(write.pages)
                numbers = np.frombuffer(write.feed_numbers, "<u4").reshape(-1, 6).tolist()
                self.fed |= zip(write.feed_names.split(b"\0")[:-1], numbers, strict=True)
                removed += write.removed
        return removed

    def votes_for(self, name):
        cells = cells_of(self.records.get(name, b""))
        if not cells or cells[0][0]:
            return cells
        votes = []
        for start, width in page_starts(cells[0][1]):
            page = cells_of(self.pages.get(name + start.to_bytes(4), b""))
            assert all(start <= voter >> 24 < start + width for _, voter in page)
            votes += page
        return votes

    def counts_of(self, name, now):
        return measure([name], [self.records.get(name, b"")], horizons_at(now)).numbers[0].tolist()


@pytest.mark.parametrize("seed", range(12))
def test_records_pages_and_the_feed_hold_what_the_model_does(seed, monkeypatch):
    chance, shard, model, now = random.Random(seed), Shard(), {}, 1_000_000
    monkeypatch.setattr("stream.store.batches.VOTES_PER_PART", chance.choice([50, 16_000]))
    voters = [0, 2**48 - 1, *(chance.getrandbits(48) for _ in range(chance.choice([20, 1_500])))]
    names = [b"1a", b"2a b", "qsöfa\x1fshop".encode(), b"q" + b"long " * 900, b"pa"]
    for _ in range(25):
        now += chance.choice([0, 1, 30, 700])
        oldest = horizons_at(now)[-1]
        model = {key: tick for key, tick in model.items() if tick >= oldest}
        before, shard.fed = {name: shard.counts_of(name, now) for name in names}, {}
        if model and chance.random() < 0.3:
            moves, gone = {}, 0
            for key in chance.sample(sorted(model), min(len(model), chance.choice([1, 300]))):
                to = chance.choice([0, max(oldest, model[key] - chance.randrange(300))])
                moves[key] = to, chance.choice([0, model[key], model[key] + 1])
                if moves[key][1] <= model[key]:
                    model[key], gone = to, gone + (to == 0)
            assert shard.write(moves, now) == gone
        else:
            least, votes = chance.choice([0, 0, 0, FLOOR]), {}
            for _ in range(chance.choice([1, 10, 100, 2_000])):
                key = chance.choices(names, [16, 4, 2, 1, 1])[0], chance.choice(voters)
                votes[key] = (now - chance.choice([0, 0, -900, chance.randrange(2_500)]),)
            shard.write(votes, now, least=least)
            for key, (tick,) in votes.items():
                if before[key[0]][2] >= least:
                    model[key] = max(tick, model.get(key, 0))

        for name in names:
            alive = sorted((t, v) for (n, v), t in model.items() if n == name and t >= oldest)
            assert sorted(vote for vote in shard.votes_for(name) if vote[0] >= oldest) == alive
            numbers = shard.counts_of(name, now)
            for window, horizon in enumerate(horizons_at(now)):
                ticks = [tick for tick, _ in alive if tick >= horizon]
                assert numbers[window] == len(ticks)
                step = STEPS[window]
                assert numbers[3 + window] // step == min(ticks, default=NEVER) // step
            is_shown = max(numbers[2], before[name][2]) >= FLOOR and name != b"pa"
            assert is_shown or name not in shard.fed
            if is_shown:
                assert shard.fed.get(name, before[name])[:3] == numbers[:3]


def test_pages_stay_small_as_a_gram_grows():
    chance, shard = random.Random(0), Shard()
    for size in (5_000, *[200] * 25):
        shard.write({(b"1a", chance.getrandbits(48)): (1_000_000,) for _ in range(size)}, 1_000_000)
    sizes = Counter({name: len(page) // 10 for name, page in shard.pages.items()})
    assert sizes.total() == 10_000
    assert max(sizes.values()) < 3 * merging.VOTES_PER_PAGE


def test_votes_that_are_cast_again_write_nothing():
    shard, votes = Shard(), {(b"1a", voter << 38): (1_000_000,) for voter in range(500)}
    shard.write(votes, 1_000_000)
    (part,) = cut(0, [b"1a"], *np.array([(0, voter, 1_000_000) for _, voter in votes]).T.copy())
    merge = merging.Merge(part, [shard.records[b"1a"]], horizons_at(1_000_000), STEPS)
    writes = merge.writes([shard.pages[name] for name in merge.page_names], FLOOR)
    assert not any(any(write) for write in writes)
