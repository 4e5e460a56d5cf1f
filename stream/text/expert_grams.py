"""The grams that describe how an expert search is built. Their number is linear in its length."""

from collections.abc import Iterator
from itertools import pairwise

from stream.core.gram import Gram
from stream.text import expert_kinds as kinds
from stream.text.expert_parser import ExpertSearch, Term, without_wildcards
from stream.text.folding import fold_written, written_form

# A term counts as combined with this many terms on either side.
_REACH = 3
_LONGEST_SEQUENCE = 3


def expert_grams(search: ExpertSearch) -> list[Gram]:
    grams = [*_strategy(search), *_terms(search), *_pairs(search.terms), *_stems(search)]
    return list(dict.fromkeys(grams))


def _strategy(search: ExpertSearch) -> Iterator[Gram]:
    yield from (kinds.FIELD + name for name in search.fields)
    yield from (kinds.OPERATOR + name for name in search.operators)
    for length in range(2, _LONGEST_SEQUENCE + 1):
        for start in range(len(search.steps) - length + 1):
            yield kinds.SEQUENCE + " ".join(search.steps[start : start + length])
    for suffix in search.suffixes:
        yield kinds.SUFFIX + suffix
        yield kinds.SUFFIX + suffix.rstrip(" .")


def _terms(search: ExpertSearch) -> Iterator[Gram]:
    for term in search.terms:
        yield kinds.TERM + term.text
        if term.field:
            yield f"{kinds.FIELD_TERM}{term.field}\t{term.text}"
        for operator in filter(None, (term.operator, term.next_operator)):
            yield f"{kinds.OPERATOR_TERM}{operator}\t{term.text}"
        form = search.form(term)
        if form.count('"') % 2:
            continue
        yield f"{kinds.TERM_FORM}{term.text}\t{form.lower()}"
        if form != form.lower():
            yield f"{kinds.CASED_FORM}{term.text}\t{form}"


def _stems(search: ExpertSearch) -> Iterator[Gram]:
    for start, end in search.spans():
        if search.cleaned[end : end + 1] in ("*", "$"):
            word = without_wildcards(search.cleaned[start:end])
            yield kinds.STEM + fold_written(written_form(word))


def _pairs(terms: list[Term]) -> Iterator[Gram]:
    for place, term in enumerate(terms):
        for other in terms[place + 1 : place + 1 + _REACH]:
            if other.text != term.text:
                yield f"{kinds.COMBINED}{term.text}\t{other.text}"
                yield f"{kinds.COMBINED}{other.text}\t{term.text}"
    for term, other in pairwise(terms):
        if other.operator and other.text != term.text:
            yield f"{kinds.JOINED}{term.text}\t{other.operator}\t{other.text}"
            yield f"{kinds.JOINED}{other.text}\t{other.operator}\t{term.text}"
