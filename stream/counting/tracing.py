"""Traces a vote to the searches that could have cast it, by the records of whole searches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex

from stream.core.gram import CATEGORY, ENTITY, PICK, QUERY, WRITTEN, ZERO_HITS
from stream.store.keys import gram_and_segment
from stream.store.votes import Vote
from stream.text.expert_kinds import TERM
from stream.text.words import close_up, is_unspaced

_WHOLE = (QUERY, PICK, ZERO_HITS)
_WORD = regex.compile(r"\w+")


class Parts(NamedTuple):
    """A stored name, taken apart."""

    segment: str
    # WRITTEN or CATEGORY, with the spelling or the category; or both empty.
    note: str
    label: str
    kind: str
    text: str

    @property
    def is_whole(self) -> bool:
        return self.kind in _WHOLE

    @property
    def is_phrase(self) -> bool:
        """Whether it is some words in a row. Expert syntax has other kinds."""
        return self.kind.isdecimal() or self.kind in (ENTITY, TERM)


def parts_of(name: str) -> Parts:
    gram, segment = gram_and_segment(name)
    if gram[0] in (WRITTEN, CATEGORY):
        text, _, label = gram[2:].partition("\t")
        return Parts(segment, gram[0], label, gram[1], text)
    text = gram[1:].partition("\t")[0] if gram[0] == ENTITY else gram[1:]
    return Parts(segment, "", "", gram[0], text)


class Searches:
    """Some voters' whole searches. One that found nothing votes for no part of itself."""

    def __init__(self) -> None:
        self.voters: defaultdict[bytes, list[tuple[Parts, int]]] = defaultdict(list)

    def add(self, votes: Iterable[Vote]) -> None:
        for vote in votes:
            search = parts_of(vote.name)
            if search.kind in (QUERY, PICK):
                self.voters[vote.voter].append((search, vote.tick))

    def may_have_cast(self, vote: Vote) -> bool:
        gram = parts_of(vote.name)
        if gram.is_whole:
            return False
        return any(
            tick >= vote.tick and (not gram.is_phrase or _holds(search.text, gram.text))
            for search, tick in self._of(vote, gram)
        )

    def latest_for(self, vote: Vote, without: Searches) -> int:
        """The tick that the vote would have from these searches alone, or else 0."""
        gram = parts_of(vote.name)
        if gram.is_phrase:
            ticks = [tick for search, tick in self._of(vote, gram) if _casts(search, gram)]
        else:
            # A search's operators and fields aren't kept, so only its time can tell.
            gone = {w for search, _ in without._of(vote, gram) for w in _WORD.findall(search.text)}
            needed = gone.intersection(_WORD.findall(gram.text))
            ticks = [
                tick
                for search, tick in self._of(vote, gram)
                if tick == vote.tick and needed <= set(_WORD.findall(search.text))
            ]
        return min(vote.tick, max(ticks, default=0))

    def _of(self, vote: Vote, gram: Parts) -> Iterator[tuple[Parts, int]]:
        return (own for own in self.voters.get(vote.voter, ()) if own[0].segment == gram.segment)


def _casts(search: Parts, gram: Parts) -> bool:
    if not _holds(search.text, gram.text):
        return False
    if not gram.note or search.kind == PICK:
        return True
    same_label = gram.label in search.label if gram.note == WRITTEN else gram.label == search.label
    return search.note == gram.note and same_label


def _holds(search: str, phrase: str) -> bool:
    if phrase.isascii() and search.isascii():
        return f" {phrase} " in f" {search} "
    # A whole search has no spaces between the words of an unspaced script.
    return _spaced(close_up(phrase)) in _spaced(search)


def _spaced(text: str) -> str:
    letters = (f" {letter} " if is_unspaced(letter) else letter for letter in text)
    return f" {' '.join(''.join(letters).split())} "
