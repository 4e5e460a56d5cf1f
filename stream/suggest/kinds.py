"""The kinds of gram as `/top` and the reports name them."""

from stream.core.errors import QuerygramError
from stream.core.gram import ENTITY, QUERY, ZERO_HITS
from stream.text.expert_kinds import EXPERT_KINDS
from stream.text.tokenizer import Tokenizer

_LETTERS = {"query": QUERY, "zero-hits": ZERO_HITS, "entity": ENTITY}


def letter_of(kind: str, order: int, tokenizer: Tokenizer) -> str:
    """What the grams of a kind start with, in a segment that counts them."""
    letters = {str(n): str(n) for n in range(1, order + 1)} | _LETTERS
    if tokenizer.syntax == "expert":
        letters |= EXPERT_KINDS
    if kind in letters:
        return letters[kind]
    if kind in EXPERT_KINDS:
        raise QuerygramError("operators, fields and terms are counted only with --syntax expert")
    why = f", since n-grams were counted up to --order {order}" * kind.isdecimal()
    raise QuerygramError(f"there is no kind {kind!r}{why}: the kinds are {', '.join(letters)}")


def folded_prefix(kind: str, prefix: str, tokenizer: Tokenizer) -> str:
    if kind in EXPERT_KINDS:
        return prefix.lower()
    typed = tokenizer.typed(prefix)
    if kind in ("query", "zero-hits"):
        return typed.query_prefix
    return " ".join([*typed.words, typed.partial])
