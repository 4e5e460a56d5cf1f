"""Language models: how likely a word is after some others.

A model turns a context into levels, longest context first. A level is the n-grams that continue one
context, with the share of the probability that they divide among them.
"""

from collections.abc import Sequence
from typing import Final

import msgspec

from stream.core.errors import QuerygramError
from stream.core.gram import Gram
from stream.ranking.index import DEEPEST, GramIndex, Tally
from stream.ranking.neighbours import EMPTY

MLE: Final = "mle"
STUPID_BACKOFF: Final = "stupid-backoff"
KNESER_NEY: Final = "kneser-ney"
MODELS: Final = (MLE, STUPID_BACKOFF, KNESER_NEY)
DEFAULT_MODEL: Final = STUPID_BACKOFF

BACKOFF: Final = 0.4

_Discounts = tuple[float, float, float]
_USUAL_DISCOUNTS: _Discounts = (0.5, 1.0, 1.5)


class Level(msgspec.Struct, gc=False):
    # The kind and the context: a gram is this and a word.
    prefix: str
    view: int
    # The probability that each unit of weight is worth.
    scale: float
    discounts: _Discounts | None = None


def checked_model(name: str | None) -> str:
    if name is not None and name not in MODELS:
        raise QuerygramError(f"there is no model {name!r}: the models are {', '.join(MODELS)}")
    return name or DEFAULT_MODEL


def levels_of(model: str, index: GramIndex, view: int, context: Sequence[str]) -> list[Level]:
    if model == KNESER_NEY:
        return _kneser_ney_levels(index, view, context)
    levels, share = [], 1.0
    for gram, prefix in _contexts(context):
        if total := index.weight_after(gram, view):
            if model == MLE:
                # Relative frequency after the longest context that anything has followed.
                return [Level(prefix, view, 1 / total)]
            levels.append(Level(prefix, view, share / total))
        # Stupid Backoff (Brants et al. 2007): the same, times 0.4 for each word dropped.
        share *= BACKOFF
    return levels


def _contexts(context: Sequence[str]) -> list[tuple[Gram, str]]:
    """The context and each shorter end of it: as a gram, and as the start of those after it."""
    contexts, text = [(EMPTY, "1")], ""
    for word in reversed(context):
        text = f"{word} {text}"
        words = len(contexts)
        contexts.insert(0, ("012345"[words] + text[:-1], "12345"[words] + text))
    return contexts


def _kneser_ney_levels(index: GramIndex, view: int, context: Sequence[str]) -> list[Level]:
    """Interpolated modified Kneser-Ney (Chen and Goodman 1998).

    The longest context uses voters, and the shorter ones use numbers of predecessors. The last
    level isn't discounted, since no unseen word needs a share.
    """
    levels, share, lower_view = [], 1.0, index.predecessors_view(view)
    for _, prefix in _contexts(context):
        tally = index.tally(prefix, view)
        if tally.weight and prefix == "1":
            levels.append(Level(prefix, view, share / tally.weight))
        elif tally.weight:
            one, two, more = discounts = _discounts(index.tally(prefix[0], view))
            levels.append(Level(prefix, view, share / tally.weight, discounts))
            others = tally.grams - tally.ones - tally.twos
            share *= (one * tally.ones + two * tally.twos + more * others) / tally.voters
        view = lower_view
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


def probability(index: GramIndex, levels: Sequence[Level], word: str) -> tuple[float, Gram]:
    """A word's probability, and the longest n-gram that speaks for it."""
    total, longest = 0.0, ""
    for level in levels:
        gram = level.prefix + word
        number = index.numbers.get(gram)
        if number and index.voters[number] and (weight := index.weights[level.view][number]):
            longest = longest or gram
            if level.discounts is None:
                return total + weight * level.scale, longest
            count = index.counts[level.view][number]
            total += weight * level.scale * (1 - level.discounts[min(count, 3) - 1] / count)
    return total, longest


def ranked_words(
    index: GramIndex, levels: Sequence[Level], limit: int
) -> list[tuple[float, str, Gram]]:
    """(probability, word, gram), likeliest first; the first `limit` are those to rely on."""
    for depth in (limit + 2, DEEPEST) if limit + 2 < DEEPEST else (limit,):
        tops = [(level, index.top(level.prefix, level.view, depth)) for level in levels]
        words = {gram[len(level.prefix) :] for level, top in tops for gram, _ in top}
        scored = [(probability(index, levels, word), word) for word in words]
        ranked = sorted(
            ((p, word, gram) for (p, gram), word in scored), key=lambda r: (-r[0], r[1])
        )
        # No word that was left out can have more than the last weight taken at each level.
        bound = sum(top[-1][1] * level.scale for level, top in tops if len(top) == depth)
        if not bound or ranked[limit - 1][0] > bound:
            break
    return ranked
