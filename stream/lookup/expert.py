"""Suggestions for expert syntax: the options for a line, ranked and screened."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import TYPE_CHECKING

import msgspec

from stream.lookup.expert_line import Line
from stream.lookup.results import Suggestion
from stream.text.words import close_up

if TYPE_CHECKING:
    from stream.lookup.segment import SegmentLookup


def expert_suggestions(
    lookup: "SegmentLookup", text: str, limit: int, window: int | None
) -> list[Suggestion] | None:
    """None if the text is plain words that only a correction or a seed can complete."""
    # The view after those of the windows blends them.
    line = Line(lookup, text, len(lookup.shape.windows_s) if window is None else window)
    if lookup.screen.hidden(close_up(" ".join(line.earlier))):
        return []
    found = list(islice(_ranked(lookup, line), limit))
    if not found and line.ends_in_plain_words():
        if not line.head:
            return None
        found = [
            msgspec.structs.replace(plain, text=line.head + plain.text)
            for plain in lookup.suggest(text[len(line.head) :], limit, window=window)
            if plain.source != "pinned" and _may_show(lookup, line, line.head + plain.text)
        ]
    return (_pinned(lookup, text) + found)[:limit]


def _ranked(lookup: "SegmentLookup", line: Line) -> Iterator[Suggestion]:
    tiers = line.tiers()
    seen, hidden = set(line.earlier), lookup.screen.hidden
    for place, tier in enumerate(tiers):
        for weight, equals in groupby(tier, key=lambda option: option.weight):
            score = (len(tiers) - place - 1 / (weight + 1)) / len(tiers)
            for option in sorted(equals):
                if option.addition in seen or option.line in seen:
                    continue
                if not hidden(option.addition) and _may_show(lookup, line, option.line):
                    seen.update((option.addition, option.line))
                    count = lookup.index.count(option.gram, line.view)
                    yield Suggestion(option.line, count, score, "ngram")


def _may_show(lookup: "SegmentLookup", line: Line, text: str) -> bool:
    words = line.recent + lookup.tokenizer.words(text[len(line.head) :])
    return not lookup.screen.hidden(close_up(" ".join(words)))


def _pinned(lookup: "SegmentLookup", typed: str) -> list[Suggestion]:
    texts = {
        text
        for folded, text in lookup.screen.pins
        if text.lower().startswith(typed.lower()) and not lookup.screen.blocked(folded)
    }
    return [Suggestion(text, 0, 1.0, "pinned") for text in sorted(texts)]
