"""A floor under the ranking's quality, on a generated log. Scrambled weights fall through it."""

import random

import numpy as np
import pytest

from stream.reports.evaluate import Trial, score
from stream.suggest.bindings import workspace
from tests.support.lookups import DAY, lookup_of

LEAST_MRR, LEAST_SAVED, MOST_WRONG_GUESSES = 0.7, 0.75, 0.15


def generated_log(size):
    """Words and searches are Zipfian, and each word has a few that tend to follow it."""
    chance = random.Random(0)
    syllables = [a + b for a in "bdgklmprtv" for b in "aeiou"]
    words = list(
        dict.fromkeys(
            "".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(1_500)
        )
    )
    zipf = np.cumsum(1 / np.arange(1, 6_001)).tolist()
    sequels = {word: chance.choices(words, cum_weights=zipf[: len(words)], k=4) for word in words}
    searches = []
    for _ in zipf:
        search = chance.choices(words, cum_weights=zipf[: len(words)])
        while len(search) < 4 and chance.random() < 0.6:
            search.append(chance.choice(sequels[search[-1]] + chance.sample(words, 2)))
        searches.append(" ".join(dict.fromkeys(search)))
    return chance.choices(searches, cum_weights=zipf, k=size)


@pytest.fixture(scope="module")
def meets_the_floor():
    log = generated_log(8_400)
    lookup = lookup_of([(text, user, 2 * DAY) for user, text in enumerate(log[:8_000])])

    def measure():
        trials = map(Trial, log[8_000:])
        mrr, saved, wrong, *_ = score(
            lambda text, _: lookup.suggest(text), trials, lookup.tokenizer
        ).figures()
        return mrr >= LEAST_MRR and saved >= LEAST_SAVED and wrong <= MOST_WRONG_GUESSES

    return measure


def test_the_fitted_weights_meet_the_floor(meets_the_floor):
    assert meets_the_floor()


@pytest.mark.parametrize("seed", range(5))
def test_scrambled_weights_do_not(meets_the_floor, seed):
    weights = workspace().weights.reshape(-1)
    fitted = weights.copy()
    np.random.default_rng(seed).shuffle(weights)
    try:
        assert not meets_the_floor()
    finally:
        weights[:] = fitted
