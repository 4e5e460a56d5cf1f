"""Word lists: names of one kind, one a line."""

from collections.abc import Iterable

from stream.core.errors import QuerygramError
from stream.reading.input_file import read_text

MAX_NAME_CHARS = 500


def read_word_lists(paths: Iterable[str], encoding: str | None = None) -> dict[str, list[str]]:
    """Each list's names, by the list's number: a model shouldn't hold its trainer's paths."""
    return {str(number): _names(path, encoding) for number, path in enumerate(paths, 1)}


def _names(path: str, encoding: str | None) -> list[str]:
    # A spreadsheet adds quotes, and further columns after a tab.
    lines = (line.strip().partition("\t")[0] for line in read_text(path, encoding).split("\n"))
    names = [name for line in lines if (name := line.strip('" ')) and not name.startswith("#")]
    if not names:
        raise QuerygramError(f"the word list {path} is empty")
    if max(map(len, names)) > MAX_NAME_CHARS:
        raise QuerygramError(
            f"{path} has a line of over {MAX_NAME_CHARS} characters: put one name on each line"
        )
    return names
