"""Background text for `seed`."""

from collections.abc import Iterator
from typing import Any

from stream.core.search import Search
from stream.core.settings import Settings
from stream.reading.files import LogFile


def seed_rows(path: str, settings: Settings, **options: Any) -> Iterator[tuple[str, int | None]]:
    with LogFile(path, settings, **options) as log:
        yield from ((row.query, None) for row in log.rows() if isinstance(row, Search))
