"""All the seeds of one segment, ready for lookups."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from stream.index.catalogue import Catalogue
from stream.index.layout import IS_PUBLIC, SCOPE_END
from stream.index.seed import Seed
from stream.index.table import Table

# The table's views: what is left of the imported counts, which weigh as voters do; and all counts.
IMPORTED, SEEDED = 0, 1


class Seeded(NamedTuple):
    table: Table
    catalogue: Catalogue | None
    category_names: list[str]
    is_fading: bool

    @classmethod
    def of(
        cls, seeds: Sequence[Seed], language: str, floor: int, now_ms: int, window_s: int
    ) -> Self:
        table = Table.empty(views=2, windows=2, floor=1)
        for seed in seeds:
            counts, imported, traits = (
                np.frombuffer(packed, "<i4") for packed in (seed.counts, seed.imported, seed.traits)
            )
            # The floor may have been raised since.
            hidden = imported * (imported < floor)
            left = float(np.clip(1 - (now_ms - seed.made_ms) / 1000 / window_s, 0, 1))
            weights = np.vstack([np.ceil((imported - hidden) * left), counts - hidden])
            table = table.merged(
                table.changes(seed.keys, weights, traits | IS_PUBLIC * (counts > imported)),
                adding=True,
            )[0]
        stored = [seed.catalogue for seed in seeds if seed.catalogue]
        names = sorted({name for rows in stored for name in rows.category_names})
        catalogue = None
        if stored:
            words = [key[2:] for key in table.keys(*table.span(SCOPE_END + "1"))]
            catalogue = Catalogue.of(stored, words, names, language)
        return cls(table, catalogue, names, bool(table.weights[IMPORTED].any()))
