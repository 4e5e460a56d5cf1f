"""How a lookup is to be answered, whatever its text."""

from typing import Final

import msgspec

from stream.core.errors import QuerygramError

MLE: Final = "mle"
STUPID_BACKOFF: Final = "stupid-backoff"
KNESER_NEY: Final = "kneser-ney"
MODELS: Final = (MLE, STUPID_BACKOFF, KNESER_NEY)
DEFAULT_MODEL: Final = STUPID_BACKOFF


class Options(msgspec.Struct, frozen=True, cache_hash=True):
    limit: int = 10
    # A place in a gram's counts. None blends all windows.
    window: int | None = None
    model: str | None = None
    entity_type: str | None = None
    explain: bool = False
    category: str | None = None
    categories: bool = False
    highlight: bool = False


def checked_model(name: str | None) -> str:
    if name is not None and name not in MODELS:
        raise QuerygramError(f"there is no model {name!r}: the models are {', '.join(MODELS)}")
    return name or DEFAULT_MODEL
