"""How well the suggestions would have served the later searches of a log."""

import random
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

import msgspec

from stream.core.errors import QuerygramError
from stream.core.gram import QUERY
from stream.core.search import Drop, Search
from stream.reports.report import Cell, Report, rows_of, share
from stream.suggest.options import DEFAULT_MODEL, MODELS
from stream.suggest.results import Suggestion
from stream.suggest.segment import SegmentLookup
from stream.suggest.work import DEEPEST
from stream.text.lexicon import twin_key
from stream.text.tokenizer import Tokenizer, TooDeepError

LEARNT_SHARE = 0.8
LONGEST_CHARS = 60
POPULARITY = "popularity"
WITH_PREVIOUS = f"{DEFAULT_MODEL} + previous"
COLUMNS = ["model", "mrr", "keystrokes_saved", "wrong_guesses", "dead_ends", "answered"]
# Lines are grouped by their estimated chance, from each of these on.
_CHANCES = (0.0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.7)
_RANKED = 10
_SEEN_BY_TYPIST = 5
_REMEMBERED_PREFIXES = 1 << 14


class Trial(NamedTuple):
    """A later search, as its words are typed: in lower case, without punctuation."""

    text: str
    # The same user's search before it.
    previous: str | None = None


# The lines that are offered for a prefix and a previous search.
Suggester = Callable[[str, str | None], Sequence[str | Suggestion]]


class Quality(msgspec.Struct):
    prefixes: int = 0
    reciprocal_ranks: float = 0.0
    answered: int = 0
    characters: int = 0
    keys: int = 0
    wrong_guesses: int = 0
    # Lines for a prefix that holds a space, if there is a catalogue to try them on.
    lines_after_space: int = 0
    dead_ends: int = 0
    # For each group of _CHANCES: its lines, the sum of their chances, and those that were taken.
    calibration: list[list[float]] = msgspec.field(
        default_factory=lambda: [[0, 0, 0] for _ in _CHANCES]
    )

    def figures(self) -> list[Cell]:
        return [
            share(self.reciprocal_ranks, self.prefixes),
            share(self.characters - self.keys, self.characters),
            share(self.wrong_guesses, self.prefixes),
            share(self.dead_ends, self.lines_after_space) if self.lines_after_space else None,
            share(self.answered, self.prefixes),
        ]


