"""Any searches by two voters, added to any stream, change nothing that they shouldn't."""

import random

import pytest

from stream.reports.snapshot import Snapshot
from stream.reports.top import top_grams
from stream.text.folding import fold
from tests.support.lookups import DAY, crowd, lookup_of, random_searches

WORDS = ["red", "café", "sofa", "wool", "lamp", "crème", "rug", "desk", "oak", "bed"]
PRIVATE = ["zyxwood", "redx", "sofaq", "lampz"]
TYPED = ["", *(word[:2] for word in WORDS + PRIVATE), *(f"{word} " for word in WORDS), "red s"]


def respelt(chance, text):
    return "".join(
        chance.choice({"e": "eéèê", "a": "aáà", "o": "oóö"}.get(c, c)) for c in fold(text)
    )


def by_two(chance, stream):
    """Their own texts, others' texts, odd spellings of those, and often a great many."""
    popular = sorted({text for text, _, _ in stream})
    texts = chance.sample(popular, chance.choice([5, len(popular)]))
    texts += [respelt(chance, text) for text in chance.choices(popular, k=chance.choice([5, 500]))]
    texts += [" ".join(chance.choices(WORDS + PRIVATE, k=chance.randint(1, 5))) for _ in range(200)]
    age_s = chance.choice([60, 60, 3 * DAY])
    return [(text, voter, age_s) for text in texts for voter in ("one", "two")]


def spellings(lookup):
    return {fold(found.text): found.text for found in top_grams(Snapshot(lookup), "query", "", 0)}


@pytest.mark.parametrize("seed", range(8))
def test_two_voters_make_no_line_and_change_no_spelling_or_trend(seed):
    chance = random.Random(seed)
    stream = random_searches(chance, WORDS, 1_500, users=300)
    stream += crowd({f"item {number}": chance.randint(4, 9) for number in range(600)}, 5 * DAY)
    stream += crowd({"storm lantern": 25}, 60)
    added = by_two(chance, stream)
    before, after = lookup_of(stream), lookup_of(stream + added)

    searched = {fold(text) for text, _, _ in stream}
    for typed in TYPED:
        for found in after.suggest(typed, 10):
            new_words = set(fold(found.text).split()) - set(typed.split())
            assert new_words.isdisjoint(PRIVATE), found
            # A line may be put together from others' words, but then it claims no voters.
            assert not found.count or any(fold(found.text) in text for text in searched), found
    assert spellings(after).keys() <= searched
    assert spellings(before).items() <= spellings(after).items()
    for lookup in (before, after):
        assert "storm lantern" in [found.text for found in lookup.trending("", 10)]
