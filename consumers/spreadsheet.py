"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence

from consumers.logs import printable

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    # Quoted, so that a spreadsheet that splits on semicolons can't start a cell inside a text.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([_as_text(value) for value in row] for row in (columns, *rows))
    return text.getvalue()


def _as_text(value: object) -> object:
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(_FORMULA_STARTS) + printable(value)
