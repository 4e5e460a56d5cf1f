"""A whole text file, gzipped or not."""

from contextlib import closing

from stream.core.errors import QuerygramError
from stream.reading.source import Source, without_marks

MAX_TEXT_CHARS = 100_000_000


def read_text(path: str, encoding: str | None = None) -> str:
    with closing(Source(path, encoding)) as source, source.text() as file:
        text = file.read(MAX_TEXT_CHARS + 1)
    if len(text) > MAX_TEXT_CHARS:
        raise QuerygramError(f"{source.name} has over {MAX_TEXT_CHARS:,} characters")
    if "\0" in text or text.startswith("%PDF-"):
        raise QuerygramError(
            f"{source.name} is not plain text: save it as text, or give its --encoding"
        )
    return without_marks(text)
