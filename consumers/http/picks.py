"""Whether suggestions get used. Anyone may report a pick, so what it can cost is bounded."""

import asyncio
from collections import Counter, defaultdict
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from consumers.metrics import declared as metrics
from stream.core.errors import UnavailableError
from stream.core.search import DEFAULT_SEGMENT, MAX_QUERY_CHARS, MAX_SEGMENT_CHARS
from stream.core.settings import Settings
from stream.index.reader import IndexReader
from stream.store.picks import Sum, add_sums, admit_variants, read_sums
from stream.store.store import Store

DEFAULT_VARIANT = "default"
OTHER_VARIANT = "other"
# Different names held between two saves. Redis admits fewer still.
_MOST_UNSAVED_VARIANTS = 100
_SOURCE = "source:"

# To JSON Schema, as to JavaScript, 4.0 is a whole number too.
_Characters = Annotated[float, Meta(ge=0, le=MAX_QUERY_CHARS, multiple_of=1)]
_Source = Literal["query", "ngram", "fuzzy", "seed", "pinned", "history", "trending"]

_COUNTERS = {
    "lists": metrics.lists_offered,
    "positions": metrics.pick_positions,
    "saved": metrics.keystrokes_saved,
    "characters": metrics.search_characters,
}


class Pick(msgspec.Struct, forbid_unknown_fields=True):
    """A search that was submitted after a list had been shown."""

    position: Annotated[
        Annotated[float, Meta(ge=0, le=100, multiple_of=1)] | None,
        Meta(description="The row that was taken, from 1. Null or 0 if none was."),
    ] = None
    source: Annotated[_Source | None, Meta(description="Where that row came from.")] = None
    typed: Annotated[_Characters, Meta(description="The characters that were typed.")] = 0
    length: Annotated[
        _Characters | None, Meta(description="The characters of the submitted search.")
    ] = None
    segment: Annotated[str, Meta(max_length=MAX_SEGMENT_CHARS)] | None = None
    variant: Annotated[
        Annotated[str, Meta(pattern=r"^[A-Za-z0-9_.-]{1,32}$(?!\n)")] | None,
        Meta(description="The arm of an A/B test."),
    ] = None


class VariantUse(msgspec.Struct):
    variant: str
    lists: int
    picks: int
    pick_rate: float
    mean_position: float | None
    keystrokes_saved: int
    # Of the characters of all the searches, picked or not.
    share_saved: float | None
    sources: dict[str, int]


class PickReport(msgspec.Struct):
    days: int
    variants: list[VariantUse]


class PickCounter:
    """Picks are added up here, and saved to Redis and the metrics twice a second."""

    def __init__(self, store: Store, settings: Settings, reader: IndexReader) -> None:
        self._store, self._reader = store, reader
        self._named_segments = {*settings.public_segments, *settings.segment_tokens}
        self._segments = self._named_segments
        self._unsaved: Counter[Sum] = Counter()
        self._in_turn = asyncio.Lock()
        self._variants: set[str] = set()

    def add(self, pick: Pick) -> None:
        variant = pick.variant or DEFAULT_VARIANT
        if len(self._variants) < _MOST_UNSAVED_VARIANTS:
            self._variants.add(variant)
        elif variant not in (DEFAULT_VARIANT, *self._variants):
            variant = OTHER_VARIANT
        # One that doesn't exist counts only among all segments.
        segment = pick.segment or DEFAULT_SEGMENT
        segment = segment if segment in self._segments else ""
        length = pick.typed if pick.length is None else pick.length
        amounts = {"lists": 1, "characters": length}
        if pick.position:
            amounts[_SOURCE + (pick.source or "unknown")] = 1
            amounts |= {"positions": pick.position, "saved": max(0, length - pick.typed)}
        self._unsaved.update({Sum(variant, name, segment): int(n) for name, n in amounts.items()})

    async def save(self) -> None:
        async with self._in_turn:
            await self._save()

    async def _save(self) -> None:
        if index := self._reader.index:
            self._segments = {*self._named_segments, *index.segment_names()}
        if not self._unsaved:
            return
        always = {DEFAULT_VARIANT, OTHER_VARIANT}
        asked = self._variants - always
        admitted = always | await admit_variants(self._store.connection, asked)
        unsaved, self._unsaved, self._variants = self._unsaved, Counter(), set()
        sums: Counter[Sum] = Counter()
        for key, amount in unsaved.items():
            if key.variant in admitted:
                sums[key] += amount
            elif key.variant in asked:
                sums[key._replace(variant=OTHER_VARIANT)] += amount
            else:
                # It came while Redis was being asked.
                self._unsaved[key] = amount
                self._variants.add(key.variant)
        try:
            await add_sums(self._store.connection, sums, self._store.clock_ms())
        except UnavailableError:
            self._unsaved.update(sums)
            self._variants.update(key.variant for key in sums)
            raise
        for (variant, name, _), amount in sums.items():
            if name in _COUNTERS:
                _COUNTERS[name].labels(variant).inc(amount)
            else:
                metrics.picks.labels(variant, name.removeprefix(_SOURCE)).inc(amount)

    async def report(self, days: int, segment: str | None) -> PickReport:
        await self.save()
        by_variant: defaultdict[str, Counter[str]] = defaultdict(Counter)
        sums = await read_sums(self._store.connection, days, self._store.clock_ms())
        for key, amount in sums.items():
            if segment in (None, key.segment):
                by_variant[key.variant][key.name] += amount
        return PickReport(days, [_use(name, by_variant[name]) for name in sorted(by_variant)])


def _use(variant: str, sums: Counter[str]) -> VariantUse:
    sources = {n.removeprefix(_SOURCE): c for n, c in sums.most_common() if n.startswith(_SOURCE)}
    picks = sum(sources.values())
    return VariantUse(
        variant=variant,
        lists=sums["lists"],
        picks=picks,
        pick_rate=_ratio(picks, sums["lists"]) or 0.0,
        mean_position=_ratio(sums["positions"], picks),
        keystrokes_saved=sums["saved"],
        share_saved=_ratio(sums["saved"], sums["characters"]),
        sources=sources,
    )


def _ratio(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
