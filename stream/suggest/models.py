"""The language models behind /next: how likely a word is after some others.

A model turns a context into levels, longest context first. A level is the n-grams that continue one
context, with the probability that it gives each.
"""

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

import numpy as np

from stream.index.compiling import Array
from stream.index.grams import Grams, heaviest
from stream.index.layout import PREDECESSORS
from stream.suggest.options import KNESER_NEY, MLE

BACKOFF: Final = 0.4
_USUAL_DISCOUNTS = (0.5, 1.0, 1.5)


class _Level(NamedTuple):
    # The kind and the context: a gram is this and a word.
    prefix: str
    low: int
    chances: Array
    counts: Array


class Models:
    def __init__(self, grams: Grams) -> None:
        self._grams = grams
        self._discounts: dict[tuple[str, int, bool], Sequence[float]] = {}

    def ranked_words(
        self, model: str, window: int, context: Sequence[str], limit: int
    ) -> Iterator[tuple[float, str, int]]:
        """A probability, its word, and the count of the word's longest n-gram; likeliest first."""
        levels = list(self._levels(model, window, context))
        if not levels:
            return
        # Every word is in the last level, or else has only just arrived. So those that none of the
        # longer contexts has are ranked by that level alone.
        *longer, last = levels
        chances, counts, others = last.chances.copy(), last.counts.copy(), {}
        for level in reversed(longer):
            for at in heaviest(level.counts, 4 * limit):
                word = self._grams.gram(level.low + at)[len(level.prefix) :]
                row = self._grams.row(last.prefix + word)
                if row is None:
                    others[word] = float(level.chances[at]), int(level.counts[at])
                    continue
                below = chances[row - last.low] if model == KNESER_NEY else 0
                chances[row - last.low], counts[row - last.low] = (
                    level.chances[at] + below,
                    level.counts[at],
                )
        ranked = [(chance, word, count) for word, (chance, count) in others.items()]
        for at in heaviest(chances, limit):
            word = self._grams.gram(last.low + at)[len(last.prefix) :]
            ranked.append((float(chances[at]), word, int(counts[at])))
        yield from sorted(ranked, key=lambda found: (-found[0], found[1]))

    def _levels(self, model: str, window: int, context: Sequence[str]) -> Iterator[_Level]:
        share = 1.0
        for size in range(len(context), -1, -1):
            prefix = str(size + 1) + "".join(f"{word} " for word in context[len(context) - size :])
            by_predecessors = model == KNESER_NEY and size < len(context)
            low, counts = self._counts(prefix, window, by_predecessors)
            total, kept = counts.sum(), counts.astype(float)
            if total and model == KNESER_NEY and size:
                # Interpolated modified Kneser-Ney (Chen and Goodman 1998). The last level isn't
                # discounted, since no unseen word needs a share.
                discounts = self._discounts_of(prefix[0], window, by_predecessors)
                kept -= np.array([0, *discounts])[counts.clip(max=3)]
            if total:
                voters = self._grams.weights(low, low + len(counts), window)
                yield _Level(prefix, low, kept * (share / total), voters)
            if model == MLE and total:
                # Relative frequency after the longest context that anything has followed.
                return
            if model == KNESER_NEY:
                share *= 1 - kept.sum() / total if total else 1
            elif model != MLE:
                # Stupid Backoff (Brants et al. 2007): the same, times 0.4 for each word dropped.
                share *= BACKOFF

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
