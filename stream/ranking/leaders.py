"""The heaviest grams of one wide prefix in one view, kept right as counts change."""

from collections.abc import Sequence
from operator import itemgetter
from typing import TypeAlias

from stream.core.gram import Gram

Ranked: TypeAlias = Sequence[tuple[Gram, int]]

# A lookup reads DEEPEST grams at most. The rest are spares for when leaders drop out.
DEEPEST = 128
KEPT = 192

_weight = itemgetter(1)


def by_weight(in_text_order: list[tuple[Gram, int]]) -> Ranked:
    """Heaviest first, then by text, without the weightless."""
    in_text_order.sort(key=_weight, reverse=True)
    if in_text_order and not in_text_order[-1][1]:
        return list(filter(_weight, in_text_order))
    return in_text_order


class Leaders:
    """Holds every gram that ranks at or before the bar: `(bar_weight, bar_gram)`."""

    __slots__ = ("_changes", "_ranked", "bar_gram", "bar_weight")

    def __init__(self, ranked: Ranked, known: int = KEPT) -> None:
        """`ranked` is complete, or right in its first `known` places at least."""
        self._changes: dict[Gram, int] = {}
        # No bar: these are all the grams there are.
        self.bar_weight, self.bar_gram = 0, ""
        self._keep(ranked, known)

    def note(self, gram: Gram, weight: int) -> None:
        """Take the new weight of a gram that was, or now is, as heavy as the bar."""
        self._changes[gram] = weight
        if len(self._changes) > 2 * KEPT:
            self.ranked()

    def ranked(self) -> Ranked:
        if self._changes:
            weights = dict(self._ranked) | self._changes
            self._changes = {}
            bar, last = self.bar_weight, self.bar_gram
            over = [p for p in weights.items() if p[1] > bar or (p[1] == bar and p[0] <= last)]
            self._keep(by_weight(sorted(over)), KEPT)
        return self._ranked

    def _keep(self, ranked: Ranked, most: int) -> None:
        if len(ranked) >= most:
            ranked = ranked[:most]
            self.bar_gram, self.bar_weight = ranked[-1]
        # The garbage collector soon stops walking a tuple, but never a list.
        self._ranked = tuple(ranked)
