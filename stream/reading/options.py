"""What may differ from one file to the next, and so is a flag but not a setting."""

import re

import msgspec

from stream.core.errors import QuerygramError


class FileOptions(msgspec.Struct, kw_only=True):
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    day_first: bool | None = None
    # A regular expression whose first group is the text, within a line or the text's column.
    extract: str | None = None
    whole_file: bool = False
    count_field: str | None = None
    since: str | None = None
    until: str | None = None

    def __post_init__(self) -> None:
        if self.delimiter in ("\\t", "tab"):
            self.delimiter = "\t"
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise QuerygramError("--delimiter is one character other than a quote, or `tab`")
        try:
            if self.extract and not re.compile(self.extract).groups:
                raise QuerygramError("--extract needs a group in brackets, as in '\\d+:(.*)'")
        except re.error as error:
            raise QuerygramError(f"--extract is not a regular expression: {error}") from None

    def extracted(self, text: str) -> str | None:
        if not self.extract:
            return text.strip()
        found = re.search(self.extract, text, re.DOTALL)
        return found and (found[1] or "").strip()
