"""How the workers read messages, kept in the store so that `rebuild` reads them the same way."""

from typing import Any

import msgspec

from stream.core.settings import Settings
from stream.store.store import Store

_RECORD = "reading"
_NAMES = (
    *(name for name in Settings.__struct_fields__ if name.endswith("_field")),
    *("topic", "format", "index_segments", "search_path", "search_param"),
    *("time_format", "timezone", "settle"),
)


async def note_how_workers_read(store: Store, settings: Settings) -> None:
    own = {name: getattr(settings, name) for name in _NAMES}
    if own != _noted(store):
        await store.metadata.put(_RECORD, own)


def as_the_workers_read(store: Store, settings: Settings) -> Settings:
    """Those settings that differ from their defaults stand."""
    default = Settings()
    noted = {k: v for k, v in _noted(store).items() if getattr(settings, k) == getattr(default, k)}
    return msgspec.structs.replace(settings, **noted)


def _noted(store: Store) -> dict[str, Any]:
    return store.metadata.values(_RECORD, dict[str, Any]).get("", {})
