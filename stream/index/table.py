"""A table of keys and weights. It never changes: a merge with some changes makes the next one."""

import mmap
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from stream.core.compiling import Array, new_record, place_of
from stream.core.search import DEFAULT_SEGMENT
from stream.index import filling, search
from stream.index.layout import BLOCK, HAS_FORM, PREDECESSORS, SCOPE_END, SLACK, TABLE, TRAITS
from stream.index.rows import IN_CATEGORY

# Gives that many bytes to build a table in.
Allocate = Callable[[int], Array]
Plan = Mapping[str, tuple[Any, int]]

HEAVIEST = 2**31 - 1


def private_memory(size: int) -> Array:
    """Unlike the heap's, it goes back to the system when it is let go of."""
    return np.frombuffer(mmap.mmap(-1, size), np.uint8)


def lay_out(plan: Plan, memory: Array | None) -> tuple[dict[str, Array], int]:
    """Arrays of the planned types and sizes, one after another, and the bytes that they take."""
    arrays, at = {}, 0
    for name, (item, count) in plan.items():
        size = np.dtype(item).itemsize * count
        if memory is not None:
            arrays[name] = memory[at : at + size].view(item)
        at += -(-size // 8) * 8
    return arrays, at


class Sizes(NamedTuple):
    rows: int
    text_bytes: int
    views: int
    windows: int
    floor: int

    def plan(self) -> Plan:
        blocks = -(-self.rows // BLOCK)
        return {
            "sizes": (np.int64, len(self)),
            "peaks": (np.int64, self.views * 2 * blocks),
            "sums": (np.int64, self.views * (blocks + 1)),
            "starts": (np.int32, self.rows + 1),
            "weights": (np.int32, self.views * self.rows),
            "facts": (np.int32, self.rows * (PREDECESSORS + self.windows)),
            "text": (np.uint8, self.text_bytes + SLACK),
        }


class Table:
    def __init__(self, memory: Array) -> None:
        self.sizes = sizes = Sizes(*memory[: 8 * len(Sizes._fields)].view(np.int64).tolist())
        arrays, size = lay_out(sizes.plan(), memory)
        self.memory, self.text, self.starts = memory[:size], arrays["text"], arrays["starts"]
        self.weights = arrays["weights"].reshape(sizes.views, sizes.rows)
        self.facts = arrays["facts"].reshape(sizes.rows, PREDECESSORS + sizes.windows)
        places = [place_of(arrays[name]) for name in (TABLE.names or ()) if name in arrays]
        numbers = sizes.rows, -(-sizes.rows // BLOCK), sizes.views, sizes.windows, sizes.floor
        self.record = np.array([(*places, *numbers)], TABLE)[0]
        # Only the table's maker has these.
        self._links = np.zeros((2, 0), np.int32)

    @classmethod
    def blank(cls, sizes: Sizes, allocate: Allocate = private_memory) -> Self:
        memory = allocate(lay_out(sizes.plan(), None)[1])
        memory[: 8 * len(sizes)].view(np.int64)[:] = sizes
        return cls(memory)

    @classmethod
    def empty(cls, views: int, windows: int, floor: int) -> Self:
        return cls.blank(Sizes(0, 0, views, windows, floor))

    def changes(self, keys: bytes, weights: Array, traits: Sequence[int] | Array) -> Table:
        """Changes to this table, from sorted keys that each end in a zero byte."""
        text = np.frombuffer(keys, np.uint8)
        made = Table.blank(self.sizes._replace(rows=len(traits), text_bytes=len(text)))
        made.text[: len(text)], made.starts[1:] = text, np.flatnonzero(text == 0) + 1
        made.weights[:], made.facts[:, TRAITS] = np.minimum(weights, HEAVIEST), traits
        return made

    def changes_with(self, rows: Array, weights: Array, added: Table) -> tuple[Table, Array]:
        """Changes that give some rows new weights, beside other changes, which overrule them.

        Also gives each one's origin: one of the rows, or the complement of one of `added`.
        """
        places, found = np.empty((2, added.sizes.rows), np.int64)
        search.locate(self.record, added.record, places, found)
        if found.any():
            kept = ~np.isin(rows, places[found > 0])
            rows, weights = rows[kept], weights[:, kept]
        others = ~np.arange(added.sizes.rows)
        origins = np.insert(rows.astype(np.int32), rows.searchsorted(places), others)
        size = int((self.starts[rows + 1] - self.starts[rows]).sum()) + added.sizes.text_bytes
        made = Table.blank(self.sizes._replace(rows=len(origins), text_bytes=size))
        filling.copy_rows(made.record, self.record, added.record, origins)
        made.weights[:, origins >= 0] = np.minimum(weights, HEAVIEST)
        return made, origins

    def merged(
        self, changes: Table, allocate: Allocate = private_memory, *, adding: bool = False
    ) -> tuple[Table, Array]:
        """The next table, and each row's origin: an old row, or the complement of a change's.

        A change replaces a row's weights, or is added to them. No votes remove the row.
        """
        places, found = np.empty((2, changes.sizes.rows), np.int64)
        search.locate(self.record, changes.record, places, found)
        known = found > 0
        if adding:
            both = changes.weights[:, known].astype(np.int64) + self.weights[:, places[known]]
            changes.weights[:, known] = np.minimum(both, HEAVIEST)
            changes.facts[known, TRAITS] |= self.facts[places[known], TRAITS]
        alive = changes.weights[self.sizes.windows - 1] > 0
        added, gone = alive & ~known, places[known & ~alive]
        growth = (
            np.diff(changes.starts)[added].sum() - (self.starts[gone + 1] - self.starts[gone]).sum()
        )
        sizes = self.sizes._replace(
            rows=self.sizes.rows + int(added.sum()) - len(gone),
            text_bytes=self.sizes.text_bytes + int(growth),
        )
        origins, moved = np.empty(sizes.rows, np.int32), np.empty(self.sizes.rows, np.int32)
        filling.trace_rows(places, known, alive, origins, moved)
        table = Table.blank(sizes, allocate)
        filling.copy_rows(table.record, self.record, changes.record, origins)
        table._links = np.empty((2, sizes.rows), np.int32)
        for links, old_links in zip(table._links, self._links, strict=True):
            filling.carry_links(links, old_links, origins, moved)
        filling.seek_links(table.record, table._links)
        lost = self._links[:, gone]
        table._renew_facts(np.flatnonzero(origins < 0), moved[lost[lost >= 0]])
        filling.plant_trees(table.record)
        return table, origins

    def _renew_facts(self, changed: Array, bereft: Array) -> None:
        """Those of the changed rows, of the rows that they link to, and of any that lost a link."""
        stale = np.zeros(self.sizes.rows - filling.UNSOUGHT, np.bool_)
        stale[changed] = stale[self._links[:, changed]] = stale[bereft] = True
        stale[filling.UNSOUGHT :] = False
        rows = np.flatnonzero(stale)
        self.facts[rows, TRAITS] &= ~HAS_FORM
        self.facts[rows, TRAITS + 1 :] = 0
        filling.add_up_facts(self.record, self._links, stale)

    def span(self, prefix: str) -> tuple[int, int]:
        """The rows whose keys start so."""
        needle = Needle(prefix)
        low, high = search.rows_starting(self.record, needle.record, needle.size)
        return low, high

    def row(self, key: str) -> int | None:
        low, high = self.span(key)
        return low if low < high and self.key(low) == key else None

    def rows_named(self, names: bytes) -> Array:
        """Each gram's own row, or -1, from stored names that each end in a zero byte."""
        text, source = np.frombuffer(names + bytes(SLACK), np.uint8), new_record(TABLE)
        source["text"], rows = place_of(text), np.empty(names.count(0), np.int64)
        search.find_named(self.record, source, rows)
        return rows

    def names_of(self, rows: Array) -> list[bytes]:
        """The stored names of the grams whose own rows these are."""
        names = np.empty((self.starts[rows + 1] - self.starts[rows]).sum(), np.uint8)
        return names[: search.put_names(self.record, rows, names)].tobytes().split(b"\0")[:-1]

    def key(self, row: int) -> str:
        return str(self.text[self.starts[row] : self.starts[row + 1] - 1].data, "utf-8")

    def keys(self, low: int, high: int) -> list[str]:
        return str(self.text[self.starts[low] : self.starts[high]].data, "utf-8").split("\0")[:-1]


def joined(keys: Sequence[str]) -> bytes:
    return "\0".join([*keys, ""]).encode()


class Needle:
    """A text for compiled code to search by: a table's record with nothing but that text."""

    _spare: ClassVar[list[tuple[bytearray, Array, Any]]] = []

    def __init__(self, text: str) -> None:
        encoded = text.encode(errors="replace")
        self.size = len(encoded)
        # Making a record takes longer than a search does, so each is used again.
        try:
            self._parts = self._spare.pop()
        except IndexError:
            self._parts = self._made(1_024)
        if len(self._parts[0]) < self.size + SLACK:
            self._parts = self._made(self.size + SLACK)
        self._parts[0][: self.size], self.record = encoded, self._parts[2]

    def __del__(self) -> None:
        self._spare.append(self._parts)

    @staticmethod
    def _made(size: int) -> tuple[bytearray, Array, Any]:
        text = bytearray(size)
        array, record = np.frombuffer(text, np.uint8), new_record(TABLE)
        record["text"] = place_of(array)
        return text, array, record


def segments_in(table: Table) -> list[str]:
    names, row = [], 0
    while row < table.sizes.rows:
        scope = table.key(row).partition(SCOPE_END)[0]
        segment, in_category, _ = scope.partition(IN_CATEGORY)
        row = table.span(segment + (in_category or SCOPE_END))[1]
        names += [] if in_category else [segment or DEFAULT_SEGMENT]
    return names
