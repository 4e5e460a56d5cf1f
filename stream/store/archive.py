"""Where seeds and loaded files outlive Redis. The metadata (metadata.py) says what is there."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import msgspec

from stream.core.errors import QuerygramError


class Upload(msgspec.Struct):
    id: str
    # Where to start looking for its parts, in the archive's own terms.
    place: str = ""
    starts: dict[int, int] = {}
    parts: int = 0


class IncompleteError(QuerygramError):
    """Some parts of an upload are gone for good."""


class Archive(Protocol):
    """Its calls block; they run in a thread."""

    def append(self, upload: Upload, parts: Sequence[bytes]) -> None:
        """Each part is under 1 MB."""

    def read(self, upload: Upload) -> Iterator[tuple[int, bytes]]:
        """Each part with its number, in any order."""

    def delete(self, upload: Upload) -> None: ...
