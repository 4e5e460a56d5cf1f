"""What a lookup adds to its lines when asked: reasons, categories and the typed parts."""

import unicodedata
from collections import Counter
from itertools import accumulate
from typing import TYPE_CHECKING

from rapidfuzz.distance import OSA, Prefix

from stream.core.count_config import format_window
from stream.core.gram import CATEGORY, QUERY
from stream.index.grams import Grams
from stream.index.rows import scope_of
from stream.suggest.bindings import Workspace
from stream.suggest.options import Options
from stream.suggest.results import Suggestion
from stream.suggest.work import ELSEWHERE, ENTITIES, REAL, SEARCHES, WORDS
from stream.text.folding import fold
from stream.text.markup import without_markup
from stream.text.words import close_up, is_unspaced

if TYPE_CHECKING:
    from stream.suggest.segment import SegmentLookup

_MOST_CATEGORIES = 3
_MOST_HIGHLIGHTED_CHARS = 400


def explain(
    found: list[Suggestion],
    lookup: SegmentLookup,
    space: Workspace,
    previous: str,
    options: Options,
) -> None:
    """Call it right after the compiled lookup that listed these."""
    related = set(lookup.tokenizer.words(previous[:_MOST_HIGHLIGHTED_CHARS]))
    for suggestion, line in zip(found, space.work["listed"], strict=False):
        grams = (
            lookup.live
            if not (line["source"] and lookup.seeded)
            else Grams(lookup.seeded.table, scope_of())
        )
        gram = grams.table.key(line["row"]).partition(grams.scope[-1])[2]
        count = int(grams.table.weights[grams.longest, line["row"]])
        text, is_real = gram[1:].partition("\t")[0], line["standing"] >= REAL
        people = counted_people(suggestion.count if is_real else count)
        if line["kind"] == WORDS:
            parts = [f"The catalogue has “{text}” in a row with the typed words."]
        elif grams is not lookup.live:
            parts = [f"“{lookup.tokenizer.display(text)}” is in a seed; live searches overtake it."]
        elif line["kind"] == SEARCHES:
            parts = [f"{people} searched for exactly this."]
        else:
            how = "searched for the entity" if line["kind"] == ENTITIES else "had searches with"
            parts = [f"{people} {how} “{lookup.written(gram).partition(chr(9))[0]}”."]
        if grams is lookup.live and options.window is None:
            parts += _recent(lookup, line["row"])
        if suggestion.guess:
            parts.append("It is a guess: these words aren't known to go together.")
        elif not is_real and line["kind"] != WORDS:
            parts.append("It is put together from words that are known to follow each other.")
        if line["standing"] == ELSEWHERE:
            parts.append("It holds the typed words elsewhere, so it follows lines that start so.")
        if line["corrected"]:
            parts.append("The typed text is read as a typo.")
        if not related.isdisjoint(text.split(" ")):
            parts.append("It shares a word with the previous search.")
        suggestion.why = " ".join(parts)


def counted_people(count: int) -> str:
    return f"{count:,} {'person' if count == 1 else 'people'}"


def _recent(lookup: SegmentLookup, row: int) -> list[str]:
    for window, seconds in enumerate(lookup.config.windows_s[:-1]):
        if count := int(lookup.live.weights(row, row + 1, window)[0]):
            return [f"{count:,} did so in the last {format_window(seconds)}, which counts extra."]
    return []


def categorise(found: list[Suggestion], lookup: SegmentLookup) -> None:
    for suggestion in found:
        suggestion.categories = categories_of(suggestion.text, lookup)[:_MOST_CATEGORIES]


def categories_of(line: str, lookup: SegmentLookup) -> list[str]:
    """Commonest first: where people searched for it, and then where the seeds have it."""
    tables = [lookup.live, *([Grams(lookup.seeded.table, scope_of())] if lookup.seeded else [])]
    tables = [grams for grams in tables if grams.has_categories]
    words = lookup.tokenizer.words(line[:_MOST_HIGHLIGHTED_CHARS]) if tables else []
    text, names = " ".join(words), []
    for grams in tables:
        counts: Counter[str] = Counter()
        for gram in (QUERY + close_up(text), f"{len(words)}{text}"):
            counts |= Counter(grams.counts_of(f"{CATEGORY}{gram}\t"))
        names += sorted(counts, key=lambda name: (-counts[name], name))
    shown = (name for name in dict.fromkeys(names))
    return [
        name
        for name in shown
        if not lookup.rule_filter.hidden(" ".join(lookup.tokenizer.words(name)))
    ]


def highlight(found: list[Suggestion], text: str, language: str) -> None:
    typed = _parts(without_markup(text)[-_MOST_HIGHLIGHTED_CHARS:], language)
    for suggestion in found:
        start = Prefix.similarity(text, suggestion.text)
        if start == len(text):
            suggestion.matches = [(0, size)] if (size := len(text.rstrip())) else []
        else:
            front = max(0, start - _MOST_HIGHLIGHTED_CHARS)
            own = _matches([part for _, part in typed], suggestion.text[front:], language)
            suggestion.matches = [
                (0 if front and not n else a + front, b + front) for n, (a, b) in enumerate(own)
            ]


def _parts(text: str, language: str) -> list[tuple[list[int], str]]:
    """Each run of letters, folded, with the place in the text of each of its folded letters."""
    parts: list[tuple[list[int], str]] = []
    places: list[int] = []
    run = ""
    for place, character in enumerate(text + " "):
        folded = fold(character, language)
        if folded.isalnum() or (run and unicodedata.category(character)[0] == "M"):
            places, run = places + [place] * len(folded), run + folded
        elif folded and run:
            parts.append((places, run))
            places, run = [], ""
    return parts


def _matches(typed: list[str], line: str, language: str) -> list[tuple[int, int]]:
    """Each typed part marks the start of the line's part that is nearest to it."""
    parts = _parts(line, language)
    # A typed part may be several of the line's: `att` for `at&t`, `goutdiet` for `gout diet`.
    places, letters = [p for own, _ in parts for p in own], "".join(run for _, run in parts)
    starts = list(accumulate((len(run) for _, run in parts[:-1]), initial=0))
    marked: set[int] = set()
    for part in typed:
        reach = 0 if len(part) < 3 else 1 if len(part) < 7 else 2
        options = [
            (OSA.distance(part, letters[at : at + size]), abs(size - len(part)), at, size)
            for at in starts
            if at not in marked
            for size in range(max(1, len(part) - reach), len(part) + reach + 1)
            if at + size <= len(letters)
        ]
        inside = letters.find(part) if is_unspaced(part[0]) else -1
        edits, _, at, size = (
            (0, 0, inside, len(part)) if inside >= 0 else min(options, default=(9, 0, 0, 0))
        )
        if edits <= reach:
            marked.update(range(at, at + size))
    spans: list[tuple[int, int]] = []
    for at in sorted(marked):
        joins = spans and at - 1 in marked
        spans.append((spans.pop()[0] if joins else places[at], places[at] + 1))
    return spans
