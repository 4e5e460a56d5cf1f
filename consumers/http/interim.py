"""The shared index's interface, over a mirror in each process."""

import time
from pathlib import Path
from typing import Any

import msgspec

from stream.core.settings import Settings
from stream.lookup.follower import Follower
from stream.lookup.mirror import Mirror as Index
from stream.lookup.results import GramCount, NextWord, Suggestion
from stream.lookup.segment import SegmentLookup
from stream.ranking.models import MODELS
from stream.store.store import Store

__all__ = ["MODELS", "GramCount", "Index", "NextWord", "SegmentLookup", "Suggestion"]


class Options(msgspec.Struct, frozen=True):
    limit: int = 10
    window: int | None = None
    model: str | None = None
    entity_type: str | None = None
    explain: bool = False
    category: str | None = None
    categories: bool = False
    highlight: bool = False


def suggest_json(lookup: SegmentLookup, text: bytes, previous: bytes, options: Options) -> bytes:
    found = lookup.suggest(
        text.decode(),
        options.limit,
        window=options.window,
        model=options.model,
        previous=previous.decode(),
        entity_type=options.entity_type,
        explain=options.explain,
    )
    return msgspec.json.encode({"query": text.decode(), "suggestions": found})


class Builder:
    def __init__(self, store: Store, settings: Settings, folder: Path) -> None:
        self._store = store

    async def step(self) -> None:
        await self._store.refresh()


class IndexReader:
    def __init__(self, folder: Path, settings: Settings, store: Any) -> None:
        self.follower = Follower(store, settings)
        self.index: Index | None = None

    def refresh(self) -> None:
        self.index = self.follower.mirror

    def age_s(self) -> float:
        return time.monotonic() - self.follower.current_at

    async def catch_up(self) -> Index:
        self.index = await self.follower.catch_up()
        return self.index
