"""The live counts of all segments, in one table, kept by whoever builds the index."""

from collections.abc import Sequence

import numpy as np

from stream.core.count_config import CountConfig
from stream.core.floor import at_floor
from stream.core.gram import Numbers
from stream.index.layout import SCOPE_END
from stream.index.rows import row_maker, scope_of
from stream.index.table import Allocate, Table, joined, private_memory
from stream.store.cells import NEVER, measure
from stream.store.keys import SEGMENT_MARK, gram_and_segment
from stream.store.shards import Found

# Changes are merged at the latest when this many wait, or a tenth of the table.
_MOST_WAITING = 20_000


class LiveCounts:
    """The views are the windows, and then their blend."""

    def __init__(self, config: CountConfig, floor: int) -> None:
        self._config, self._floor = config, floor
        windows = len(config.windows_s)
        self.table = Table.empty(windows + 1, windows, floor)
        # Shorter windows get a bonus in the blend, so that what is rising ranks higher.
        self._bonuses = np.array(
            [round((config.windows_s[-1] / s) ** (1 / 3)) for s in config.windows_s]
        )
        # For each window and row, the oldest tick that counts: NEVER - 1 in a row that follows
        # from another. The gram must be counted again when that tick leaves the window.
        self._oldest = np.zeros((windows, 0), np.uint32)
        self._earliest = [NEVER] * windows
        self._forget_waiting()

    @property
    def changed(self) -> bool:
        return bool(self._waiting)

    def take(self, found: Found) -> None:
        if found.names:
            self.put(found.names, *measure(found.records, found.horizons))

    def put(self, names: Sequence[str], counts: Numbers, oldest: Numbers) -> None:
        """Set grams' counts, by stored name. Those under the floor are removed."""
        self._columns.append(np.vstack([counts * at_floor(names, counts, self._floor), oldest]))
        waiting, segment = self._waiting, None
        for number, name in enumerate(names, self._grams_waiting):
            gram, its_segment = gram_and_segment(name)
            if its_segment != segment:
                segment = its_segment
                rows, scope = row_maker(self._config.language_of(segment)).rows, scope_of(segment)
            for key, traits in rows(gram, scope):
                waiting[key] = number, traits, key == scope + gram
        self._grams_waiting += len(names)
        if len(waiting) > max(_MOST_WAITING, self.table.sizes.rows // 10):
            self.merge()

    def merge(self, allocate: Allocate = private_memory) -> Table:
        keys = sorted(self._waiting)
        about = np.array(list(map(self._waiting.__getitem__, keys)), np.int64).reshape(-1, 3)
        counts, oldest = np.split(np.hstack(self._columns)[:, about[:, 0]], 2)
        blend = self._bonuses @ np.where(counts >= self._floor, counts, 0)
        changes = self.table.changes(joined(keys), np.vstack([counts, blend]), about[:, 1])
        self.table, origins = self.table.merged(changes, allocate)
        oldest = np.where(about[:, 2], oldest.clip(max=NEVER - 1), NEVER - 1).astype(np.uint32)
        changed = np.flatnonzero(origins < 0)
        kept = self._oldest if self._oldest.size else np.zeros((len(oldest), 1), np.uint32)
        self._oldest = kept.take(origins, axis=1, mode="clip")
        self._oldest[:, changed] = oldest[:, ~origins[changed]]
        self._earliest = self._oldest.min(axis=1, initial=NEVER - 1).tolist()
        self._forget_waiting()
        return self.table

    def due(self, horizons: list[int]) -> list[str]:
        """The stored names of the merged grams that have lost a vote from a window."""
        slid = [w for w, horizon in enumerate(horizons) if self._earliest[w] < horizon]
        names = []
        for row in {
            r for w in slid for r in np.flatnonzero(self._oldest[w] < horizons[w]).tolist()
        }:
            segment, _, gram = self.table.key(row).partition(SCOPE_END)
            names.append(f"{gram}{SEGMENT_MARK}{segment}" if segment else gram)
        return names

    def _forget_waiting(self) -> None:
        # For each key: its gram's column, its traits, and whether it is the gram's own.
        self._waiting: dict[str, tuple[int, int, bool]] = {}
        self._columns = [np.zeros((2 * len(self._bonuses), 0), np.int64)]
        self._grams_waiting = 0
