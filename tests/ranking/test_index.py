import random

import pytest

from stream.ranking import index as index_module
from stream.ranking.index import GramIndex
from stream.ranking.views import blended_view, window_view

VIEWS = [window_view(0, 3), window_view(1, 3), blended_view([3_600, 86_400], 3)]


def random_gram(generator):
    return "1" + "".join(generator.choices("abcé", [5, 3, 2, 1], k=generator.randint(1, 9)))


def random_counts(generator):
    longest = int(generator.paretovariate(0.9)) + 2
    return generator.randint(0, longest), longest


@pytest.mark.parametrize("scannable", [64, 2_048])
def test_top_and_totals_equal_a_full_sort_while_grams_come_and_go(scannable, monkeypatch):
    monkeypatch.setattr(index_module, "_SCANNABLE", scannable)
    generator = random.Random(scannable)
    plain = {random_gram(generator): random_counts(generator) for _ in range(4_000)}
    index = GramIndex(dict(plain), VIEWS)
    index.warm("1", range(len(VIEWS)))
    for _ in range(150):
        leaders = [gram for gram, _ in index.top("1", 1, 20)]
        for gram in leaders + [random_gram(generator) for _ in range(30)]:
            new = None if generator.random() < 0.4 else random_counts(generator)
            assert index.put(gram, new) == plain.pop(gram, None)
            if new:
                plain[gram] = new
        prefix = random_gram(generator)[: generator.randint(1, 5)]
        view, limit = generator.randrange(len(VIEWS)), generator.choice([1, 10, 128, 500])
        weights = [(g, VIEWS[view].weigh(n)) for g, n in plain.items() if g.startswith(prefix)]
        expected = sorted((pair for pair in weights if pair[1]), key=lambda p: (-p[1], p[0]))
        assert list(index.top(prefix, view, limit)) == expected[:limit]
        assert index.tally(prefix, view).grams == len(expected)
        assert index.total_weight("1", view) == sum(map(VIEWS[view].weigh, plain.values()))


def test_an_emptied_index_answers_nothing():
    grams = [f"1word{n}" for n in range(3_000)]
    index = GramIndex(dict.fromkeys(grams, (3, 3)), VIEWS)
    assert len(index.top("1word1", 1, 10)) == 10
    for gram in grams:
        index.put(gram, None)
    assert not index.top("1", 1, 10)
    assert index.total_weight("1", 1) == 0


def test_a_window_under_the_floor_adds_nothing_to_the_blend():
    weigh = blended_view([3_600, 86_400], 3).weigh
    assert weigh((0, 10)) == weigh((2, 10)) < weigh((3, 10))
