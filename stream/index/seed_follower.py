"""Keeps the builder's seeds in step with the store. The old ones stay until the new are ready."""

import asyncio
from typing import NamedTuple

from stream.core.count_config import CountConfig
from stream.core.settings import Settings
from stream.index.files import Part, Publisher, SeedParts
from stream.index.loading import load_seeds
from stream.index.seeded import Seeded
from stream.index.table import Table
from stream.store.seeds import SeedInfo, list_seeds
from stream.store.store import Store

# A table of counts fades in this many steps.
_FADING_STEPS = 60


class _Origin(NamedTuple):
    """What a segment's seeds are made from."""

    infos: list[SeedInfo]
    config: CountConfig
    floor: int
    fading_step: int


class _Shared(NamedTuple):
    origin: _Origin
    seeded: Seeded
    parts: SeedParts

    def is_of(self, origin: _Origin) -> bool:
        if not self.seeded.is_fading:
            origin = origin._replace(fading_step=self.origin.fading_step)
        return origin == self.origin


class SeedFollower:
    def __init__(self, store: Store, settings: Settings, publisher: Publisher) -> None:
        self._store, self._settings, self._publisher = store, settings, publisher
        self._by_segment: dict[str, _Shared] = {}
        self._loading: asyncio.Task[dict[str, tuple[_Origin, Seeded]]] | None = None

    def seeded(self) -> dict[str, Seeded]:
        return {segment: own.seeded for segment, own in self._by_segment.items()}

    def parts(self) -> dict[str, SeedParts]:
        return {segment: own.parts for segment, own in self._by_segment.items()}

    def files(self) -> list[Part]:
        return [part for own in self.parts().values() for part in own.files()]

    async def step(self) -> bool:
        """Whether the seeds in use are the store's."""
        if self._loading:
            if not self._loading.done():
                return False
            loading, self._loading = self._loading, None
            for segment, (origin, seeded) in loading.result().items():
                self._by_segment[segment] = self._share(origin, seeded)
        origins = await self._origins()
        self._by_segment = held = {s: own for s, own in self._by_segment.items() if s in origins}
        wanted = {s: new for s, new in origins.items() if s not in held or not held[s].is_of(new)}
        if wanted:
            self._loading = asyncio.create_task(self._load(wanted))
        return not wanted

    async def _origins(self) -> dict[str, _Origin]:
        infos = await list_seeds(self._store.connection)
        config, floor = self._store.stored.config, self._store.floor_under(self._settings)
        step = self._store.clock_ms() * _FADING_STEPS // (config.windows_s[-1] * 1000)
        origins: dict[str, _Origin] = {}
        for info in infos:
            origins.setdefault(info.segment, _Origin([], config, floor, step)).infos.append(info)
        return origins

    async def _load(self, wanted: dict[str, _Origin]) -> dict[str, tuple[_Origin, Seeded]]:
        return {
            segment: (origin, await load_seeds(self._store, origin.infos, origin.floor))
            for segment, origin in wanted.items()
        }

    def _share(self, origin: _Origin, seeded: Seeded) -> _Shared:
        """The builder then reads the files too, and lets go of its own copy."""
        table = self._publisher.add(seeded.table.memory)
        catalogue = self._publisher.add(seeded.catalogue.memory) if seeded.catalogue else None
        parts = SeedParts(table, catalogue, seeded.category_names, seeded.is_fading)
        from_file = Table(self._publisher.check(table))
        return _Shared(origin, seeded._replace(table=from_file, catalogue=None), parts)
