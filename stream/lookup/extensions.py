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
    def __init__(self, corpus: Corpus, stop_words: frozenset[str]) -> None:
        self._corpus = corpus
        self._stop_words = stop_words
        self._longest_kind, self._context_kind = str(corpus.order), str(corpus.order - 1)

    def extend(self, gram: Gram, start: int, view: int) -> Extension:
        """The new words begin at `start`."""
        counts, neighbours = self._corpus.counts, self._corpus.neighbours
        own, tail = counts[gram], gram[start:]
        share = 1 - DISCOUNT / own[self._corpus.index.views[view].window]
        ending = self._ending(gram)
        # Nothing is known to come before the longest grams, so their first new word stands in.
        first = gram
        if ending is not gram and " " in tail:
            first = gram[1 : gram.find(" ", start)]
            first = f"{first.count(' ') + 1}{first}"
        if bound := neighbours.preceded.get(first):
            share *= max(BOUND_ELSEWHERE, 1 - bound / counts.get(first, own)[-1])
        going_on = neighbours.followed.get(ending, 0) / counts.get(ending, own)[-1]
        branches = going_on > 0
        if going_on >= NEAR_CERTAIN:
            tail, gram, going_on, branches = self._run_on(tail, gram, ending, going_on, view)
        if tail[tail.rfind(" ") + 1 :] in self._stop_words:
            tail = ""
        return share, tail, gram, 1 - going_on if going_on < 1 else 0.0, branches

    def _ending(self, gram: Gram) -> Gram:
        """As much of a gram's end as the next word can depend on."""
        if gram[0] != self._longest_kind:
            return gram
        return self._context_kind + gram[gram.find(" ") + 1 :]

    def _run_on(
        self, tail: str, gram: Gram, ending: Gram, going_on: float, view: int
    ) -> tuple[str, Gram, float, bool]:
        """Add the words that are near certain, up to the last that is no stop word."""
        corpus, counts = self._corpus, self._corpus.counts
        followed, sequels = corpus.neighbours.followed, corpus.neighbours.sequels
        weigh = corpus.index.views[view].weigh
        line = tail, gram, going_on
        # As if some more voters had gone on otherwise, so that one or two make nothing certain.
        chance = counts[gram][-1] / (counts[gram][-1] + DISCOUNT)
        branches = False
        for _ in range(_LONGEST_RUN_ON):
            if chance * going_on < NEAR_CERTAIN or ending not in counts:
                break
            sequel = sequels.get(ending)
            if sequel is None:
                longer = f"{int(ending[0]) + 1}{ending[1:]} "
                sequel = sequels[ending] = corpus.index.top(longer, corpus.longest_view, 1)[0][0]
            own = counts[sequel]
            chance *= own[-1] / counts[ending][-1]
            if chance < NEAR_CERTAIN or sequel == gram or not weigh(own):
                break
            branches = branches or own[-1] < followed[ending]
            word = sequel[len(ending) + 1 :]
            tail, gram, ending = f"{tail} {word}", sequel, self._ending(sequel)
            going_on = followed.get(ending, 0) / counts.get(ending, own)[-1]
            if word not in self._stop_words:
                line = tail, gram, going_on
        return *line, branches or line[2] > 0
