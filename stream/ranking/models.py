"""Language models: how likely a word is after some others.

A model turns a context into levels, longest context first. A level is the n-grams that continue one
context, with the share of the probability that they divide among them.
"""

from collections.abc import Sequence
from typing import Final

import msgspec

from stream.core.errors import QuerygramError
from stream.core.gram import Gram
from stream.ranking.index import GramIndex
from stream.ranking.leaders import DEEPEST
from stream.ranking.tally import Tally

MLE: Final = "mle"
STUPID_BACKOFF: Final = "stupid-backoff"
KNESER_NEY: Final = "kneser-ney"
MODELS: Final = (MLE, STUPID_BACKOFF, KNESER_NEY)
DEFAULT_MODEL: Final = STUPID_BACKOFF

BACKOFF: Final = 0.4

_Discounts = tuple[float, float, float]
_USUAL_DISCOUNTS: _Discounts = (0.5, 1.0, 1.5)


class Level(msgspec.Struct, gc=False):
    index: GramIndex
    # The kind and the context: a gram is this and a word.
    prefix: str
    # The probability that each unit of weight is worth.
    scale: float
    discounts: _Discounts | None = None


def checked_model(name: str | None) -> str:
    if name is not None and name not in MODELS:
        raise QuerygramError(f"there is no model {name!r}: the models are {', '.join(MODELS)}")
    return name or DEFAULT_MODEL


def context_prefixes(context: Sequence[str]) -> list[str]:
    """The start of the n-grams that continue the context, and each shorter end of it."""
    prefixes, text = ["1"], ""
    for word in reversed(context):
        text = f"{word} {text}"
        prefixes.insert(0, "12345"[len(prefixes)] + text)
    return prefixes


def backoff_levels(index: GramIndex, view: int, context: Sequence[str]) -> list[Level]:
    """Stupid Backoff (Brants et al. 2007): relative frequency, times 0.4 for each word dropped."""
    levels, share = [], 1.0
    for prefix in context_prefixes(context):
        if total := index.total_weight(prefix, view):
            levels.append(Level(index, prefix, share / total))
        share *= BACKOFF
    return levels


def mle_levels(index: GramIndex, view: int, context: Sequence[str]) -> list[Level]:
    """Relative frequency after the longest context that anything has followed."""
    for prefix in context_prefixes(context):
        if total := index.total_weight(prefix, view):
            return [Level(index, prefix, 1 / total)]
    return []


def kneser_ney_levels(
    index: GramIndex, predecessors: GramIndex, view: int, context: Sequence[str]
) -> list[Level]:
    """Interpolated modified Kneser-Ney (Chen and Goodman 1998).

    The longest context uses voters, and the shorter ones use numbers of predecessors. The last
    level isn't discounted, since no unseen word needs a share.
    """
    levels, share, source = [], 1.0, index
    for prefix in context_prefixes(context):
        tally = source.tally(prefix, view)
        if tally.weight and prefix == "1":
            levels.append(Level(source, prefix, share / tally.weight))
        elif tally.weight:
            one, two, more = discounts = _discounts(source.tally(prefix[0], view))
            levels.append(Level(source, prefix, share / tally.weight, discounts))
            others = tally.grams - tally.ones - tally.twos
            share *= (one * tally.ones + two * tally.twos + more * others) / tally.voters
        source = predecessors
    return levels


def _discounts(kind: Tally) -> _Discounts:
    """Estimated from the rarest counts, where the floor leaves any and the estimate is sound."""
    if not (kind.ones and kind.twos and kind.threes and kind.fours):
        return _USUAL_DISCOUNTS
    y = kind.ones / (kind.ones + 2 * kind.twos)
    one = 1 - 2 * y * kind.twos / kind.ones
    two = 2 - 3 * y * kind.threes / kind.twos
    more = 3 - 4 * y * kind.fours / kind.threes
    return (one, two, more) if two > 0 and more > 0 else _USUAL_DISCOUNTS


def probability(levels: Sequence[Level], view: int, word: str) -> tuple[float, Gram]:
    """A word's probability, and the longest n-gram that speaks for it."""
    total, longest = 0.0, ""
    for level in levels:
        gram = level.prefix + word
        counts = level.index.counts.get(gram)
        if counts is None:
            continue
        weigh, _, window = level.index.views[view]
        if weight := weigh(counts):
            longest = longest or gram
            if level.discounts is None:
                return total + weight * level.scale, longest
            discount = level.discounts[min(counts[window], 3) - 1]
            total += weight * level.scale * (1 - discount / counts[window])
    return total, longest


def candidate_words(levels: Sequence[Level], view: int, partial: str, depth: int) -> set[str]:
    """The `depth` heaviest words of each level that start with `partial`."""
    return {
        gram[len(level.prefix) :]
        for level in levels
        for gram, _ in level.index.top(level.prefix + partial, view, depth)
    }


def ranked_words(levels: Sequence[Level], view: int, limit: int) -> list[tuple[float, str, Gram]]:
    """(probability, word, gram), likeliest first; the first `limit` are those to rely on."""
    for depth in (limit + 2, DEEPEST) if limit + 2 < DEEPEST else (limit,):
        scored = [
            (probability(levels, view, w), w) for w in candidate_words(levels, view, "", depth)
        ]
        ranked = sorted(
            ((p, word, gram) for (p, gram), word in scored), key=lambda r: (-r[0], r[1])
        )
        # No word that was left out can have more than the last weight taken at each level.
        tops = [(level.index.top(level.prefix, view, depth), level.scale) for level in levels]
        bound = sum(top[-1][1] * scale for top, scale in tops if len(top) == depth)
        if not bound or ranked[limit - 1][0] > bound:
            break
    return ranked
