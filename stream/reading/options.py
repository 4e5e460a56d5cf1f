"""What may differ from one file to the next, and so is a flag but not a setting."""

import msgspec


class FileOptions(msgspec.Struct, frozen=True, kw_only=True):
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    day_first: bool | None = None
    # A regular expression whose first group is the query, within a line or the query's column.
    extract: str | None = None
    whole_file: bool = False
    count_field: str | None = None
