"""Suggestions for expert syntax: a field after a term, and a term after an operator."""

import re
from collections.abc import Iterator
from itertools import groupby, islice
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from stream.lookup.expert_forms import PLAIN_WORDS, finished_term
from stream.lookup.results import Suggestion
from stream.ranking.leaders import DEEPEST
from stream.text import expert_kinds as kinds
from stream.text.expert_parser import ExpertSearch, Term, field_name
from stream.text.folding import place_before_cleaning
from stream.text.words import close_up, is_unspaced

if TYPE_CHECKING:
    from stream.lookup.segment import SegmentLookup

# Put after the typed text, it makes the parser show what a word there would belong to.
_CURSOR = "zzzz"
_HALF_FIELD = re.compile(r"(?:\.[a-z,]{0,30}|\[[a-z/: ]{0,40})$")
_HALF_OPERATOR = re.compile(r"(?<=[ )])[a-z]{0,4}\d?$")
_TERMS_OF_CONTEXT = 3


class _Option(NamedTuple):
    line: str
    # What it adds, folded: offered once, and never if it is hidden.
    addition: str
    gram: str


# Options with their weights, heaviest first. All of one tier rank above all of the next.
_Tier = Iterator[tuple[int, _Option]]


def expert_suggestions(
    lookup: "SegmentLookup", text: str, limit: int, window: int | None
) -> list[Suggestion] | None:
    """None if the text is plain words that no counted term starts with."""
    line = _Line(lookup, text, window)
    if lookup.screen.hidden(close_up(" ".join(term.text for term in line.earlier))):
        return []
    found = list(islice(line.suggestions(), limit)) or line.as_plain_words(limit, window)
    return None if found is None else (line.pinned() + found)[:limit]


