"""How well the suggestions would have served the later searches of a log."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

import msgspec

from stream.core.errors import QuerygramError
from stream.core.gram import QUERY
from stream.core.search import Drop, Search
from stream.lookup.segment import SegmentLookup
from stream.ranking.index import DEEPEST
from stream.ranking.models import DEFAULT_MODEL, MODELS
from stream.reports.report import Cell, Report, rows_of, share
from stream.text.tokenizer import Tokenizer, TooDeepError

LEARNT_SHARE = 0.8
LONGEST_CHARS = 60
POPULARITY = "popularity"
WITH_PREVIOUS = f"{DEFAULT_MODEL} + previous"
COLUMNS = ["model", "mrr", "keystrokes_saved", "answered"]
_RANKED = 10
_SEEN_BY_TYPIST = 5
_REMEMBERED_PREFIXES = 1 << 14


class Trial(NamedTuple):
    """A later search, as its words are typed: in lower case, without punctuation."""

    text: str
    # The same user's search before it.
    previous: str | None = None


# The lines that are offered for a prefix and a previous search.
Suggester = Callable[[str, str | None], Sequence[str]]


class Score(msgspec.Struct):
    prefixes: int = 0
    reciprocal_ranks: float = 0.0
    answered: int = 0
    characters: int = 0
    keys: int = 0

    def figures(self) -> list[Cell]:
        return [
            share(self.reciprocal_ranks, self.prefixes),
            share(self.characters - self.keys, self.characters),
            share(self.answered, self.prefixes),
        ]


def split_log(
    rows: Iterable[Search | Drop], segment: str, tokenizer: Tokenizer
) -> tuple[list[Search], list[Trial]]:
    """The searches to learn, and the trials: by time if all have one, else in the file's order."""
    read = [row for row in rows if isinstance(row, Search)]
    searches = [search for search in read if search.segment == segment]
    if read and not searches:
        others = ", ".join(sorted({search.segment for search in read})[:5])
        raise QuerygramError(f"the segment {segment!r} is empty: try --segment with {others}")
    if all(search.time_ms is not None for search in searches):
        searches.sort(key=lambda search: search.time_ms or 0)
    cut = int(len(searches) * LEARNT_SHARE)
    trials = []
    last_of: dict[str, str] = {}
    for place, search in enumerate(searches):
        if place >= cut and 1 < len(text := as_typed(search.query, tokenizer)) <= LONGEST_CHARS:
            trials.append(Trial(text, last_of.get(search.user or "")))
        if search.user:
            last_of[search.user] = search.query
    if not cut or not trials:
        raise QuerygramError(
            f"the log is too short to evaluate: of its {len(searches):,} searches, the last fifth "
            f"must hold one of 2 to {LONGEST_CHARS} characters, with others before it"
        )
    return searches[:cut], trials


def sampled(trials: list[Trial], size: int | None, random_seed: int) -> list[Trial]:
    if size is None or size >= len(trials):
        return trials
    return random.Random(random_seed).sample(trials, size)


def as_typed(text: str, tokenizer: Tokenizer) -> str:
    try:
        return tokenizer.display(" ".join(tokenizer.words(text)))
    except TooDeepError:
        return ""


def score(suggester: Suggester, trials: Iterable[Trial], tokenizer: Tokenizer) -> Score:
    @lru_cache(_REMEMBERED_PREFIXES)
    def lines_for(prefix: str, previous: str | None) -> list[str]:
        return [as_typed(line, tokenizer) for line in suggester(prefix, previous)]

    total = Score()
    for text, previous in trials:
        lists = {end: lines_for(text[:end], previous) for end in range(1, len(text))}
        total.prefixes += len(lists)
        total.answered += sum(map(bool, lists.values()))
        total.reciprocal_ranks += sum(
            1 / (lines.index(text) + 1) for lines in lists.values() if text in lines
        )
        total.characters += len(text)
        total.keys += _keys_needed(text, lists, tokenizer)
    return total


def _keys_needed(text: str, lists: dict[int, list[str]], tokenizer: Tokenizer) -> int:
    """Each key types a character, or takes the longest line that is the search's first words."""
    words = tokenizer.words(text)
    beginnings = {tokenizer.display(" ".join(words[: n + 1])) for n in range(len(words))}
    keys = typed = 0
    while typed < len(text):
        usable = beginnings.intersection(lists.get(typed, [])[:_SEEN_BY_TYPIST])
        typed = max([typed + 1, *map(len, usable)])
        keys += 1
    return keys


def by_popularity(lookup: SegmentLookup, prefix: str, _: str | None) -> list[str]:
    """The commonest whole searches that start with the prefix, under the same floor and rules."""
    start = QUERY + lookup.tokenizer.typed(prefix).query_prefix
    ranked = lookup.index.top(start, len(lookup.shape.windows_s) - 1, DEEPEST)
    shown = (gram[1:] for gram, _ in ranked if not lookup.screen.hidden(gram[1:]))
    return list(islice(shown, _RANKED))


def by_model(lookup: SegmentLookup, model: str, prefix: str, previous: str | None) -> list[str]:
    return [found.text for found in lookup.suggest(prefix, _RANKED, model=model, previous=previous)]


def evaluation(
    lookup: SegmentLookup,
    learnt: int,
    trials: list[Trial],
    models: Sequence[str] = MODELS,
    track: Callable[[list[Trial], str], Iterable[Trial]] = lambda trials, name: trials,
) -> Report:
    """`track` wraps each pass over the trials, for a progress bar."""
    rows = [
        [name, *score(suggester, track(its_trials, name), lookup.tokenizer).figures()]
        for name, suggester, its_trials in _contestants(lookup, trials, models)
    ]
    with_previous = sum(trial.previous is not None for trial in trials)
    notes = [f"The default model is {DEFAULT_MODEL}."]
    if not with_previous:
        notes.append("No tested search follows another by its user, so `previous` isn't measured.")
    return Report(
        title="Suggestions for the last fifth of the log, learnt from the rest",
        columns=COLUMNS,
        rows=rows_of(COLUMNS, rows),
        summary={
            "learnt": learnt,
            "tested": len(trials),
            "prefixes": sum(len(trial.text) - 1 for trial in trials),
            "with_previous": with_previous,
            "min_users": lookup.floor,
        },
        notes=notes,
        chart="mrr",
    )


def _contestants(
    lookup: SegmentLookup, trials: list[Trial], models: Sequence[str]
) -> Iterator[tuple[str, Suggester, list[Trial]]]:
    alone = [Trial(trial.text) for trial in trials]
    yield POPULARITY, partial(by_popularity, lookup), alone
    for model in models:
        yield model, partial(by_model, lookup, model), alone
    if alone != trials and DEFAULT_MODEL in models:
        yield WITH_PREVIOUS, partial(by_model, lookup, DEFAULT_MODEL), trials
