"""One segment's grams in a table, for code that isn't compiled."""

from collections.abc import Sequence
from itertools import compress
from operator import itemgetter

import numpy as np

from stream.core.compiling import Array
from stream.core.gram import CATEGORY, WRITTEN, Counts, Gram
from stream.index.layout import IS_PUBLIC, TRAITS
from stream.index.rows import DISPLAY, ROTATED
from stream.index.table import Table

Ranked = Sequence[tuple[Gram, int]]

_FEW_ROWS = 32


class Grams:
    def __init__(self, table: Table, scope: str) -> None:
        self.table, self.scope = table, scope
        self.longest = table.sizes.windows - 1

    def __len__(self) -> int:
        spans = [self.span(prefix) for prefix in ("", DISPLAY, ROTATED)]
        return sum(
            sign * (high - low) for sign, (low, high) in zip((1, -1, -1), spans, strict=True)
        )

    def __contains__(self, gram: Gram) -> bool:
        return self.row(gram) is not None

    @property
    def has_categories(self) -> bool:
        low, high = self.span(CATEGORY)
        return low < high

    def span(self, prefix: str) -> tuple[int, int]:
        return self.table.span(self.scope + prefix)

    def row(self, gram: Gram) -> int | None:
        return self.table.row(self.scope + gram)

    def gram(self, row: int) -> Gram:
        return self.table.key(row)[len(self.scope) :]

    def weights(self, low: int, high: int, view: int) -> Array:
        """0 where a window is under the floor."""
        own = self.table.weights[view, low:high]
        return own * (own >= self.table.sizes.floor)

    def weight(self, gram: Gram, view: int) -> int:
        row = self.row(gram)
        weight = 0 if row is None else int(self.table.weights[view, row])
        return weight if weight >= self.table.sizes.floor else 0

    def count(self, gram: Gram, view: int) -> int:
        """The voters in a view's window. For the blend, that is the longest."""
        return self.weight(gram, min(view, self.longest))

    def top(self, prefix: str, view: int, limit: int) -> Ranked:
        """Up to `limit` grams with their weights: heaviest first, then by text."""
        low, high = self.span(prefix)
        if high - low > _FEW_ROWS:
            weights = self.weights(low, high, view)
            return [(self.gram(low + at), int(weights[at])) for at in heaviest(weights, limit)]
        # NumPy takes longer to start than Python does to finish.
        grams = [key[len(self.scope) :] for key in self.table.keys(low, high)] if low < high else []
        pairs = zip(grams, self.table.weights[view, low:high].tolist(), strict=True)
        shown = [pair for pair in pairs if pair[1] >= self.table.sizes.floor]
        return sorted(shown, key=itemgetter(1), reverse=True)[:limit]

    def mass(self, prefix: str, view: int) -> int:
        return int(self.weights(*self.span(prefix), view).sum())

    def all_counts(self, prefix: str = "") -> dict[Gram, Counts]:
        low, high = self.span(prefix)
        grams = [key[len(self.scope) :] for key in self.table.keys(low, high)]
        counts = zip(*self.table.weights[: self.longest + 1, low:high].tolist(), strict=True)
        own = (gram[0] not in (DISPLAY, ROTATED) for gram in grams)
        return dict(compress(zip(grams, counts, strict=True), own))

    def counts_of(self, prefix: str) -> dict[str, int]:
        """In text order: what follows the prefix in each gram, and its longest window's count."""
        low, high = self.span(prefix)
        texts = [key[len(self.scope + prefix) :] for key in self.table.keys(low, high)]
        return dict(zip(texts, self.table.weights[self.longest, low:high].tolist(), strict=True))

    def forms_of(self, gram: Gram) -> dict[str, int]:
        return self.counts_of(f"{WRITTEN}{gram}\t")

    def is_public(self, gram: Gram) -> bool:
        row = self.row(gram)
        return row is not None and bool(self.table.facts[row, TRAITS] & IS_PUBLIC)


def heaviest(weights: Array, limit: int) -> list[int]:
    """The places of the highest weights but 0, the first of equal ones first."""
    bar = np.partition(weights, -limit)[-limit] if len(weights) > limit else 0
    (over,) = (weights >= bar if bar else weights).nonzero()
    places: list[int] = over[(-weights[over]).argsort(kind="stable")[:limit]].tolist()
    return places
