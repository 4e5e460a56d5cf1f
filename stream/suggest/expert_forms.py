"""A term as searchers write it, with its truncation, quotes and field."""

import re
from typing import TYPE_CHECKING

from stream.text import expert_kinds as kinds
from stream.text.expert_lexer import style_of
from stream.text.folding import fold

if TYPE_CHECKING:
    from stream.suggest.segment import SegmentLookup

PLAIN_WORDS = re.compile(r"[\w' -]*")
_FORMS_TRIED = 10
# What can stand before a term's first word: exp, a Lucene field, a star, a quote.
_OPENING = re.compile(r'(?i)(?P<exp>exp +)?(?:[\w.]+[:=])?(?P<star>\*)?(?P<quote>["“”])?')
_TRUNCATED = re.compile(r'\w[*$]\d{0,2}"? ?(?:$|[.\[])')


def finished_term(lookup: SegmentLookup, term: str, typed: str, style: str) -> str:
    """The commonest form of a term that suits the line's style and what was typed of the term.

    Empty if there is none.
    """
    known = _forms(lookup, term)
    forms = [form for form in known if not style or style_of(form) in ("", style)]
    opening = _OPENING.match(typed)
    assert opening is not None
    if forms and not opening[0] and PLAIN_WORDS.fullmatch(typed):
        # Bare letters grow into the commonest form, even one that starts with exp or a quote.
        return continued(typed, forms[0]) or forms[0]
    # A stem such as `tomogra` finds nothing without its mark. Every style knows the star.
    is_stem = all(map(_TRUNCATED.search, known)) if known else _is_stem(lookup, term)
    is_heading = opens_heading(typed)
    if not (is_stem and is_heading):
        closing = "*" * is_stem + '"' * bool(opening["quote"]) + "/" * is_heading
        forms.append(opening[0] + lookup.tokenizer.display(term) + closing)
    return next(filter(None, (continued(typed, form) for form in forms)), "")


def with_star(lookup: SegmentLookup, words: str) -> str:
    """Bare words, with a star if the last is a stem."""
    return words + "*" * (words[-1:].isalpha() and _is_stem(lookup, fold(words)))


def _is_stem(lookup: SegmentLookup, words: str) -> bool:
    """Whether most who used the last word truncated it."""
    word, live = words.rpartition(" ")[2], lookup.live
    forms = live.counts_of(f"{kinds.TERM_FORM}{word}\t")
    truncated = live.count(kinds.STEM + word, live.longest)
    return 2 * truncated > live.count("1" + word, live.longest) or (
        bool(forms) and all(map(_TRUNCATED.search, forms))
    )


def opens_heading(typed: str) -> bool:
    """Whether a term begins as only a subject heading does: with `exp` or a star."""
    opening = _OPENING.match(typed)
    return opening is not None and bool(opening["exp"] or opening["star"])


def _forms(lookup: SegmentLookup, term: str) -> list[str]:
    """Commonest first, each in capitals where most of its voters agree on them."""
    longest = len(lookup.config.windows_s) - 1
    key = f"{term}\t"
    cased = lookup.live.top(kinds.CASED_FORM + key, longest, _FORMS_TRIED)
    forms = []
    for gram, voters in lookup.live.top(kinds.TERM_FORM + key, longest, _FORMS_TRIED):
        agreed = (other for other, n in cased if other[1:].lower() == gram[1:] and 2 * n > voters)
        forms.append(next(agreed, gram).partition("\t")[2])
    return forms


def continued(typed: str, form: str) -> str:
    """The form with its beginning as typed; empty if it begins otherwise."""
    start = fold(typed)
    if not fold(form).startswith(start):
        return ""
    # The two differ in length only by accents, and inside a half-typed Korean syllable.
    return typed + form[len(typed) :] if fold(form[: len(typed)]) == start else form
