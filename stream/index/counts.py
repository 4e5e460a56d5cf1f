"""The live counts of all segments, in one table, kept by whoever builds the index."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from stream.core.compiling import Array
from stream.core.count_config import CountConfig
from stream.core.gram import Numbers
from stream.index.rows import row_maker, scope_of
from stream.index.table import Allocate, Table, joined, private_memory
from stream.store.cells import NEVER
from stream.store.keys import gram_and_segment
from stream.store.measuring import Counted

# New grams are merged at the latest when this many wait, or a tenth of the table.
_MOST_WAITING = 30_000


class LiveCounts:
    """The views are the windows, and then their blend.

    Most changes are to grams that have their rows already, and take no Python for each.
    """

    changed: bool
    _earliest: Array
    _new_count: int

    def __init__(self, config: CountConfig, floor: int) -> None:
        self._config, self._floor = config, floor
        self._windows = windows = len(config.windows_s)
        self.table = Table.empty(windows + 1, windows, floor)
        # Shorter windows get a bonus in the blend, so that what is rising ranks higher.
        self._bonuses = np.array(
            [round((config.windows_s[-1] / s) ** (1 / 3)) for s in config.windows_s]
        )
        # For each row, its gram's own row. A gram has others that let it be found in other ways.
        self._owners = np.zeros(0, np.int32)
        # For each window and own row, the oldest tick that counts. The gram must be counted again
        # when that tick leaves the window.
        self._oldest = np.zeros((windows, 0), np.uint32)
        self._forget_changes()

    def put(self, names: Sequence[str], counts: Numbers, oldest: Numbers) -> None:
        """As `take`, from a row of counts and of oldest ticks for each window."""
        self.take(Counted(joined(names), np.vstack([counts, oldest]).T.astype(np.uint32)))

    def take(self, counted: Counted) -> None:
        """Set grams' counts. Those under the floor are removed."""
        rows, numbers = self.table.rows_named(counted.names), counted.numbers
        is_known = rows >= 0
        if is_known.any():
            own, ticks = rows[is_known], numbers[is_known, self._windows :].T
            self._recounted.append((own, numbers[is_known, : self._windows]))
            self._oldest[:, own] = ticks
            self._earliest = np.minimum(self._earliest, ticks.min(axis=1))
        if not is_known.all():
            names = compress(counted.names.split(b"\0"), (~is_known).tolist())
            places = range(self._new_count, self._new_count + len(rows) - is_known.sum())
            self._new.update(zip(names, places, strict=True))
            self._new_numbers.append(numbers[~is_known])
            self._new_count = places.stop
            if len(self._new) > max(_MOST_WAITING, self.table.sizes.rows // 10):
                self.merge()
        self.changed |= bool(len(rows))

    def due(self, horizons: list[int]) -> list[bytes]:
        """The stored names of the grams that have lost a vote from a window."""
        ticks, names = np.array(horizons, np.uint32), []
        if (self._earliest < ticks).any():
            rows = np.flatnonzero((self._oldest < ticks[:, None]).any(axis=0))
            names = self.table.names_of(rows)
        if self._new:
            is_due = (self._numbers_of_new()[:, self._windows :] < ticks).sum(axis=1)
            names += compress(self._new, is_due.tolist())
        return names

    def merge(self, allocate: Allocate = private_memory) -> Table:
        old = self.table
        added, added_owners, added_oldest = self._rows_of_new()
        rows, counts = self._rows_recounted()
        changes, sources = old.changes_with(rows, self._weights(counts), added)
        self.table, origins = old.merged(changes, allocate)

        # Each row's place among the old rows and then the added ones.
        changed = np.flatnonzero(origins < 0)
        origins[changed] = np.where(sources < 0, old.sizes.rows + ~sources, sources)[
            ~origins[changed]
        ]
        moved = np.empty(old.sizes.rows + added.sizes.rows, np.int32)
        moved[origins] = np.arange(len(origins), dtype=np.int32)
        owners = np.concatenate([self._owners, added_owners + old.sizes.rows])
        self._owners = moved.take(owners.take(origins))
        self._oldest = np.hstack([self._oldest, added_oldest]).take(origins, axis=1)
        self._forget_changes()
        return self.table

    def _rows_recounted(self) -> tuple[Array, Array]:
        """All the rows of the grams that have new counts, and those counts."""
        if not self._recounted:
            return self._owners[:0], np.zeros((0, self._windows), np.uint32)
        own, counts = map(np.concatenate, zip(*self._recounted, strict=True))
        latest = np.full(len(self._owners), -1, np.int32)
        latest[own] = np.arange(len(own))
        latest = latest.take(self._owners)
        rows = np.flatnonzero(latest >= 0)
        return rows, counts.take(latest[rows], axis=0)

    def _rows_of_new(self) -> tuple[Table, Array, Array]:
        """A table of the rows that new grams take, with each one's owner and oldest ticks."""
        numbers = self._numbers_of_new()
        is_shown = numbers[:, self._windows - 1] >= self._floor
        # For each key, its gram's place in `numbers`, its traits, and whether it is the gram's own,
        # as one number: that sorts and converts much faster than a tuple.
        found: dict[str, int] = {}
        segment = None
        for number, name in compress(enumerate(self._new), is_shown.tolist()):
            gram, its_segment = gram_and_segment(name.decode())
            if its_segment != segment:
                segment = its_segment
                rows, scope = row_maker(self._config.language_of(segment)).rows, scope_of(segment)
            own = scope + gram
            for key, traits in rows(gram, scope):
                found[key] = number << 32 | traits << 1 | (key == own)
        keys = sorted(found)
        packed = np.fromiter(map(found.__getitem__, keys), np.int64, len(keys))
        grams, traits_, is_own = packed >> 32, (packed & 0xFFFF_FFFF) >> 1, packed & 1
        own_rows = np.empty(len(numbers), np.int32)
        own_rows[grams[is_own > 0]] = np.flatnonzero(is_own)
        counts, oldest = np.split(numbers[grams], 2, axis=1)
        table = self.table.changes(joined(keys), self._weights(counts), traits_)
        return table, own_rows[grams], np.where(is_own, oldest.T, np.uint32(NEVER))

    def _numbers_of_new(self) -> Array:
        latest = np.fromiter(self._new.values(), np.int64, len(self._new))
        return np.concatenate(self._new_numbers).take(latest, axis=0)

    def _weights(self, counts: Array) -> Array:
        """A row for each view, from a row of counts for each gram."""
        by_window = counts.T.astype(np.int64, order="C")
        is_shown = by_window >= self._floor
        blend = (self._bonuses[:, None] * by_window * is_shown).sum(axis=0)
        weights: Array = np.vstack([by_window, blend]) * is_shown[-1]
        return weights

    def _forget_changes(self) -> None:
        self.changed = False
        self._earliest = self._oldest.min(axis=1, initial=NEVER)
        # Own rows, and their counts. A later pair overrules an earlier one.
        self._recounted: list[tuple[Array, Array]] = []
        # The grams that have no row, each with the place of its latest numbers.
        self._new: dict[bytes, int] = {}
        self._new_numbers: list[Array] = [np.zeros((0, 2 * self._windows), np.uint32)]
        self._new_count = 0
