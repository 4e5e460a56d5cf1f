"""Lookups over searches that are counted here, by the plain definition of a count."""

from collections import defaultdict

import numpy as np

from stream.core.shape import Shape
from stream.lookup.seed import build_seed
from stream.lookup.segment import SegmentLookup
from stream.rules.screen import Screen
from stream.text.tokenizer import Tokenizer

SHAPE = Shape()
HOUR, DAY = 3_600, 86_400


def crowd(searches, age_s=2 * DAY):
    """`(text, user, age)` for each of a text's number of users, who search nothing else."""
    return [
        (text, f"{text} {age_s} {n}", age_s)
        for text, users in searches.items()
        for n in range(users)
    ]


def counts_of(searches, shape=SHAPE):
    tokenizer = Tokenizer(shape.language)
    voters = defaultdict(lambda: [set() for _ in shape.windows_s])
    for text, user, age_s in searches:
        for gram in tokenizer.grams(text, shape.order):
            for window_s, users in zip(shape.windows_s, voters[gram], strict=True):
                if age_s < window_s:
                    users.add(user)
    return {gram: tuple(map(len, windows)) for gram, windows in voters.items()}


def lookup_of(searches, floor=3, seed=(), rules=(), shape=SHAPE):
    """`searches` is as from `crowd`, or what `crowd` takes. `seed` holds `(text, count)` rows."""
    tokenizer = Tokenizer(shape.language)
    counts = counts_of(crowd(searches) if isinstance(searches, dict) else searches, shape)
    seeds = [build_seed(seed, tokenizer, shape.order, floor)]
    screen = Screen(rules, "default", tokenizer)
    lookup = SegmentLookup(shape, "default", floor, screen)
    put(lookup, counts)
    lookup.set_seeds(seeds)
    lookup.warm()
    return lookup


def move_to(lookup, searches):
    """Update a lookup a few grams at a time, as its mirror would."""
    counts = counts_of(searches, lookup.shape)
    grams, none = sorted({*counts, *lookup.index.all_counts()}), (0,) * len(lookup.shape.windows_s)
    for first in range(5):
        put(lookup, {gram: counts.get(gram, none) for gram in grams[first::5]})


def put(lookup, counts):
    if counts:
        lookup.put(list(counts), np.array(list(counts.values())).T)


def lines(lookup, text, *arguments, **options):
    return [found.text for found in lookup.suggest(text, *arguments, **options)]


def random_searches(generator, words, number, users=40):
    """Skewed as real ones are, from up to 20 days ago."""
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    return [
        (
            " ".join(generator.choices(words, weights, k=generator.randint(1, 4))),
            generator.randrange(users),
            generator.choice([60, 5 * HOUR, 3 * DAY, 20 * DAY]),
        )
        for _ in range(number)
    ]


def later(searches, seconds):
    return [(text, user, age_s + seconds) for text, user, age_s in searches]
