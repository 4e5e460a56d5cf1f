"""The table against a slow, plain version, through updates, expiry and merges."""

import random
from collections import defaultdict

import numba
import numpy as np
import pytest

from stream.core.count_config import CountConfig
from stream.index import layout, search
from stream.index.counts import LiveCounts
from stream.index.rows import row_maker, scope_of
from stream.store.cells import NEVER
from stream.store.keys import gram_and_segment, stored_name
from stream.text.tokenizer import Tokenizer

CONFIG = CountConfig()
BONUSES = (9, 3, 1)
WORDS = ["a", "ab", "abc", "The", "sofa", "Sofas", "sofabedsofabed", "é", "café", "沙发", "usb-c"]


@numba.njit
def peak_and_mass(table, view, low, high):
    return search.peak(table, view, low, high), search.mass(table, view, low, high)


def some_names(chance):
    names = set()
    for _ in range(40):
        text = " ".join(chance.choices(WORDS, k=chance.randint(1, 4)))
        grams = Tokenizer("en").grams(text, CONFIG.order)
        grams += [f"c{gram}\tHome" for gram in grams[:3] if gram[0] != "w"]
        segment = chance.choice(["default", "default", "uk", "uk2"])
        names.update(stored_name(gram, segment) for gram in grams)
    return sorted(names)


def plain_rows(held, floor):
    """In the keys' order: each key with its weights and traits."""
    rows = {}
    for name, (counts, _) in held.items():
        gram, segment = gram_and_segment(name)
        blend = sum(bonus * n for bonus, n in zip(BONUSES, counts, strict=True) if n >= floor)
        for key, traits in row_maker("en").rows(gram, scope_of(segment)):
            rows[key] = [*counts, blend], traits
    return dict(sorted(rows.items(), key=lambda row: row[0].encode()))


def plain_facts(rows, floor):
    facts = defaultdict(lambda: [0] * (layout.PREDECESSORS + 3))
    for key, (weights, traits) in rows.items():
        facts[key][layout.TRAITS] |= traits
        scope, end, gram = key.partition(layout.SCOPE_END)
        scope, kind, words, votes = scope + end, gram[0], gram[1:].split(" "), weights[2]
        if kind == "q":
            facts[f"{scope}1{words[-1]}"][layout.ENDED] += votes
        elif kind in "wd":
            facts[scope + gram[1:].partition("\t")[0]][layout.TRAITS] |= layout.HAS_FORM
        elif kind in "23":
            shorter = f"{scope}{int(kind) - 1}"
            facts[shorter + " ".join(words[:-1])][layout.FOLLOWED] += votes
            after = facts[shorter + " ".join(words[1:])]
            after[layout.PRECEDED] += votes - 1
            for window in range(3):
                after[layout.PREDECESSORS + window] += weights[window] >= floor
    return [facts[key] for key in rows]


def check(table, held, floor, chance):
    rows = plain_rows(held, floor)
    keys, weights = list(rows), [own for own, _ in rows.values()]
    assert table.keys(0, table.sizes.rows) == keys
    assert table.weights.T.tolist() == weights
    assert table.facts.tolist() == plain_facts(rows, floor)
    for key in ["", "\x7f", *chance.sample(keys, min(20, len(keys)))]:
        prefix, view = key[: chance.randint(0, len(key))], chance.randrange(4)
        inside = [row for row, other in enumerate(keys) if other.startswith(prefix)]
        low, high = table.span(prefix)
        assert list(range(low, high)) == inside
        assert table.row(prefix) == (keys.index(prefix) if prefix in rows else None)
        shown = [row for row in inside if weights[row][view] >= floor]
        best = min(shown, key=lambda row: (-weights[row][view], row), default=None)
        peak, mass = peak_and_mass(table.record, view, low, high)
        assert mass == sum(weights[row][view] for row in shown)
        assert (search.LAST_ROW - (peak & search.LAST_ROW) if peak else None) == best


@pytest.mark.parametrize("seed", range(30))
def test_the_table_is_what_the_plain_version_makes_of_the_same_changes(seed):
    chance = random.Random(seed)
    floor, names, held = chance.choice([1, 3]), some_names(chance), {}
    live = LiveCounts(CONFIG, floor)

    def change(own, most):
        # A gram may come or go without those that it is part of, as in a half-read feed.
        counts = [sorted(chance.randint(0, most) for _ in range(3)) for _ in own]
        oldest = [[chance.randint(1, 99) if n else NEVER for n in three] for three in counts]
        if own:
            live.put(own, np.array(counts).T, np.array(oldest).T)
        for name, its_counts, its_oldest in zip(own, counts, oldest, strict=True):
            held[name] = its_counts, its_oldest
            if its_counts[-1] < floor:
                del held[name]

    for _ in range(12):
        for _ in range(chance.randint(0, 3)):
            size = chance.choice([1, 5, 40, len(names)])
            change(chance.sample(names, size), chance.choice([0, 3, 6, 1_000]))
        check(live.merge(), held, floor, chance)
        horizons = [chance.randint(0, 20) for _ in range(3)]
        slid = [n for n, (_, oldest) in held.items() if (np.array(oldest) < horizons).any()]
        assert sorted(map(bytes.decode, live.due(horizons))) == sorted(slid)
        change(slid, 3)
