"""Raise what is related to the user's previous search. That search is used once and not kept."""

from stream.core.gram import QUERY
from stream.lookup.candidates import Ask, Candidate, stem_of
from stream.lookup.corpus import Corpus
from stream.text.tokenizer import Typed

# What the previous search adds to a line that repeats a part of it, or that carries it on.
REPEATED = 0.05
CARRIED_ON = 0.02
# The factor for any line that shares a word with it.
SHARED_WORD = 4.0
MOST_WORDS = 12


def from_previous(previous: list[str], typed: Typed, corpus: Corpus, ask: Ask) -> list[Candidate]:
    """Counted grams that repeat or extend the previous search. It is never shown unless counted."""
    found: list[Candidate] = []
    stem = QUERY + stem_of(typed)
    for start, word in enumerate(previous):
        if not word.startswith(typed.partial) or word in typed.words[-MOST_WORDS:]:
            continue
        in_place = previous[:start] == typed.words
        odds = REPEATED if in_place else REPEATED / (2 if typed.partial else 20)
        for size in range(1, min(corpus.order, len(previous) - start) + 1):
            tail = " ".join(previous[start : start + size])
            if typed.query_prefix and corpus.index.weight(f"{size}{tail}", ask.view):
                whole = start + size == len(previous)
                found.append((-odds * (1 if whole else 0.3), tail, f"{size}{tail}", corpus))
        rest = " ".join(previous[start:])
        if corpus.index.weight(stem + rest, ask.view):
            found.append((-odds * 1.1, rest, stem + rest, corpus))
        longer = corpus.index.top(f"{stem}{rest} ", ask.view, 3)
        for gram, weight in longer:
            score = odds * CARRIED_ON / REPEATED * weight / longer[0][1]
            found.append((-score, gram[len(stem) :], gram, corpus))
    return found


def favour_shared_words(candidates: list[Candidate], topic: frozenset[str]) -> list[Candidate]:
    return [
        (score if topic.isdisjoint(tail.split()) else score * SHARED_WORD, tail, gram, corpus)
        for score, tail, gram, corpus in candidates
    ]
