"""Ways to finish what was typed, from one corpus: whole searches and n-grams, by one probability.

A line's score is the chance of its new words after the finished ones, times its worth: in full if
the search ends there, and in part if it only saves typing.
"""

from collections.abc import Sequence

from stream.core.gram import QUERY, Gram
from stream.lookup.candidates import Ask, Candidate
from stream.lookup.corpus import Corpus
from stream.lookup.extensions import DISCOUNT, Extender
from stream.ranking import models
from stream.ranking.models import Level
from stream.text.tokenizer import Typed

# A line put together from n-grams is worth this much of one that was searched for as it stands.
ASSEMBLED = 0.35
# Each word beyond the one being typed costs this factor.
FURTHER_WORD = 0.5
# The worth of a line that searches never end on.
UNFINISHED = 0.55
# The same for a line that adds one character, and so saves no key.
ONE_MORE_CHARACTER = 0.15
# A line with no finished word before it would be among the searches if many ended on it.
ENDS_AT_ONCE = 0.1
# A guess that ignores the finished words is left out if it is this much less likely than the best.
FAR_FETCHED = 0.00003
# The line that is already in the box saves nothing.
AS_TYPED = 0.001
_REMEMBERED_GRAMS = 1 << 16
_LONGEST_KEY = 60
_REMEMBERED_LISTS = 1 << 15

# A score before the level's scale, negated; the new words; their gram.
_Offer = tuple[float, str, Gram]


class Completer:
    def __init__(self, corpus: Corpus, stop_words: frozenset[str]) -> None:
        self.corpus = corpus
        self._index = corpus.index
        self._kinds = [str(order) for order in range(corpus.order + 1)]
        self._remembered_offers = corpus.index.remembering(self._offers, _REMEMBERED_LISTS)
        self._extend = corpus.index.remembering(
            Extender(corpus, stop_words).extend, _REMEMBERED_GRAMS
        )

    def context(self, words: list[str]) -> list[str]:
        """The longest end of the finished words that a model can use and that was counted."""
        for length in range(min(len(words), self.corpus.order - 1), 0, -1):
            if self._kinds[length] + " ".join(words[-length:]) in self._index:
                return words[-length:]
        return []

    def complete(
        self, typed: Typed, levels: list[Level], ask: Ask, share: float = 1.0
    ) -> tuple[list[Candidate], bool]:
        """Unsorted candidates, and whether a greater depth would give more."""
        corpus, view, depth = self.corpus, ask.view, ask.depth
        partial = typed.partial
        lines = self._searches(typed, ask, share * levels[0].scale if levels else share)
        more = len(lines) == depth
        if not typed.query_prefix:
            return list(lines.values()), more
        interpolated = ask.model == models.KNESER_NEY
        offers_for = self._remembered_offers if len(partial) <= _LONGEST_KEY else self._offers
        for level in levels:
            least = 0.0
            if level.prefix == "1" and typed.words and lines:
                if not partial:
                    break
                least = FAR_FETCHED * min(lines.values())[0]
            offers = offers_for(level.prefix, partial, bool(typed.words), view, depth)
            scale = share * ASSEMBLED * level.scale
            if interpolated:
                offers, scale = self._rescored(offers, level, levels, view), share * ASSEMBLED
            if not lines and level is levels[-1]:
                return [(s * scale, tail, gram, corpus) for s, tail, gram in offers], len(
                    offers
                ) == depth
            for score, tail, gram in offers:
                score *= scale
                if score >= least:
                    break
                if tail not in lines:
                    lines[tail] = score, tail, gram, corpus
                elif not interpolated or level is levels[0]:
                    known = lines[tail]
                    lines[tail] = score + known[0], tail, known[2], corpus
            else:
                more = more or len(offers) == depth
        return list(lines.values()), more

    def _searches(self, typed: Typed, ask: Ask, scale: float) -> dict[str, Candidate]:
        """The whole searches that start with the typed text, by their new words."""
        corpus, prefix = self.corpus, QUERY + typed.query_prefix
        index = self._index
        grams, weights, counts = index.grams, index.weights[ask.view], index.counts[ask.view]
        start = len(prefix) - len(typed.partial)
        lines = {}
        for number in index.leaders(prefix, ask.view, ask.depth):
            gram = grams[number]
            tail = gram[start:]
            # A search's first vote says little, and less with each word that is still to come.
            first_vote = (1 - DISCOUNT) * FURTHER_WORD ** tail.count(" ")
            score = scale * weights[number] * ((1 - first_vote) / counts[number] - 1)
            lines[tail] = score * AS_TYPED if gram == prefix else score, tail, gram, corpus
        return lines

    def _rescored(
        self, offers: Sequence[_Offer], level: Level, levels: list[Level], view: int
    ) -> Sequence[_Offer]:
        """With the first new word's probability over all levels in the place of its weight."""
        rescored = []
        for score, tail, gram in offers:
            word = tail.partition(" ")[0]
            if weight := self._index.weight(level.prefix + word, view):
                chance = models.probability(self._index, levels, word)[0]
                rescored.append((score * chance / weight, tail, gram))
        return sorted(rescored)

    def _offers(
        self, prefix: str, partial: str, after_words: bool, view: int, depth: int
    ) -> Sequence[_Offer]:
        """The best continuations of one context by one word or several."""
        extend, start = self._extend, len(prefix)
        leaders, weights = self._index.leaders, self._index.weights[view]
        text, typing = prefix[1:] + partial, len(partial)
        worth_of_end = (1 - UNFINISHED) * (1.0 if after_words else ENDS_AT_ONCE)
        offers: dict[str, _Offer] = {}
        # Once there are enough offers, a gram whose weight can't beat them isn't looked at.
        factor, bar = -1.0, 0.0
        for kind in self._kinds[int(prefix[0]) :]:
            goes_on = False
            for number in leaders(kind + text, view, depth):
                weight = weights[number]
                if weight * factor > bar:
                    goes_on = True
                    break
                share, tail, last, ends, branches = extend(number, start, view)
                goes_on = goes_on or branches
                if tail and tail not in offers:
                    added = len(tail) - typing
                    worth = UNFINISHED if added > 1 else ONE_MORE_CHARACTER
                    worth = worth + worth_of_end * ends if added else AS_TYPED
                    offers[tail] = weight * factor * share * worth, tail, last
            if not goes_on:
                break
            if len(offers) >= depth:
                bar = sorted(offers.values())[depth - 1][0]
            factor *= FURTHER_WORD
        # The garbage collector soon stops walking a tuple, but never a list.
        return tuple(sorted(offers.values())[:depth])
