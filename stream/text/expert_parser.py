"""An expert search as its terms, with their fields and the operators between them."""

import dataclasses
import re

from stream.core.errors import QuerygramError
from stream.text.expert_lexer import tokens
from stream.text.folding import clean, fold_written, normalize, written_form
from stream.text.words import close_up, word_spans

MAX_DEPTH = 100
HEADING = "/"

_INNER_WILDCARD = re.compile(r"(?<=[^\W\d_])[*?#$]{1,3}(?=[^\W\d_])")
_LIMITED_TRUNCATION = re.compile(r"[$*]\d{1,2}\b")
_SET_NAME = re.compile(r"\d{1,3}[a-z]|s\d{1,3}")
# Longer text in square brackets, or text with other signs, is a comment.
_TAG = re.compile(r"\[ ?[a-z][a-z/ -]{0,40}(?::[a-z~\d ]{1,8})?\]")
# Databases ignore these inside a phrase too.
_BOOLEANS = frozenset({"and", "or", "not"})
_OPERATOR_NAMES = {"&&": "and", "||": "or", "!": "not", "-": "not", "from": "keep"}


class TooDeepError(QuerygramError):
    """An expert search nests more brackets than the limit."""


@dataclasses.dataclass(slots=True)
class Term:
    # Its extent in the normalized text, with `exp`, quotes, truncation and its own field.
    start: int
    end: int
    # The operators before and after it, if any.
    operator: str = ""
    next_operator: str = ""
    # Its own field, or that of the brackets around it.
    field: str = ""
    # Where its words are. A set's number, a range or a date has none.
    spans: list[tuple[int, int]] = dataclasses.field(default_factory=list)
    # Its folded words.
    text: str = ""


def without_wildcards(word: str) -> str:
    return _INNER_WILDCARD.sub("", word)


def field_name(suffix: str) -> str:
    """`ti,ab` for `.ti, ab.`, `tiab` for `[tiab]`, and `/` for any subject heading."""
    if suffix.startswith("."):
        return ",".join(re.findall("[a-z]+", suffix))
    return HEADING if suffix.startswith(HEADING) else suffix.strip("[ ]")


class ExpertSearch:
    def __init__(self, text: str, language: str = "en") -> None:
        self.normalized = "\n".join(map(normalize, text.split("\n")))
        # As long as the normalized text, so that spans fit both.
        self.cleaned = clean(text, language)
        self.terms: list[Term] = []
        self.operators: list[str] = []
        self.fields: list[str] = []
        # Operators and fields, in the order written.
        self.steps: list[str] = []
        # Field suffixes as written, in lower case.
        self.suffixes: list[str] = []
        # The kind of the last token, and the operator that still waits for its term.
        self.last_kind = ""
        self.operator = ""
        # The term that the next token may belong to.
        self.current: Term | None = None

        self._without_field: list[Term] = []
        # For each open bracket, where its terms start in `_without_field`, and its Lucene field.
        self._open: list[tuple[int, str]] = []
        self._closed_from = 0
        for token in tokens(self.normalized):
            self.last_kind = self._read(token.lastgroup or "", token)
        self._name_terms()

    def _read(self, kind: str, token: re.Match[str]) -> str:
        text = token[0].lower()
        follows_operand = self.last_kind in ("word", "phrase", "suffix", "close", "modifier")
        if kind == "proximity":
            kind = "operator" if follows_operand else "word"
        match kind:
            case "word" | "isotope" | "phrase" | "prefix" | "open_quote" | "prefix_field":
                self._read_term_part(kind, token)
            case "suffix":
                self._read_suffix(text, token.end())
            case "bracket" if _TAG.fullmatch(text):
                if self.last_kind in ("word", "phrase", "close") and not self._comments(token):
                    self._read_suffix(text, token.end())
                    return "suffix"
            case "modifier" if self.current:
                self.current.end = token.end()
            case "operator" | "set_list" | "command":
                name = (token["joiner"] or token["name"] or text).lower()
                self.operator = _OPERATOR_NAMES.get(name, name)
                self.operators.append(self.operator)
                self.steps.append(self.operator)
                if self.terms:
                    self.terms[-1].next_operator = self.terms[-1].next_operator or self.operator
                self.current = None
            case "open":
                self._open_group()
            case "close":
                self._closed_from = self._open.pop()[0] if self._open else 0
                self.current = None
            case _:
                self.current, self.operator = None, ""
        return kind

    def _comments(self, bracket: re.Match[str]) -> bool:
        """Whether the bracket remarks on a set, as in `8 or 18 [triage tools]`."""
        term = self.current
        spaced = self.normalized[bracket.start() - 1] == " "
        return spaced and term is not None and self.cleaned[term.start : term.end].isdigit()

    def _read_term_part(self, kind: str, token: re.Match[str]) -> None:
        goes_on = self.last_kind in ("prefix", "prefix_field", "open_quote", "isotope") or (
            self.last_kind == "word"
            and kind in ("word", "isotope")
            and not (self.current and self.current.field and not self._group_field())
        )
        if self.current is None or not goes_on:
            self.current = Term(*token.span(), operator=self.operator, field=self._group_field())
            self.operator = ""
            self.terms.append(self.current)
            self._without_field.append(self.current)
        self.current.end = token.end()
        if kind == "prefix_field":
            self.current.field = token[0][:-1].lower()
            self._note_field(self.current.field)
        elif kind in ("word", "isotope", "phrase"):
            self.current.spans += self._word_spans(*token.span())

    def _word_spans(self, start: int, end: int) -> list[tuple[int, int]]:
        text = _INNER_WILDCARD.sub(lambda marks: "x" * len(marks[0]), self.cleaned[start:end])
        text = _LIMITED_TRUNCATION.sub(lambda mark: " " * len(mark[0]), text)
        return [(start + a, start + b) for a, b in word_spans(text) if text[a:b] not in _BOOLEANS]

    def _read_suffix(self, written: str, end: int) -> None:
        name = field_name(written)
        if self.last_kind == "close":
            for term in self._without_field[self._closed_from :]:
                term.field = term.field or name
            del self._without_field[self._closed_from :]
        elif self.current is not None and self.last_kind != "suffix":
            self.current.field, self.current.end = name, end
        else:
            return
        self._note_field(name)
        self.suffixes.append(written)

    def _note_field(self, name: str) -> None:
        self.fields.append(name)
        self.steps.append(name)

    def _group_field(self) -> str:
        return self._open[-1][1] if self._open else ""

    def _open_group(self) -> None:
        if len(self._open) == MAX_DEPTH:
            raise TooDeepError(f"the search nests brackets more than {MAX_DEPTH} deep")
        name = self._group_field()
        if self.current is not None and self.last_kind == "prefix_field":
            name, self.operator = self.current.field, self.current.operator
        self._open.append((len(self._without_field), name))
        self.current = None

    def _name_terms(self) -> None:
        for term in self.terms:
            words = [without_wildcards(self.cleaned[a:b]) for a, b in term.spans]
            term.text = close_up(fold_written(written_form(" ".join(words))))
        named = [term for term in self.terms if any(map(str.isalpha, term.text))]
        # `1a and 2b` names sets, but in `3d and printing` 3d is a word.
        only_sets = all(not term.field and _SET_NAME.fullmatch(term.text) for term in named)
        self.terms = [] if only_sets else named

    def spans(self) -> list[tuple[int, int]]:
        """Where each word of each term starts and ends in the cleaned text."""
        return [span for term in self.terms for span in term.spans]

    def form(self, term: Term) -> str:
        """How a term was written."""
        return written_form(" ".join(self.normalized[term.start : term.end].split()))
