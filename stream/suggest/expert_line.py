"""A half-typed expert line, and the ways to go on: with a field, an operator or a term."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from stream.core.gram import Gram
from stream.index.grams import Ranked
from stream.suggest.expert_forms import (
    PLAIN_WORDS,
    continued,
    finished_term,
    opens_heading,
    with_star,
)
from stream.text import expert_kinds as kinds
from stream.text.expert_lexer import style_of
from stream.text.expert_parser import HEADING, ExpertSearch, Term, field_name
from stream.text.folding import normalize, place_before_cleaning
from stream.text.lexicon import stop_words
from stream.text.tokenizer import Tokenizer
from stream.text.words import is_unspaced

if TYPE_CHECKING:
    from stream.suggest.segment import SegmentLookup

# Put after the typed text, it makes the parser show what a word there would belong to.
_CURSOR = "zzzz"
_HALF_FIELD = re.compile(r"(?:\.[a-z,]{0,30}|\[[a-z/: ]{0,40})$")
_HALF_OPERATOR = re.compile(r"(?<=[ )])(?:[a-z]{1,4}\d?)?$")
_HALF_BOOLEAN = re.compile(r"(?<= )(?:a|an|and|o|or|n|no|not)$")
_INFIX = re.compile(r"and|or|not|(?:adj|near|next).*")
_CAPITAL_OPERATOR = re.compile(r"\b(?:AND|OR|NOT)\b")
_SET_LIST = re.compile(r"\b(?:and|or) ?/ ?[\d,\- ]*$")
_TERMS_OF_CONTEXT = 3


class Option(NamedTuple):
    weight: int
    line: str
    # What it adds, folded: offered once, and never if it is hidden.
    addition: str
    gram: Gram
    is_term: bool = False
    is_guess: bool = False


# Heaviest first. All options of one tier rank above all of the next.
Tier = Iterable[Option]


class Line:
    def __init__(
        self, lookup: SegmentLookup, text: str, previous: str, view: int, depth: int
    ) -> None:
        self._lookup = lookup
        self._text = text
        self.view, self._depth = view, depth
        # Inside an open quote, `and` or a dot is part of the phrase.
        self._quoted = normalize(text.rpartition("\n")[2]).count('"') % 2 == 1
        cursor = _CURSOR + '"' * self._quoted
        search = self._parse(text + cursor)
        self._cleaned = search.cleaned.removesuffix(cursor)
        self._style = style_of(search.normalized.removesuffix(cursor))
        # The term at the cursor, and the text before it.
        at_cursor = search.current is not None and search.current.text.endswith(_CURSOR)
        self._term = search.current if at_cursor else None
        self.head = self._before(self._term.start) if self._term else text
        # The words of each finished term.
        self.earlier = [term.text for term in search.terms if term is not search.current]
        self.recent = self.earlier[-_TERMS_OF_CONTEXT:]
        self._previous = (
            [t.text for t in self._parse(previous).terms[-_TERMS_OF_CONTEXT:]] if previous else []
        )

    def is_idle(self, option: Option) -> bool:
        """Whether it only guesses at what is typed already, or at a stop word."""
        is_stop_word = option.addition in stop_words(self._lookup.tokenizer.language)
        return option.is_guess and (is_stop_word or option.line == self._text)

    def tiers(self) -> list[Tier]:
        if _SET_LIST.search(self._cleaned):
            return []
        if self._quoted:
            return [*self._term_tiers(self._term), self._last_words()] if self._term else []
        if fields := self._field_tiers():
            return fields
        if self._term is None or self._needs_operator(self._term):
            return self._operator_tiers()
        return [*self._term_tiers(self._term), *self._operator_tiers(), self._last_words()]

    def ends_in_plain_words(self) -> bool:
        """Whether the last term can be looked up like any search, and lose nothing by it."""
        typed = self._text[len(self.head) :]
        if not any(map(str.isalnum, self._text)):
            return not self.head
        if self._term is None or self._needs_operator(self._term):
            return False
        tokenizer = self._lookup.tokenizer
        words = tokenizer.words(typed)
        return (
            bool(words and PLAIN_WORDS.fullmatch(typed))
            and words == Tokenizer(tokenizer.language).words(typed)
            # The n-grams that would follow a finished word may reach into another term.
            and (not typed.endswith(" ") or self._lookup.seeded is not None)
        )

    def _needs_operator(self, term: Term) -> bool:
        """Only Lucene lets one term follow another without an operator."""
        opens = self.head.rstrip(" ")[-1:] in ("", "(", "\n")
        return not (opens or term.operator or self._style == "lucene")

    def _field_tiers(self) -> list[Tier]:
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
                line = self._text + suffix[len(half[0]) :]
                others.append(Option(weight, line, f".{name}", gram))
                with_term = f"{kinds.FIELD_TERM}{name}\t{before.terms[-1].text}"
                if weight := self._lookup.live.weight(with_term, self.view):
                    usual.append(Option(weight, line, f".{name}", with_term))
        # A field that is written in two ways keeps the commoner, which `others` has first.
        commonest = {option.addition: option for option in reversed(usual)}
        return [sorted(commonest.values(), reverse=True), others] if others else []

    def _with_usual_ending(self, gram: Gram) -> str:
        """`.tw.` for `.tw`, where most voters closed the suffix with a dot."""
        count, longest = self._lookup.live.count, len(self._lookup.config.windows_s) - 1
        return gram[1:] + "." * (2 * count(gram + ".", longest) > count(gram, longest))

    def _operator_tiers(self) -> list[Tier]:
        """After a term: operators with the terms that they joined to it, then operators alone."""
        half = _HALF_OPERATOR.search(self._cleaned)
        typed = half[0] if half else ""
        before = self._parse(self._before(half.start()) if half else self._text)
        finished = ["suffix", "close", "phrase"] + ["word", "set", "modifier"] * bool(half)
        # A term doesn't end on a comma or a stop word.
        last_word = before.cleaned.rstrip().rpartition(" ")[2]
        goes_on = last_word.endswith(",") or last_word in stop_words(
            self._lookup.tokenizer.language
        )
        if before.last_kind not in finished or goes_on:
            return []
        # PubMed and Lucene only know operators in capitals.
        capitals = self._style in ("pubmed", "lucene") or _CAPITAL_OPERATOR.search(self._text)
        head = self._text if typed or self._text[-1].isspace() else self._text + " "

        def options(context: str) -> Iterator[Option]:
            for gram, weight in self._top(context + typed):
                operator, _, term = gram[len(context) :].partition("\t")
                if _INFIX.fullmatch(operator):
                    rest = operator[len(typed) :]
                    upper = self._text[-1].isupper() if typed else capitals
                    form = term and finished_term(self._lookup, term, "", self._style)
                    line = f"{head}{rest.upper() if upper else rest} {form}".rstrip()
                    yield Option(weight, line, term or operator, gram, bool(term))

        joined = [options(f"{kinds.JOINED}{term.text}\t") for term in before.terms[-1:]]
        return [*joined, options(kinds.OPERATOR)]

    def _term_tiers(self, term: Term) -> list[Tier]:
        """Terms that were combined with those in the line, then the other terms."""
        typed = self._text[len(self.head) :]
        field = HEADING if opens_heading(typed) else term.field
        start = term.text.removesuffix(_CURSOR)
        if is_unspaced(start.rstrip()[-1:]):
            start = start.rstrip()
        if self._quoted:
            # A term's text leaves out the `and` of "signs and symptoms", which this may become.
            start = _HALF_BOOLEAN.sub("", start)

        def options(context: str, is_guess: bool) -> Iterator[Option]:
            for gram, weight in self._likely(context + start, is_guess):
                words = gram[len(context) :]
                if form := finished_term(self._lookup, words, typed, self._style):
                    yield Option(weight, self.head + form, words, gram, True, is_guess)

        known = [f"{kinds.JOINED}{other}\t{term.operator}\t" for other in reversed(self.recent)]
        # What stands near a term is no other name for it, which is what OR asks for.
        if start or term.operator != "or":
            known += [f"{kinds.COMBINED}{other}\t" for other in reversed(self.recent)]
        others = [f"{kinds.COMBINED}{other}\t" for other in reversed(self._previous)]
        others += [f"{kinds.FIELD_TERM}{field}\t"] * bool(field)
        others += [f"{kinds.OPERATOR_TERM}{term.operator}\t", kinds.TERM]
        if self.earlier and not start and self._lookup.guess_chance:
            others = []
        return [
            *(options(c, False) for c in known),
            *(options(c, bool(self.earlier)) for c in others),
        ]

    def _likely(self, prefix: str, is_guess: bool) -> Ranked:
        """A guess's chance is its share of the grams that start so, and of one that is unknown."""
        ranked = self._top(prefix)
        if not is_guess:
            return ranked
        total = self._lookup.live.mass(prefix, self.view) + self._lookup.floor
        return [pair for pair in ranked if pair[1] >= self._lookup.guess_chance * total]

    def _last_words(self) -> Iterator[Option]:
        """Counted words that finish the last one, for a term too rare to be known whole."""
        before, _, last = self._text[len(self.head) :].rpartition(" ")
        # The word may be a stem, which is no heading.
        if last.isalpha() and before.lower() != "exp" and not _INFIX.fullmatch(last.lower()):
            is_guess = bool(self.earlier or before)
            for gram, weight in self._likely("1" + " ".join(Tokenizer().words(last)), is_guess):
                if word := continued(last, self._lookup.written(gram)):
                    line = self._text.removesuffix(last) + with_star(self._lookup, word)
                    yield Option(weight, line, gram[1:], gram, not before, is_guess)

    def _top(self, prefix: str) -> Ranked:
        return self._lookup.live.top(prefix, self.view, self._depth)

    def _parse(self, text: str) -> ExpertSearch:
        return ExpertSearch(text, self._lookup.tokenizer.language)

    def _before(self, place: int) -> str:
        return self._text[: place_before_cleaning(self._text, place)]
