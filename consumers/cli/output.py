"""Prints results. Users' text stays text in a terminal and in a spreadsheet."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click
import msgspec

from consumers.logs import printable
from consumers.spreadsheet import csv_text

if TYPE_CHECKING:
    from rich.progress import Progress

_WIDEST_COLUMN = 60
# JSON may hold these as they are, but a terminal would obey them.
_TERMINAL_CONTROLS = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def print_json(value: object) -> None:
    text = msgspec.json.format(msgspec.json.encode(value).decode(), indent=2)
    click.echo(_TERMINAL_CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len

    values = list(rows)
    lines = [list(columns), *([_cell(value) for value in row] for row in values)]
    places = range(len(columns))
    numeric = [any(isinstance(row[i], int | float) for row in values) for i in places]
    widths = [min(_WIDEST_COLUMN, max(cell_len(line[i]) for line in lines)) for i in places]

    def aligned(text: str, place: int) -> str:
        space = " " * (widths[place] - cell_len(text))
        return space + text if numeric[place] else text + space

    shown = lines if any(columns) else lines[1:]
    click.echo(
        "\n".join("  ".join(map(aligned, line, places, strict=False)).rstrip() for line in shown)
    )


def print_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    click.echo(csv_text(columns, rows), nl=False)


def note(text: str) -> None:
    click.echo(printable(text), err=True)


def progress() -> Progress:
    """A progress bar on standard error, if that is a terminal."""
    from rich import progress as bars
    from rich.console import Console

    return bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
    )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else printable(str(value))
