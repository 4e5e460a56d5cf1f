"""Compiles all that the builder and the lookups need, before either starts."""

import stream.index.index  # noqa: F401 - declares every entry
from stream.core.compiling import ENTRIES


def ensure_compiled() -> None:
    """It only loads the code if this version has been compiled here before."""
    for entry in ENTRIES:
        entry.load()
