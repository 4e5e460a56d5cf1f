"""An endpoint process's hold on the index that the builder publishes."""

import asyncio
import fcntl
import time
import weakref
from contextlib import suppress
from pathlib import Path

import msgspec

from stream.core.compiling import Array
from stream.core.errors import UnavailableError
from stream.core.settings import Settings
from stream.index.catalogue import Catalogue
from stream.index.files import (
    MANIFEST,
    About,
    DamagedError,
    Manifest,
    Part,
    SeedParts,
    checked,
    locked,
    mapped,
)
from stream.index.index import Index, RuleFilters
from stream.index.seeded import Seeded
from stream.index.table import Table

_POLL_S = 0.02
_LONGEST_WAIT_S = 60
_decode_manifest = msgspec.msgpack.Decoder(Manifest).decode


class IndexReader:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self.index: Index | None = None
        self._folder, self._settings = folder, settings
        self._manifest: Manifest | None = None
        self._about: About | None = None
        self._tables: dict[str, Array] = {}
        self._is_checked = False

    def refresh(self) -> None:
        """Move to the latest index. While that can't be read whole, the one in use stays."""
        try:
            manifest = _decode_manifest((self._folder / MANIFEST).read_bytes())
        except OSError, ValueError:
            self._drop_if_damaged()
            return
        known = self._manifest
        with suppress(OSError, ValueError, DamagedError):
            if not known or (manifest.table, manifest.about) != (known.table, known.about):
                self._open(manifest)
            self._manifest, self._is_checked = manifest, False

    def age_s(self) -> float:
        return time.monotonic() - self._manifest.current_at if self._manifest else float("inf")

    async def catch_up(self) -> Index:
        """The index, with all that the store held when this was called."""
        asked_at = time.monotonic()
        while not (self.index and self._manifest and self._manifest.complete_at >= asked_at):
            if time.monotonic() - asked_at > _LONGEST_WAIT_S:
                raise UnavailableError("the index is behind: Redis is down, or is still being read")
            await asyncio.sleep(_POLL_S)
            self.refresh()
        return self.index

    def _drop_if_damaged(self) -> None:
        """The builder takes the manifest away when it finds damage. A lost file is still mapped."""
        if self._manifest and self._about and not self._is_checked:
            self._is_checked = True
            seeds = (part for own in self._about.seeds.values() for part in own.files())
            try:
                for part in (self._manifest.table, *seeds):
                    with suppress(OSError):
                        self._read(part)
            except DamagedError:
                self.index = self._manifest = self._about = None

    def _open(self, manifest: Manifest) -> None:
        old, known, about = self.index, self._manifest, self._about
        same_table = old and known and known.table == manifest.table
        table = old.table if old and same_table else self._table(manifest.table)
        if not (about and known and known.about == manifest.about):
            about = msgspec.json.decode(self._read(manifest.about).data, type=About)
        before = self._about.seeds if self._about else {}
        seeds = {
            segment: old.seeds[segment]
            if old and before.get(segment) == parts
            else self._seeded(parts)
            for segment, parts in about.seeds.items()
        }
        if old and (old.config, old.rule_filters.rules) == (about.config, about.rules):
            rule_filters = old.rule_filters
        else:
            rule_filters = RuleFilters(about.config, about.rules, self._settings)
        self.index, self._about = Index(table, seeds, about.non_words, rule_filters), about

    def _table(self, part: Part) -> Table:
        path = self._folder / part.name
        lock = locked(path, fcntl.LOCK_SH)
        if lock is None:
            raise DamagedError(part.name)
        try:
            self._tables = {n: m for n, m in self._tables.items() if (self._folder / n).exists()}
            # Mapping it anew each time would cost a fault for every page.
            if part.name not in self._tables:
                self._tables[part.name] = mapped(path)
            table = Table(checked(path, part, self._tables[part.name]))
        except BaseException:
            lock.close()
            raise
        # A report may go on reading it in a thread, long after lookups have moved on.
        weakref.finalize(table, lock.close)
        return table

    def _seeded(self, parts: SeedParts) -> Seeded:
        catalogue = Catalogue(self._read(parts.catalogue)) if parts.catalogue else None
        return Seeded(
            Table(self._read(parts.table)), catalogue, parts.category_names, parts.is_fading
        )

    def _read(self, part: Part) -> Array:
        return checked(self._folder / part.name, part)
