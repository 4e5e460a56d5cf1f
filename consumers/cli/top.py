"""querygram top"""

import click

from consumers.cli import reporting
from consumers.cli.file_options import file_options
from consumers.cli.options import with_settings
from stream.core.settings import Settings
from stream.reports.options import ReportOptions
from stream.reports.top import FREQUENCY_KINDS, TOP_KINDS, top_report
from stream.store.store import Store
from stream.store.totals import Totals, totals_of


@click.command()
@click.argument("files", nargs=-1)
@click.option(
    "--kind",
    type=click.Choice(TOP_KINDS),
    default="query",
    metavar="KIND",
    help=f"The table (query): {', '.join(TOP_KINDS)}. A number is an n-gram's length.",
)
@reporting.table_options
@reporting.scope_options
@reporting.form_options
@reporting.period_options
@file_options
@with_settings
def top(
    files: tuple[str, ...],
    kind: str,
    options: ReportOptions,
    segment: str,
    window: str | None,
    form: reporting.Form,
    open_log: reporting.OpenLog,
    settings: Settings,
) -> None:
    """Report what people search for, in log FILES or, without any, in the live store."""
    if files:
        settings = reporting.able_to_count(kind, window, settings)
    totals: list[Totals] = []

    async def add_up(store: Store) -> None:
        if kind in FREQUENCY_KINDS:
            totals.append(await totals_of(store.shards, segment))

    index = reporting.index_for(files, open_log, settings, add_up)
    snapshot = reporting.snapshot_of(index, segment, window)
    reporting.print_report(top_report(snapshot, kind, options, *totals), form)
