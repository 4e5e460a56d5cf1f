"""What an n-gram is worth as the end of a line, once the near certain words are added to it."""

from typing import TypeAlias

from stream.core.gram import Gram
from stream.lookup.corpus import Corpus

# A word that is followed by one and the same word this often isn't offered without it.
NEAR_CERTAIN = 0.8
# Taken off every count, since the rarest grams are seen again less often than their counts say.
DISCOUNT = 0.7
# What is left of a word that is only known after other words than the typed ones.
BOUND_ELSEWHERE = 0.03
_LONGEST_RUN_ON = 8

# The share of the gram's weight that counts; the new words, or none if they would dangle; their
# last gram; the chance that a search ends there; whether longer grams may give other lines.
Extension: TypeAlias = tuple[float, str, Gram, float, bool]


class Extender:
    """An `ending` is the number of as much of a gram's end as the next word can depend on."""

    def __init__(self, corpus: Corpus, stop_words: frozenset[str]) -> None:
        self._index = index = corpus.index
        self._grams, self._voters = index.grams, index.voters
        self._start, self._end = index.neighbours.start, index.neighbours.end
        self._followed = index.neighbours.followed[corpus.longest_view]
        self._preceded, self._sequels = index.neighbours.preceded, index.neighbours.sequel
        self._stop_words = stop_words
        self._longest_kind, self._longest_view = str(corpus.order), corpus.longest_view

    def extend(self, number: int, start: int, view: int) -> Extension:
        """The new words begin at `start`."""
        gram, voters = self._grams[number], self._voters
        tail, own = gram[start:], voters[number]
        share = 1 - DISCOUNT / self._index.counts[view][number]
        ending = first = number
        if gram[0] == self._longest_kind:
            ending = self._end[number]
            # Nothing is known to come before the longest grams, so the first new word stands in.
            for _ in range(tail.count(" ")):
                first = self._start[first]
        if bound := self._preceded[first]:
            free = 1 - bound / (voters[first] or own)
            share *= free if free > BOUND_ELSEWHERE else BOUND_ELSEWHERE
        going_on = self._followed[ending] / (voters[ending] or own)
        branches = going_on > 0
        if going_on >= NEAR_CERTAIN:
            tail, gram, going_on, branches = self._run_on(tail, number, ending, going_on, view)
        if tail[tail.rfind(" ") + 1 :] in self._stop_words:
            tail = ""
        return share, tail, gram, 1 - going_on if going_on < 1 else 0.0, branches

    def _run_on(
        self, tail: str, number: int, ending: int, going_on: float, view: int
    ) -> tuple[str, Gram, float, bool]:
        """Add the words that are near certain, up to the last that is no stop word."""
        grams, voters, followed = self._grams, self._voters, self._followed
        line = tail, grams[number], going_on
        # As if some more voters had gone on otherwise, so that one or two make nothing certain.
        chance = voters[number] / (voters[number] + DISCOUNT)
        branches = False
        for _ in range(_LONGEST_RUN_ON):
            if chance * going_on < NEAR_CERTAIN or not voters[ending]:
                break
            sequel = self._sequels[ending]
            if self._start[sequel] != ending or 2 * voters[sequel] <= followed[ending]:
                sequel = self._find_sequel(ending)
            own = voters[sequel]
            chance *= own / voters[ending]
            if chance < NEAR_CERTAIN or sequel == number or not self._index.weights[view][sequel]:
                break
            branches = branches or own < followed[ending]
            number, gram = sequel, grams[sequel]
            word = gram[len(grams[ending]) + 1 :]
            tail = f"{tail} {word}"
            ending = self._end[number] if gram[0] == self._longest_kind else number
            going_on = followed[ending] / (voters[ending] or own)
            if word not in self._stop_words:
                line = tail, gram, going_on
        return *line, branches or line[2] > 0

    def _find_sequel(self, ending: int) -> int:
        gram = self._grams[ending]
        longer = f"{int(gram[0]) + 1}{gram[1:]} "
        sequel = self._sequels[ending] = self._index.leaders(longer, self._longest_view, 1)[0]
        return sequel
