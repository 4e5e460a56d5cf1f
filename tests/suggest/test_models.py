"""The models, as `/next` gives them, against plain implementations and NLTK's."""

import random
from collections import Counter
from itertools import product

import pytest
from nltk.lm import MLE, StupidBackoff
from nltk.util import everygrams

from stream.core.errors import QuerygramError
from tests.support.lookups import CONFIG, DAY, later, lookup_of, move_to, random_searches

WORDS = [f"w{n}" for n in range(30)]
CONTEXTS = [(), ("w0",), ("w9",), ("w29",), ("new",), ("new", "w1"), ("w1", "new")]
CONTEXTS += list(product(WORDS[:3], WORDS[:6:2]))


def ngram_counts(searches, window_s, floor):
    votes = {
        (ngram, user)
        for text, user, age_s in searches
        for ngram in everygrams(text.split(), max_len=3)
        if age_s < window_s
    }
    return {g: n for g, n in Counter(ngram for ngram, _ in votes).items() if n >= floor}


def successors(counts, context):
    return {ngram[-1]: count for ngram, count in counts.items() if ngram[:-1] == context}


def plain_mle(counts, context):
    after = successors(counts, context)
    if not after:
        return plain_mle(counts, context[1:])
    return {word: count / sum(after.values()) for word, count in after.items()}


def plain_discounts(counts, order):
    n = Counter(count for ngram, count in counts.items() if len(ngram) == order)
    if all(n[k] for k in (1, 2, 3, 4)):
        y = n[1] / (n[1] + 2 * n[2])
        estimated = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
        if min(estimated) > 0:
            return estimated
    return [0.5, 1.0, 1.5]


def plain_kneser_ney(counts, context, continuations=None):
    table = continuations or counts
    if continuations is None:
        # The start of a search, or a word under the floor, is one more predecessor.
        preceded = Counter(ngram[1:] for ngram in counts)
        continuations = {ngram: 1 + preceded[ngram] for ngram in counts if len(ngram) < 3}
    if not context:
        return plain_mle(table, ())
    lower = plain_kneser_ney(counts, context[1:], continuations)
    after = successors(table, context)
    if not after:
        return lower
    discounts, total = plain_discounts(table, len(context) + 1), sum(after.values())
    kept = {word: count - discounts[min(count, 3) - 1] for word, count in after.items()}
    spare = total - sum(kept.values())
    return {word: (kept.get(word, 0) + spare * p) / total for word, p in lower.items()}


def probabilities(lookup, context, model, window=None):
    found = lookup.next_words(" ".join(context), 100, model=model, window=window)
    return {word.text: word.probability for word in found}


@pytest.mark.parametrize("floor", [1, 3])
@pytest.mark.parametrize(("model", "plain"), [("mle", plain_mle), ("kneser-ney", plain_kneser_ney)])
def test_probabilities_sum_to_1_and_match_a_plain_model_as_votes_expire(model, plain, floor):
    searches = random_searches(random.Random(floor), WORDS, 1_500)
    lookup = lookup_of(searches, floor)
    for seconds in (0, DAY - 100, 15 * DAY, 28 * DAY):
        move_to(lookup, later(searches, seconds))
        for window, window_s in enumerate(CONFIG.windows_s):
            counts = ngram_counts(later(searches, seconds), window_s, floor)
            for context in CONTEXTS:
                found = probabilities(lookup, context, model, window)
                assert found == pytest.approx(plain(counts, context) if counts else {})
                assert sum(found.values()) == pytest.approx(1 if counts else 0)


def test_mle_and_stupid_backoff_match_nltk_as_votes_expire():
    # NLTK counts occurrences, so each search has its own user and repeats no word.
    searches = [
        (" ".join(dict.fromkeys(text.split())), user, age_s)
        for user, (text, _, age_s) in enumerate(random_searches(random.Random(2), WORDS, 800))
    ]
    lookup = lookup_of(searches, floor=1)
    for seconds in (0, 28 * DAY):
        move_to(lookup, later(searches, seconds))
        alive = [text.split() for text, _, age_s in later(searches, seconds) if age_s < 30 * DAY]
        mle, backoff = MLE(3), StupidBackoff(order=3)
        for theirs in (mle, backoff):
            theirs.fit([everygrams(words, max_len=3) for words in alive], WORDS)
        for context, (name, theirs) in product(
            CONTEXTS, [("mle", mle), ("stupid-backoff", backoff)]
        ):
            # After a context that it never saw, NLTK's MLE gives nothing, where ours shortens it.
            if expected := {w: p for w in WORDS if (p := theirs.score(w, context or None))}:
                assert probabilities(lookup, context, name) == pytest.approx(expected)
            else:
                assert name == "mle"


@pytest.mark.parametrize("model", ["mle", "stupid-backoff", "kneser-ney"])
def test_a_short_list_of_next_words_starts_the_long_one(model):
    lookup = lookup_of(random_searches(random.Random(3), WORDS, 1_500))
    for context in map(" ".join, CONTEXTS):
        longer = lookup.next_words(context, 100, model=model)
        assert lookup.next_words(context, 3, model=model) == longer[:3]


def test_an_unknown_model_is_refused_with_the_known_ones():
    with pytest.raises(QuerygramError, match="mle, stupid-backoff, kneser-ney"):
        lookup_of({}).suggest("a", model="gpt")
