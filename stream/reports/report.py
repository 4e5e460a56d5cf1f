"""One shape for every report, so that a terminal, a CSV file and a chart can show any of them."""

from collections.abc import Iterable, Mapping, Sequence

import msgspec

type Cell = str | int | float | None


class Report(msgspec.Struct, kw_only=True):
    title: str
    # The first column labels a row.
    columns: list[str]
    # Each row has a value for each column.
    rows: list[dict[str, Cell]]
    # Figures about the whole, such as the number of types and tokens.
    summary: dict[str, Cell] = {}
    # Sentences for the reader, such as what the floor hides.
    notes: list[str] = []
    # The numeric column to draw as bars, if any.
    chart: str | None = None

    def table(self) -> list[list[Cell]]:
        return [[row[column] for column in self.columns] for row in self.rows]


def rows_of(columns: Sequence[str], table: Iterable[Sequence[Cell]]) -> list[dict[str, Cell]]:
    return [dict(zip(columns, cells, strict=True)) for cells in table]


def commonest_first(counts: Mapping[str, int], prefix: str = "") -> list[str]:
    return sorted((t for t in counts if t.startswith(prefix)), key=lambda t: (-counts[t], t))


def share(part: float, whole: float) -> float:
    return significant(part / whole) if whole else 0.0


def significant(number: float) -> float:
    return float(f"{number:.6g}")
