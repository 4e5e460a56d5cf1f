"""Ways to finish what was typed, from one corpus: whole searches and n-grams, by one probability.

A line's score is the chance of its new words after the finished ones, times the chance that a
search ends there.
"""

from functools import lru_cache

from stream.core.gram import QUERY, Gram
from stream.lookup.candidates import Ask, Candidate
from stream.lookup.corpus import Corpus
from stream.ranking import models
from stream.ranking.models import Level
from stream.text.tokenizer import Typed

# A line put together from n-grams is worth this much of one that was searched for as it stands.
ASSEMBLED = 0.15
# Each word beyond the one being typed costs this factor.
FURTHER_WORD = 0.6
# A line that searches never end on still saves typing, so it keeps this share of its score.
UNFINISHED = 0.25
# A word that is followed by one and the same word this often isn't offered without it.
NEAR_CERTAIN = 0.8
# As if this many more voters had gone on otherwise, so that one or two make nothing certain.
DOUBT = 0.7
# Taken off every count, since the rarest grams are seen again less often than their counts say.
DISCOUNT = 0.7
# The line that is already in the box saves nothing.
AS_TYPED = 0.001
_LONGEST_RUN_ON = 8
_REMEMBERED_LISTS = 1 << 15

# A score before the level's scale, negated; the new words; their gram.
_Offer = tuple[float, str, Gram]


class Completer:
    def __init__(self, corpus: Corpus, stop_words: frozenset[str]) -> None:
        self.corpus = corpus
        self._index = corpus.index
        self._stop_words = stop_words
        # Keyed by the index's version too, so that no change is missed.
        self._remembered_offers = lru_cache(_REMEMBERED_LISTS)(self._offers)
        self._remembered_searches = lru_cache(_REMEMBERED_LISTS // 4)(self._searches)

    def context(self, words: list[str], view: int) -> list[str]:
        """The longest end of the finished words that a model can use and that was counted."""
        counts = self.corpus.counts
        if not words or self.corpus.order == 1 or "1" + words[-1] not in counts:
            return []
        length = 1
        while length < min(len(words), self.corpus.order - 1):
            if f"{length + 1}{' '.join(words[-length - 1 :])}" not in counts:
                break
            length += 1
        return words[-length:]

    def complete(
        self, typed: Typed, levels: list[Level], ask: Ask, share: float = 1.0
    ) -> tuple[list[Candidate], bool]:
        """Unsorted candidates, and whether a greater depth would give more."""
        if not levels:
            levels = [Level(self._index, "1", 1 / (self._index.total_weight("1", ask.view) or 1))]
        corpus, version, (model, view, depth) = self.corpus, self._index.version, ask
        prefix, partial = typed.query_prefix, typed.partial
        found: list[Candidate] = []
        more = False
        if self._index.grams.holds(QUERY + prefix):
            offers = self._remembered_searches(prefix, len(partial), view, depth, version)
            scale = share * levels[0].scale
            found = [(score * scale, tail, gram, corpus) for score, tail, gram in offers]
            more = len(offers) == depth
        if not prefix:
            return found, more
        searched = len(found)
        for level in levels:
            offers = self._remembered_offers(level.prefix, partial, view, depth, version)
            more = more or len(offers) == depth
            scale = share * ASSEMBLED
            if model == models.KNESER_NEY:
                for score, tail, gram in offers:
                    word = tail.partition(" ")[0]
                    chance = models.probability(levels, view, word)[0]
                    chance /= corpus.weight(level.prefix + word, view) or float("inf")
                    found.append((score * scale * chance, tail, gram, corpus))
            else:
                scale *= level.scale
                found += [(score * scale, tail, gram, corpus) for score, tail, gram in offers]
        if searched:
            assembled = {tail: score for score, tail, _, _ in reversed(found[searched:])}
            found[:searched] = [
                (score + assembled.get(tail, 0.0), tail, gram, corpus)
                for score, tail, gram, _ in found[:searched]
            ]
        return found, more

    def _searches(self, prefix: str, typing: int, view: int, depth: int, _: int) -> list[_Offer]:
        """The searches that start with the typed text, whose last `typing` letters are redone."""
        counts, window = self.corpus.counts, self._index.views[view].window
        start = len(QUERY + prefix) - typing
        return [
            (
                weight
                * (DISCOUNT / counts[gram][window] - 1)
                * (AS_TYPED if len(gram) == start + typing else 1.0),
                gram[start:],
                gram,
            )
            for gram, weight in self._index.top(QUERY + prefix, view, depth)
        ]

    def _offers(self, prefix: str, partial: str, view: int, depth: int, _: int) -> list[_Offer]:
        """The best continuations of one context by one word or several."""
        counts, window = self.corpus.counts, self._index.views[view].window
        # Each starts with the most it can score, and is looked at closer only if that may do.
        hopeful: list[tuple[float, Gram, int]] = []
        factor = 1.0
        for order in range(int(prefix[0]), self.corpus.order + 1):
            ranked = self._index.top(f"{order}{prefix[1:]}{partial}", view, depth)
            if not ranked:
                break
            hopeful += [
                (weight * factor * (DISCOUNT / counts[gram][window] - 1), gram, weight)
                for gram, weight in ranked
            ]
            factor *= FURTHER_WORD
        hopeful.sort()
        offers: list[_Offer] = []
        start = len(prefix)
        unfinished = UNFINISHED
        for most, gram, weight in hopeful:
            if len(offers) >= depth:
                offers.sort()
                if offers[depth - 1][0] < most:
                    break
            tail, last, ending = self._run_on(gram[start:], gram, weight, view)
            if tail[tail.rfind(" ") + 1 :] not in self._stop_words:
                score = most * (unfinished + (1 - unfinished) * ending)
                offers.append((score * AS_TYPED if tail == partial else score, tail, last))
        offers.sort()
        return offers[:depth]

    def _run_on(self, tail: str, gram: Gram, weight: int, view: int) -> tuple[str, Gram, float]:
        """Add the words that are near certain. Gives the last gram, and the chance of an end."""
        index, order = self._index, self.corpus.order
        if order == 1:
            return tail, gram, 1.0
        for _ in range(_LONGEST_RUN_ON):
            size = int(gram[0])
            if size < order:
                prefix = f"{size + 1}{gram[1:]} "
            else:
                context = gram[gram.find(" ") + 1 :]
                prefix = f"{order}{context} "
                weight = self.corpus.weight(f"{order - 1}{context}", view) or weight
            followed = index.total_weight(prefix, view) / weight
            if followed < NEAR_CERTAIN:
                break
            ((sequel, sequel_weight),) = index.top(prefix, view, 1)
            voters = self.corpus.count(sequel, view)
            if sequel_weight / weight * voters / (voters + DOUBT) < NEAR_CERTAIN or sequel == gram:
                break
            tail, gram, weight = f"{tail} {sequel[len(prefix) :]}", sequel, sequel_weight
        return tail, gram, max(0.0, 1 - followed)