class _Line:
    """A half-typed line, and the ways to go on from it."""

    def __init__(self, lookup: "SegmentLookup", text: str, window: int | None) -> None:
        self._lookup = lookup
        self._text = text
        # The view after those of the windows blends them.
        self._view = len(lookup.shape.windows_s) if window is None else window
        search = self._parse(text + _CURSOR)
        self._cleaned = search.cleaned.removesuffix(_CURSOR)
        # The term at the cursor, and the finished ones before it.
        at_cursor = search.current is not None and search.current.text.endswith(_CURSOR)
        self._term: Term | None = search.current if at_cursor else None
        self.earlier = [term for term in search.terms if term is not self._term]
        self._head = self._before(self._term.start) if self._term else text

    def suggestions(self) -> Iterator[Suggestion]:
        tiers = self._field_tiers() or self._term_tiers()
        seen = {term.text for term in self.earlier}
        for place, tier in enumerate(tiers):
            for weight, equals in groupby(tier, key=lambda pair: pair[0]):
                score = (len(tiers) - place - 1 / (weight + 1)) / len(tiers)
                for _, option in sorted(equals):
                    if option.addition not in seen and self._may_show(option):
                        seen.add(option.addition)
                        count = self._lookup.live.count(option.gram, self._view)
                        yield Suggestion(option.line, count, score, "ngram")

    def pinned(self) -> list[Suggestion]:
        screen = self._lookup.screen
        texts = {
            text
            for folded, text in screen.pins
            if text.lower().startswith(self._text.lower()) and not screen.blocked(folded)
        }
        return [Suggestion(text, 0, 1.0, "pinned") for text in sorted(texts)]

    def _may_show(self, option: _Option) -> bool:
        before = [term.text for term in self.earlier[-_TERMS_OF_CONTEXT:]]
        added = self._lookup.tokenizer.words(option.line[len(self._head) :])
        hidden = self._lookup.screen.hidden
        return not hidden(option.addition) and not hidden(close_up(" ".join(before + added)))

    def _field_tiers(self) -> list[_Tier]:
        """The fields that this term was searched in, then the other fields."""
        half = _HALF_FIELD.search(self._cleaned)
        if half is None:
            return []
        before = self._parse(self._before(half.start()))
        if before.last_kind not in ("word", "phrase", "close") or not before.terms:
            return []
        usual, others = [], []
        for gram, weight in self._top(kinds.SUFFIX + half[0]):
            suffix = self._with_usual_ending(gram)
            if suffix != half[0]:
                name = field_name(suffix)
                option = _Option(self._text + suffix[len(half[0]) :], f".{name}", gram)
                others.append((weight, option))
                with_term = f"{kinds.FIELD_TERM}{name}\t{before.terms[-1].text}"
                if weight := self._lookup.live.weight(with_term, self._view):
                    usual.append((weight, option._replace(gram=with_term)))
        return [iter(sorted(usual, reverse=True)), iter(others)] if others else []

    def _term_tiers(self) -> list[_Tier]:
        """Terms that were combined with those in the line, then the other terms."""
        term = self._term
        operators = [] if term and term.operator else self._operator_tiers()
        if term is None or (operators and term.text == _CURSOR):
            return operators
        recent = [other.text for other in reversed(self.earlier[-_TERMS_OF_CONTEXT:])]
        contexts = [f"{kinds.JOINED}{other}\t{term.operator}\t" for other in recent[:1]]
        contexts += [f"{kinds.COMBINED}{other}\t" for other in recent]
        contexts += [f"{kinds.FIELD_TERM}{term.field}\t"] * bool(term.field)
        contexts += [f"{kinds.OPERATOR_TERM}{term.operator}\t", kinds.TERM]
        start = term.text.removesuffix(_CURSOR)
        if is_unspaced(start.rstrip()[-1:]):
            start = start.rstrip()
        terms = [self._terms(context, start) for context in contexts]
        return operators + terms if self._head.strip(" (") else terms + operators

    def as_plain_words(self, limit: int, window: int | None) -> list[Suggestion] | None:
        """Typos and seeds, for a last term that is only words."""
        typed = self._text[len(self._head) :]
        has_words = any(map(str.isalnum, typed))
        if not self._head and (PLAIN_WORDS.fullmatch(typed) or not has_words):
            return None
        if not has_words or not PLAIN_WORDS.fullmatch(typed):
            return []
        return [
            msgspec.structs.replace(found, text=self._head + found.text)
            for found in self._lookup.suggest(typed, limit, window=window)
            if found.source != "pinned"
            and self._may_show(_Option(self._head + found.text, addition="", gram=""))
        ]

    def _operator_tiers(self) -> list[_Tier]:
        """After a finished term: an operator, with a term that it joined to that one."""
        half = _HALF_OPERATOR.search(self._cleaned)
        typed = half[0] if half else ""
        before = self._parse(self._before(half.start()) if half else self._text)
        finished = ("suffix", "close", "phrase", "word") if half else ("suffix", "phrase")
        if before.last_kind not in finished or not before.terms:
            return []
        context = f"{kinds.JOINED}{before.terms[-1].text}\t"
        gap = "" if typed or self._text[-1].isspace() else " "
        # PubMed and Lucene only know operators in capitals.
        capitals = bool(re.search(r"\]|\w:\S|\b(?:AND|OR|NOT)\b", self._text))
        capitals = self._text[-1].isupper() if typed else capitals

        def options() -> _Tier:
            for gram, weight in self._top(context + typed):
                operator, _, term = gram[len(context) :].partition("\t")
                if operator[0].isalpha():
                    rest = operator[len(typed) :]
                    head = f"{self._text}{gap}{rest.upper() if capitals else rest} "
                    yield weight, _Option(head + finished_term(self._lookup, term, ""), term, gram)

        return [options()]

    def _terms(self, context: str, start: str) -> _Tier:
        for gram, weight in self._top(context + start):
            term = gram[len(context) :]
            if form := finished_term(self._lookup, term, self._text[len(self._head) :]):
                yield weight, _Option(self._head + form, term, gram)

    def _with_usual_ending(self, gram: str) -> str:
        """`.tw.` for `.tw`, where most voters closed the suffix with a dot."""
        count, longest = self._lookup.live.count, len(self._lookup.shape.windows_s) - 1
        return gram[1:] + "." * (2 * count(gram + ".", longest) > count(gram, longest))

    def _top(self, prefix: str) -> list[tuple[str, int]]:
        return self._lookup.index.top(prefix, self._view, DEEPEST)

    def _parse(self, text: str) -> ExpertSearch:
        return ExpertSearch(text, self._lookup.tokenizer.language)

    def _before(self, place: int) -> str:
        return self._text[: place_before_cleaning(self._text, place)]
