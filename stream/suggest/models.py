"""The language models behind /next: how likely a word is after some others.

A model turns a context into levels, longest context first. A level is the n-grams that continue one
context, with the probability that it gives each.
"""

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

import numpy as np

from stream.core.compiling import Array
from stream.index.grams import Grams, heaviest
from stream.index.layout import PREDECESSORS
from stream.suggest.options import KNESER_NEY, MLE

BACKOFF: Final = 0.4
_DEEPEST = 256
_USUAL_DISCOUNTS = (0.5, 1.0, 1.5)


class _Level(NamedTuple):
    # The kind and the context: a gram is this and a word.
    prefix: str
    low: int
    # For each row from `low` on: its share of the level, and its voters.
    chances: Array
    counts: Array
    # The places of the likeliest rows, in order.
    likeliest: list[int]
    # The share that the level keeps for shorter contexts.
    spare: float


class Models:
    def __init__(self, grams: Grams) -> None:
        self._grams = grams
        self._discounts: dict[tuple[str, int, bool], Sequence[float]] = {}
        # The level of single words is large, and the same for every context.
        self._single_words: dict[tuple[int, bool], _Level | None] = {}

    def ranked_words(
        self, model: str, window: int, context: Sequence[str], limit: int
    ) -> list[tuple[float, str, int]]:
        """A probability, its word, and the count of the word's longest n-gram; likeliest first."""
        levels = list(self._levels(model, window, context))
        for depth in (limit + 2, _DEEPEST):
            words = {
                self._grams.gram(level.low + at)[len(level.prefix) :]
                for level, _ in levels
                for at in level.likeliest[:depth]
            }
            scored = (self._scored(word, levels, model == KNESER_NEY) for word in words)
            ranked = sorted(scored, key=lambda found: (-found[0], found[1]))[:limit]
            # No word that was left out can have more than the next one of each level.
            bound = sum(
                share * level.chances[level.likeliest[depth]]
                for level, share in levels
                if len(level.likeliest) > depth
            )
            if not bound or ranked[-1][0] > bound:
                break
        return ranked

    def _scored(
        self, word: str, levels: list[tuple[_Level, float]], interpolated: bool
    ) -> tuple[float, str, int]:
        chance, count = 0.0, 0
        for level, share in levels:
            row = self._grams.row(level.prefix + word)
            if row is not None and level.counts[row - level.low]:
                chance += share * float(level.chances[row - level.low])
                count = count or int(level.counts[row - level.low])
                if not interpolated:
                    break
        return chance, word, count

    def _levels(
        self, model: str, window: int, context: Sequence[str]
    ) -> Iterator[tuple[_Level, float]]:
        """Each with its share of the probability."""
        share = 1.0
        for size in range(len(context), -1, -1):
            prefix = str(size + 1) + "".join(f"{word} " for word in context[len(context) - size :])
            key = window, model == KNESER_NEY and size < len(context)
            if size:
                level = self._level(prefix, *key, discounted=model == KNESER_NEY)
            elif key in self._single_words:
                level = self._single_words[key]
            else:
                # It isn't discounted, since no unseen word needs a share.
                level = self._single_words[key] = self._level(prefix, *key, discounted=False)
            if level:
                yield level, share
            if model == MLE and level:
                # Relative frequency after the longest context that anything has followed.
                return
            if model == KNESER_NEY:
                # Interpolated modified Kneser-Ney (Chen and Goodman 1998).
                share *= level.spare if level else 1
            elif model != MLE:
                # Stupid Backoff (Brants et al. 2007): the same, times 0.4 for each word dropped.
                share *= BACKOFF

    def _level(
        self, prefix: str, window: int, by_predecessors: bool, discounted: bool
    ) -> _Level | None:
        low, counts = self._counts(prefix, window, by_predecessors)
        if not len(counts) or not (total := counts.sum()):
            return None
        chances = counts / total
        if discounted:
            discounts = self._discounts_of(prefix[0], window, by_predecessors)
            chances -= np.array([0, *discounts])[counts.clip(max=3)] / total
        voters = self._grams.weights(low, low + len(counts), window) if by_predecessors else counts
        return _Level(
            prefix, low, chances, voters, heaviest(chances, _DEEPEST + 1), 1 - float(chances.sum())
        )

    def _counts(self, prefix: str, window: int, by_predecessors: bool) -> tuple[int, Array]:
        """Only n-grams at the floor are predecessors, so one user's `a pills` and `b pills` do
        nothing for `pills`. A search's start and all words under the floor are one more."""
        low, high = self._grams.span(prefix)
        counts = self._grams.weights(low, high, window)
        if by_predecessors:
            counts = (counts > 0) * (1 + self._grams.table.facts[low:high, PREDECESSORS + window])
        return low, counts

    def _discounts_of(self, kind: str, window: int, by_predecessors: bool) -> Sequence[float]:
        """From the rarest counts, where the floor leaves any and the estimate is sound."""
        key = kind, window, by_predecessors
        if key not in self._discounts:
            n = np.bincount(self._counts(*key)[1].clip(max=5), minlength=5).tolist()
            estimated: Sequence[float] = ()
            if all(n[1:5]):
                y = n[1] / (n[1] + 2 * n[2])
                estimated = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
            self._discounts[key] = estimated if min(estimated, default=0) > 0 else _USUAL_DISCOUNTS
        return self._discounts[key]
