import random

import numpy as np
import pytest
from stream.ranking import index as index_module
from stream.ranking.index import GramIndex
from stream.ranking.neighbours import EMPTY
from stream.ranking.views import blended_view, window_view

VIEWS = [window_view(0, 3), window_view(1, 3), blended_view([3_600, 86_400], 3)]


def plain_weight(counts, view):
    hour, day = (count if count >= 3 else 0 for count in counts)
    return [hour, day, 3 * hour + day][view]


def random_gram(generator):
    return "1" + "".join(generator.choices("abcé", [5, 3, 2, 1], k=generator.randint(1, 9)))


def random_counts(generator):
    longest = int(generator.paretovariate(0.6)) + 2
    return generator.randint(0, longest), longest


def put(index, counts):
    return index.put(list(counts), np.array(list(counts.values())).T)


@pytest.mark.parametrize("very_wide", [100, 4_096])
def test_top_and_totals_equal_a_full_sort_while_grams_come_and_go(very_wide, monkeypatch):
    monkeypatch.setattr(index_module, "_VERY_WIDE", very_wide)
    generator = random.Random(very_wide)
    plain = {random_gram(generator): random_counts(generator) for _ in range(6_000)}
    index = GramIndex(VIEWS)
    put(index, plain)
    for _ in range(150):
        leaders = [gram for gram, _ in index.top("1", 1, 5)]
        changes = {
            gram: (0, 0) if generator.random() < 0.4 else random_counts(generator)
            for gram in leaders + [random_gram(generator) for _ in range(30)]
        }
        before, plain = plain, {gram: n for gram, n in (plain | changes).items() if any(n)}
        added, removed = put(index, changes)
        assert ({*added}, {*removed}) == (plain.keys() - before, before.keys() - plain)

        prefix = random_gram(generator)[: generator.randint(1, 5)]
        view, limit = generator.randrange(len(VIEWS)), generator.choice([1, 10, 128, 500])
        weights = {gram: weight for gram, n in plain.items() if (weight := plain_weight(n, view))}
        matches = [pair for pair in weights.items() if pair[0].startswith(prefix)]
        expected = sorted(matches, key=lambda pair: (-pair[1], pair[0]))
        assert index.top(prefix, view, limit) == expected[:limit]
        assert index.tally(prefix, view).grams == len(expected)
        assert index.weight_after(EMPTY, view) == sum(weights.values())
    assert index.all_counts() == plain


def test_an_emptied_index_answers_nothing_and_holds_no_text():
    grams = [f"{kind}word{n} and more" for n in range(2_000) for kind in "q3"]
    index = GramIndex(VIEWS)
    put(index, dict.fromkeys(grams, (3, 3)))
    assert len(index.top("3word1", 1, 10)) == 10
    put(index, dict.fromkeys(grams, (0, 0)))
    assert not index.top("", 1, 10)
    assert not index.numbers
    assert not any(index.grams)


def test_a_window_under_the_floor_adds_nothing_to_the_blend():
    none, two, three = VIEWS[2].weigh(np.array([[0, 2, 3], [10, 10, 10]]))
    assert none == two < three
