"""Changes arrive shard by shard, so a lookup may see a trigram without its bigram."""

import random

import pytest

from stream.core.count_config import CountConfig
from stream.suggest.options import MODELS
from tests.support.lookups import lookup_of, put

WORDS = ["heart", "hearts", "haert", "the", "of", "failure", "failed", "cafe", "w1x", "w12x"]


@pytest.mark.parametrize("seed", range(8))
def test_lookups_answer_whatever_grams_have_arrived(seed):
    chance, lookup = random.Random(seed), lookup_of({}, config=CountConfig(windows_s=(20, 120)))
    for _ in range(250):
        words = chance.choices(WORDS, k=chance.randint(1, 3))
        gram = chance.choice(["q", str(len(words))]) + " ".join(words)
        if chance.random() < 0.1:
            gram = f"w{gram}\t{gram[1:].replace('e', 'é')}"
        count = chance.choice([0, 0, 2, 3, 4, 9, 200])
        put(lookup, {gram: (chance.choice([0, count // 2, count]), count)})

        line = " ".join(chance.choices(WORDS, k=chance.randint(1, 4))) + " "
        text, window = line[: chance.randrange(len(line) + 1)], chance.choice([None, 0, 1])
        options = {"window": window, "model": chance.choice(MODELS)}
        previous = chance.choice([None, "heart failure"])
        found = lookup.suggest(text, previous=previous, explain=True, **options)
        found += lookup.trending(text, window=window, explain=True)
        assert all(suggestion.count not in (1, 2) for suggestion in found)
        assert all(0 < word.probability <= 1 for word in lookup.next_words(text, **options))