class PlainCatalogue:
    """Which searches find a row: as a search engine would that needs every word, in any number."""

    def __init__(self, texts: Iterable[str], tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._rows: defaultdict[str, set[int]] = defaultdict(set)
        for row, text in enumerate(texts):
            for word in self._words(text):
                self._rows[word].add(row)

    def __bool__(self) -> bool:
        return bool(self._rows)

    def finds(self, text: str) -> bool:
        rows = sorted((self._rows.get(word, set()) for word in self._words(text)), key=len)
        return bool(rows and set.intersection(*rows))

    def _words(self, text: str) -> set[str]:
        return {twin_key(word, self._tokenizer.language) for word in self._tokenizer.words(text)}


def split_log(
    rows: Iterable[Search | Drop],
    segment: str,
    tokenizer: Tokenizer,
    learnt_share: float = LEARNT_SHARE,
) -> tuple[list[Search], list[Trial]]:
    """The searches to learn, and the trials: by time if all have one, else in the file's order."""
    read = [row for row in rows if isinstance(row, Search)]
    searches = [search for search in read if search.segment == segment]
    if read and not searches:
        others = ", ".join(sorted({search.segment for search in read})[:5])
        raise QuerygramError(f"the segment {segment!r} is empty: try --segment with {others}")
    if all(search.time_ms is not None for search in searches):
        searches.sort(key=lambda search: search.time_ms or 0)
    cut = int(len(searches) * learnt_share)
    trials = []
    last_of: dict[str, str] = {}
    for place, search in enumerate(searches):
        if place >= cut and 1 < len(text := as_typed(search.query, tokenizer)) <= LONGEST_CHARS:
            trials.append(Trial(text, last_of.get(search.user or "")))
        if search.user:
            last_of[search.user] = search.query
    if (learnt_share and not cut) or not trials:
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


def score(
    suggester: Suggester,
    trials: Iterable[Trial],
    tokenizer: Tokenizer,
    catalogue: PlainCatalogue | None = None,
) -> Quality:
    @lru_cache(_REMEMBERED_PREFIXES)
    def offered(prefix: str, previous: str | None) -> dict[str, Suggestion | None]:
        return {
            as_typed(line if isinstance(line, str) else line.text, tokenizer): None
            if isinstance(line, str)
            else line
            for line in suggester(prefix, previous)
        }

    finds = lru_cache(_REMEMBERED_PREFIXES)(catalogue.finds) if catalogue else None
    total = Quality()
    for text, previous in trials:
        right = beginnings(text, tokenizer)
        lists = {end: offered(text[:end], previous) for end in range(1, len(text))}
        for end, lines in lists.items():
            total.prefixes += 1
            total.answered += bool(lines)
            total.reciprocal_ranks += 1 / (list(lines).index(text) + 1) if text in lines else 0
            _judge(total, lines, right)
            if finds and " " in text[:end]:
                total.lines_after_space += len(lines)
                total.dead_ends += sum(not finds(line) for line in lines)
        total.characters += len(text)
        total.keys += _keys_needed(text, lists, right)
    return total


def beginnings(text: str, tokenizer: Tokenizer) -> set[str]:
    """The lines that are right for a search: itself, and its first words."""
    words = tokenizer.words(text)
    return {tokenizer.display(" ".join(words[: n + 1])) for n in range(len(words))}


def _judge(total: Quality, lines: dict[str, Suggestion | None], right: set[str]) -> None:
    taken = max(right.intersection(lines), key=len, default=None)
    for line, suggestion in lines.items():
        if suggestion:
            total.wrong_guesses += suggestion.guess and line not in right
            group = total.calibration[bisect_right(_CHANCES, suggestion.score) - 1]
            group[:] = group[0] + 1, group[1] + suggestion.score, group[2] + (line == taken)


def _keys_needed(text: str, lists: Mapping[int, Iterable[str]], right: set[str]) -> int:
    """Each key types a character, or takes the longest line that is the search's first words."""
    keys = typed = 0
    while typed < len(text):
        usable = right.intersection(islice(lists.get(typed, ()), _SEEN_BY_TYPIST))
        typed = max([typed + 1, *map(len, usable)])
        keys += 1
    return keys


def by_popularity(lookup: SegmentLookup, prefix: str, _: str | None) -> list[str]:
    """The commonest whole searches that start with the prefix, under the same floor and rules."""
    start = QUERY + lookup.tokenizer.typed(prefix).query_prefix
    ranked = lookup.live.top(start, len(lookup.config.windows_s) - 1, DEEPEST)
    shown = (gram[1:] for gram, _ in ranked if not lookup.rule_filter.hidden(gram[1:]))
    return list(islice(shown, _RANKED))


def by_model(
    lookup: SegmentLookup, model: str, prefix: str, previous: str | None
) -> list[Suggestion]:
    return lookup.suggest(prefix, _RANKED, model=model, previous=previous)


def evaluation(
    lookup: SegmentLookup,
    learnt: int,
    trials: list[Trial],
    models: Sequence[str] = MODELS,
    track: Callable[[list[Trial], str], Iterable[Trial]] = lambda trials, name: trials,
    catalogue: PlainCatalogue | None = None,
) -> Report:
    """`track` wraps each pass over the trials, for a progress bar."""
    scores = {
        name: score(suggester, track(its_trials, name), lookup.tokenizer, catalogue)
        for name, suggester, its_trials in _contestants(lookup, trials, models)
    }
    rows = [[name, *own.figures()] for name, own in scores.items()]
    judged = DEFAULT_MODEL if DEFAULT_MODEL in scores else models[0]
    groups = [group for group in scores[judged].calibration if group[0]]
    lines = sum(group[0] for group in groups)
    with_previous = sum(trial.previous is not None for trial in trials)
    notes = [f"The default model is {DEFAULT_MODEL}."]
    if groups:
        pairs = ", ".join(f"{chance / n:.1%} and {taken / n:.1%}" for n, chance, taken in groups)
        notes.append(
            f"Its lines' estimated chances, and how often they were the one to take: {pairs}."
        )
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
            "calibration_error": share(sum(abs(group[1] - group[2]) for group in groups), lines),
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
