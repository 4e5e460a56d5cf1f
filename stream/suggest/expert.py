"""Suggestions for expert syntax: the options for a line, ranked and filtered."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby, islice
from typing import TYPE_CHECKING

import msgspec

from stream.core.errors import QuerygramError
from stream.core.gram import QUERY
from stream.suggest.details import counted_people
from stream.suggest.expert_forms import with_star
from stream.suggest.expert_line import Line, Option
from stream.suggest.options import KNESER_NEY, MLE, Options, checked_model
from stream.suggest.results import Suggestion
from stream.text.expert_parser import MAX_DEPTH, ExpertSearch
from stream.text.tokenizer import Tokenizer
from stream.text.words import close_up

if TYPE_CHECKING:
    from stream.suggest.segment import SegmentLookup

# Of a longer strategy only the end is parsed.
_PARSED_CHARS = 300
# Read from each list beyond the limit, for those that the rules or the line's style leave out.
_SPARE_OPTIONS = 12
_NEXT_TERM = re.compile(r"\n|\s(?:and|or|not)\s", re.IGNORECASE)


def expert_suggestions(
    lookup: SegmentLookup, text: str, previous: str, options: Options
) -> list[Suggestion]:
    refused = {
        "model=kneser-ney": checked_model(options.model) == KNESER_NEY,
        "type": options.entity_type is not None,
        "category": options.category is not None,
    }
    for name in (name for name, is_given in refused.items() if is_given):
        raise QuerygramError(f"{name} doesn't apply to a segment with expert syntax: leave it out")
    front, back = _split(text)
    plain = Tokenizer(lookup.tokenizer.language)
    if front and lookup.rule_filter.hidden(close_up(" ".join(plain.words(front)))):
        return []
    found = _suggestions(lookup, back, previous[-_PARSED_CHARS:], options)
    if front:
        return [msgspec.structs.replace(s, text=front + s.text, count=0) for s in found]
    pinned = _pinned(lookup, text)
    return (pinned + [s for s in found if s.source != "pinned"])[: options.limit]


def _split(text: str) -> tuple[str, str]:
    """All but the end of a long text, and its end, from the start of a term if there is one."""
    if len(text) <= _PARSED_CHARS:
        return "", text
    depths = accumulate(1 if bracket == "(" else -1 for bracket in re.findall("[()]", text))
    if max(depths, default=0) > MAX_DEPTH:
        ExpertSearch("(" * (MAX_DEPTH + 1))
    cut = len(text) - _PARSED_CHARS
    starts = [match.end() for match in _NEXT_TERM.finditer(text, cut)]
    outside_quotes = (
        at for at in starts if not text.count('"', text.rfind("\n", 0, at) + 1, at) % 2
    )
    cut = next(outside_quotes, text.find(" ", cut) + 1 or cut)
    return text[:cut], text[cut:]


def _suggestions(
    lookup: SegmentLookup, text: str, previous: str, options: Options
) -> list[Suggestion]:
    view = lookup.live.longest + 1 if options.window is None else options.window
    line = Line(lookup, text, previous, view, options.limit + _SPARE_OPTIONS)
    if lookup.rule_filter.hidden(close_up(" ".join(line.earlier))):
        return []
    found = list(islice(_ranked(lookup, line, options), options.limit))
    if found or not line.ends_in_plain_words():
        return found
    # Only a correction or a seed can complete these words.
    for plain in lookup.plain_suggestions(text[len(line.head) :], previous, options):
        whole = line.head + with_star(lookup, plain.text)
        # Counted n-grams run on from one term into the next, so only a seed may add words.
        adds_words = plain.text.count(" ") > text[len(line.head) :].count(" ")
        if (plain.source == "seed" or not adds_words) and _may_show(lookup, line, whole):
            count = 0 if line.earlier else plain.count
            found.append(msgspec.structs.replace(plain, text=whole, count=count))
    return found


def _ranked(lookup: SegmentLookup, line: Line, options: Options) -> Iterator[Suggestion]:
    tiers = line.tiers()
    seen, hidden = set(line.earlier), lookup.rule_filter.hidden
    for place, tier in enumerate(tiers):
        for weight, equals in groupby(tier, key=lambda option: option.weight):
            score = (len(tiers) - place - 1 / (weight + 1)) / len(tiers)
            for option in sorted(equals):
                if option.addition in seen or option.line in seen or line.is_idle(option):
                    continue
                if not hidden(option.addition) and _may_show(lookup, line, option.line):
                    seen.update((option.addition, option.line))
                    why = _reason(lookup, option, line) if options.explain else None
                    count = _voters(lookup, option, line)
                    yield Suggestion(
                        option.line, count, score, "ngram", guess=option.is_guess, why=why
                    )
        if options.model == MLE and len(seen) > len(set(line.earlier)):
            return


def _voters(lookup: SegmentLookup, option: Option, line: Line) -> int:
    """Those of a lone term; or those who searched for all the line's terms, in this order."""
    if option.is_term and not line.earlier:
        return lookup.live.count(option.gram, line.view)
    search = QUERY + close_up(" ".join([*line.earlier, option.addition]))
    return lookup.live.count(search, line.view) if option.is_term else 0


def _reason(lookup: SegmentLookup, option: Option, line: Line) -> str:
    people = counted_people(lookup.live.count(option.gram, line.view))
    parts = " with ".join(f"“{part}”" for part in option.gram[1:].split("\t"))
    return (
        f"{people} used {parts}." + " It is a guess: not with this line's terms." * option.is_guess
    )


def _may_show(lookup: SegmentLookup, line: Line, text: str) -> bool:
    words = line.recent + lookup.tokenizer.words(text[len(line.head) :])
    return not lookup.rule_filter.hidden(close_up(" ".join(words)))


def _pinned(lookup: SegmentLookup, typed: str) -> list[Suggestion]:
    texts = {
        text
        for folded, text in lookup.rule_filter.pins
        if text.lower().startswith(typed.lower()) and not lookup.rule_filter.blocked(folded)
    }
    return [Suggestion(text, 0, 1.0, "pinned") for text in sorted(texts)]
