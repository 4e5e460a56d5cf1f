"""Lookups over searches that are counted here, by the plain definition of a count."""

from collections import defaultdict

import numpy as np

from stream.core.count_config import CountConfig
from stream.core.gram import CATEGORY
from stream.core.search import SeedRow
from stream.core.settings import Settings
from stream.index.counts import LiveCounts
from stream.index.grams import Grams
from stream.index.index import Index, RuleFilters
from stream.index.non_words import known_slips
from stream.index.rows import LINE_KINDS, scope_of
from stream.index.seed import build_seed
from stream.index.seeded import Seeded
from stream.store.cells import NEVER
from stream.text.tokenizer import Tokenizer

CONFIG = CountConfig()
HOUR, DAY = 3_600, 86_400


def crowd(searches, age_s=2 * DAY):
    """`(text, user, age)` for each of a text's number of users, who search nothing else."""
    return [
        (text, f"{text} {age_s} {n}", age_s)
        for text, users in searches.items()
        for n in range(users)
    ]


def counts_of(searches, config=CONFIG):
    """A text may name its category after a bar: `sofa|Living room`."""
    tokenizer = Tokenizer(config.language, config.syntax)
    voters = defaultdict(lambda: [set() for _ in config.windows_s])
    for search, user, age_s in searches:
        text, _, category = search.partition("|")
        grams = tokenizer.grams(text, config.order)
        grams += [f"{CATEGORY}{g}\t{category}" for g in grams if category and g[0] in LINE_KINDS]
        for gram in grams:
            for window_s, users in zip(config.windows_s, voters[gram], strict=True):
                if age_s < window_s:
                    users.add(user)
    return {gram: tuple(map(len, windows)) for gram, windows in voters.items()}


class Counted:
    """A segment's lookups, which follow `put` and `move_to` as an endpoint's follow the builder."""

    def __init__(self, config, floor, seeds, rules, settings):
        self.counts, self._settings = LiveCounts(config, floor), settings
        self._rule_filters = RuleFilters(config, list(rules), settings)
        self._seeds = {"default": seeds} if seeds else {}
        self.publish()

    def __getattr__(self, name):
        return getattr(self._lookup, name)

    def set_rules(self, rules):
        self._rule_filters = RuleFilters(self.config, rules, self._settings)
        self.publish()

    def publish(self):
        table, language = self.counts.merge(), self._rule_filters.config.language
        seeded = Grams(self._seeds["default"].table, scope_of()) if self._seeds else None
        slips = sorted(known_slips(Grams(table, scope_of()), seeded, language))
        self._lookup = Index(table, self._seeds, {"default": slips}, self._rule_filters).segment(
            "default"
        )


def lookup_of(
    searches, floor=3, seed=(), rules=(), config=CONFIG, background=(), seed_age_s=0, **settings
):
    """`searches` is as from `crowd`, or what it takes. A seed's row is a text or a tuple."""
    tokenizer = Tokenizer(config.language, config.syntax)
    seeds = [
        build_seed(
            map(_seed_row, rows), tokenizer, config.order, floor, 0, background=is_background
        )
        for rows, is_background in ((seed, False), (background, True))
        if rows
    ]
    seeded = seeds and Seeded.of(
        seeds, config.language, floor, seed_age_s * 1000, config.windows_s[-1]
    )
    lookup = Counted(config, floor, seeded, rules, Settings(**settings))
    put(lookup, counts_of(crowd(searches) if isinstance(searches, dict) else searches, config))
    return lookup


def _seed_row(row):
    return SeedRow(row) if isinstance(row, str) else SeedRow(*row)


def move_to(lookup, searches):
    """Update a lookup a few grams at a time, as the builder would."""
    counts = counts_of(searches, lookup.config)
    grams, none = sorted({*counts, *lookup.live.all_counts()}), (0,) * len(lookup.config.windows_s)
    for first in range(5):
        put(lookup, {gram: counts.get(gram, none) for gram in grams[first::5]})


def put(lookup, counts):
    if counts:
        numbers = np.array(list(counts.values())).T
        lookup.counts.put(list(counts), numbers, np.full_like(numbers, NEVER))
        lookup.publish()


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
