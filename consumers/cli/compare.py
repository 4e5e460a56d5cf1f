"""querygram compare"""

from pathlib import Path

import click
from msgspec.structs import replace

from consumers.cli import reporting
from consumers.cli.file_options import file_options
from consumers.cli.options import with_settings
from stream.core.count_config import format_windows
from stream.core.errors import QuerygramError
from stream.core.settings import Settings
from stream.index.index import Index
from stream.reports.compare import Side, compare_report, store_side, store_sides
from stream.reports.options import ReportOptions
from stream.reports.top import COMPARABLE_KINDS


@click.command()
@click.argument("a")
@click.argument("b")
@click.option(
    "--kind",
    type=click.Choice(COMPARABLE_KINDS),
    default="1",
    metavar="KIND",
    help=f"What to compare (1, words): {', '.join(COMPARABLE_KINDS)}.",
)
@reporting.log_option
@reporting.table_options
@reporting.scope_options
@reporting.form_options
@reporting.period_options
@file_options
@with_settings
def compare(
    a: str,
    b: str,
    kind: str,
    logs: tuple[str, ...],
    options: ReportOptions,
    segment: str,
    window: str | None,
    form: reporting.Form,
    open_log: reporting.OpenLog,
    settings: Settings,
) -> None:
    """List what is more common in A than in B, or in B than in A.

    Each is a log file, a segment or a window, such as 1h.
    """
    named = [name for name in (a, b) if not _is_file(name)]
    if logs and not named:
        raise QuerygramError("--log is for comparing the segments or windows of a file")
    if logs or not named:
        settings = reporting.able_to_count(kind, window, settings)

    def file_side(path: str) -> Side:
        counts = reporting.index_for([path], open_log, settings)
        return Side(click.format_filename(path), reporting.snapshot_of(counts, segment, window))

    if not named:
        sides = file_side(a), file_side(b)
    else:
        try:
            index = reporting.index_for(logs, open_log, settings)
        except QuerygramError as error:
            hint = "" if logs else f"there is no file {named[0]!r}, and "
            raise QuerygramError(f"{hint}{error}") from None
        if len(named) == 2:
            sides = store_sides(index, a, b, segment, window)
        else:
            stored = store_side(index, named[0], segment, window)
            settings = _counting_like(index, stored.snapshot.segment, settings)
            sides = (stored, file_side(b)) if named == [a] else (file_side(a), stored)
    reporting.print_report(compare_report(*sides, kind, options), form)


def _is_file(name: str) -> bool:
    """A pipe counts too."""
    return name == "-" or (Path(name).exists() and not Path(name).is_dir())


def _counting_like(index: Index, segment: str, settings: Settings) -> Settings:
    config = index.config
    return replace(
        settings,
        windows=format_windows(config.windows_s),
        order=config.order,
        count=config.count,
        syntax=config.syntax_of(segment),
        language=config.language_of(segment),
        min_users=index.floor,
    )
