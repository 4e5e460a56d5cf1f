"""A Parquet file as rows of text, a batch at a time."""

from collections.abc import Iterator
from typing import Any

from stream.core.errors import QuerygramError
from stream.reading.input_file import InputFile
from stream.reading.workbook import cell_text

_BATCH_ROWS = 5_000
_BUFFER_BYTES = 1 << 20


def parquet_rows(source: InputFile) -> Iterator[list[str]]:
    """The columns' names, and then each row. A struct's field is a column such as `user.id`."""
    try:
        import pyarrow as pa
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise QuerygramError(
            f"{source.name} is a Parquet file: to read it, pip install 'querygram[parquet]'"
        ) from None

    try:
        file = ParquetFile(source.file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        yield _flat(file.schema_arrow.empty_table()).column_names
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            columns = _flat(pa.Table.from_batches([batch])).columns
            yield from map(list, zip(*map(_texts, columns), strict=True))
    except pa.ArrowException, OSError, ValueError, OverflowError:
        raise QuerygramError(
            f"{source.name} is not a Parquet file that can be read: it may be cut short or damaged"
        ) from None


def _flat(table: Any) -> Any:
    while (flatter := table.flatten()).column_names != table.column_names:
        table = flatter
    return table


def _texts(column: Any) -> list[str]:
    import pyarrow as pa

    # Python's times stop at microseconds, and older writers don't mark bytes as text.
    if pa.types.is_temporal(column.type):
        column = column.cast(pa.string())
    return [value if isinstance(value, str) else _text(value) for value in column.to_pylist()]


def _text(value: object) -> str:
    if isinstance(value, list):
        value = value[0] if value else None
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else cell_text(value)
