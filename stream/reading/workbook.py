"""The sheets of an xlsx, xls or ods workbook, as rows of text."""

from collections.abc import Iterator
from datetime import date, datetime, time

from stream.core.errors import QuerygramError
from stream.reading.input_file import InputFile


def sheets(source: InputFile, wanted: str | None) -> Iterator[tuple[str, list[list[str]]]]:
    """The name and rows of the wanted sheet, or of each visible sheet that isn't empty."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    source.file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(source.file)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if wanted is not None:
            numbered = {str(number): name for number, name in enumerate(names, 1)}
            if wanted not in book.sheet_names and wanted not in numbered:
                raise QuerygramError(
                    f"{source.name} has no sheet {wanted!r}: --sheet takes {', '.join(names)}"
                )
            names = [wanted if wanted in book.sheet_names else numbered[wanted]]
        for name in names:
            cells = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            if cells:
                yield name, [[cell_text(cell) for cell in row] for row in cells]
    except CalamineError:
        raise QuerygramError(
            f"{source.name} is not a workbook that can be read: it may be damaged "
            "or locked by a password"
        ) from None


def cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, date) and not isinstance(cell, datetime):
        cell = datetime.combine(cell, time())
    return cell.isoformat() if isinstance(cell, datetime) else str(cell)
