"""What the report commands share: their flags, their counts and their printing."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import Any, Literal

import click
from msgspec.structs import replace

from consumers.cli.options import Command, json_option, segment_option
from consumers.cli.output import note, print_csv, print_json, print_table
from consumers.cli.stores import Also, index_of_rows, live_index, nothing_more
from consumers.logs import printable
from stream.core.count_config import CountConfig
from stream.core.errors import QuerygramError
from stream.core.search import DEFAULT_SEGMENT, Drop, Search
from stream.core.settings import Settings
from stream.index.index import Index
from stream.reading.files import LogFile
from stream.reports.options import ReportOptions
from stream.reports.report import Report
from stream.reports.snapshot import Snapshot
from stream.store.checkpoint import COUNTED, Tally
from stream.text.expert_kinds import EXPERT_KINDS

Form = Literal["table", "json", "csv"]
OpenLog = Callable[[str, Settings], LogFile]

limit_option = click.option(
    "--limit", type=click.IntRange(0), default=20, help="How many rows (20); 0 is all."
)
log_option = click.option(
    "--log", "logs", metavar="FILE", multiple=True, help="Count this file, not the live store."
)


def form_options(command: Command) -> Command:
    """Passes `form`."""

    @functools.wraps(command)
    def with_form(*args: Any, as_json: bool, as_csv: bool, **given: Any) -> Any:
        if as_json and as_csv:
            raise QuerygramError("give --json or --csv, not both")
        return command(*args, **given, form="json" if as_json else "csv" if as_csv else "table")

    about = "Print CSV that is safe to open in a spreadsheet."
    return json_option(click.option("--csv", "as_csv", is_flag=True, help=about)(with_form))


def scope_options(command: Command) -> Command:
    """Passes `segment` and `window`."""
    window = click.option("--window", help="A window, such as 1d (the longest).")
    return segment_option("The segment to report on.", DEFAULT_SEGMENT)(window(command))


def period_options(command: Command) -> Command:
    """Goes above `file_options`, which passes these on to `open_log`."""
    since = click.option("--since", metavar="DATE", help="In files, only from this day or time.")
    until = click.option("--until", metavar="DATE", help="In files, only up to this day or time.")
    return since(until(command))


def refuse_period(reason: str) -> None:
    if _has_period():
        raise QuerygramError(f"--since and --until are for log files: {reason}")


def _has_period() -> bool:
    given = click.get_current_context().params
    return bool(given.get("since") or given.get("until"))


def table_options(command: Command) -> Command:
    """Passes `options`, a ReportOptions."""

    @functools.wraps(command)
    def with_options(*args: Any, **given: Any) -> Any:
        chosen = {name: given.pop(name) for name in ReportOptions.__struct_fields__}
        return command(*args, **given, options=ReportOptions(**chosen))

    flags = (
        click.option("--group", type=click.Choice(["stem", "lemma"]), help="Add up word forms."),
        click.option(
            "--stop-words",
            type=click.Choice(["keep", "drop"]),
            default="keep",
            help="What to do with grams that begin or end with one (keep).",
        ),
        click.option("--prefix", default="", help="Only the rows that begin so."),
        limit_option,
    )
    return functools.reduce(lambda decorated, flag: flag(decorated), flags, with_options)


class _Rows:
    """The rows of some files. Reading them twice is cheaper than holding them."""

    def __init__(self, logs: list[LogFile]) -> None:
        self._logs = logs

    def __iter__(self) -> Iterator[Search | Drop]:
        return chain.from_iterable(log.rows() for log in self._logs)


def index_for(
    files: Sequence[str], open_log: OpenLog, settings: Settings, also: Also = nothing_more
) -> Index:
    """The counts of the files or, without any, of the live store."""
    if not files:
        refuse_period("for the live store, give --window")
        return live_index(settings, also)
    tally: Tally = Counter()
    with ExitStack() as stack:
        rows = _Rows([stack.enter_context(open_log(path, settings)) for path in files])
        # Whoever can read a file sees every search in it, and a floor would bend the totals.
        settings = replace(settings, min_users=settings.min_users or 1)
        index = index_of_rows(settings, rows, tally.update, also)
    counted = tally.pop(COUNTED, 0)
    reasons = ", ".join(f"{n:,} {reason}" for reason, n in (+tally).most_common())
    if not counted:
        why = reasons or "there are no rows" + " in that period" * _has_period()
        raise QuerygramError(f"no search in {', '.join(files)}: {why}")
    if reasons:
        note(f"Rows of {', '.join(files)} that were dropped: {reasons}.")
    return index


def able_to_count(kind: str, window: str | None, settings: Settings) -> Settings:
    """Files are counted afresh, so they can be counted in the way that a report needs."""
    if kind.isdecimal() and settings.order is None:
        settings = replace(settings, order=max(int(kind), CountConfig().order))
    if kind in ("strategy", *EXPERT_KINDS) and settings.syntax is None:
        settings = replace(settings, syntax="expert")
    if window and settings.windows is None:
        settings = replace(settings, windows=f"{window},366d")
    return settings


def snapshot_of(index: Index, segment: str, window: str | None) -> Snapshot:
    others = index.segment_names()
    if others and segment not in others:
        note(f"The segment {segment!r} is empty: try --segment with {', '.join(others[:10])}.")
    return Snapshot(index.segment(segment), window)


def print_report(report: Report, form: Form) -> None:
    if form == "json":
        print_json(report)
        return
    if form == "csv":
        print_csv(report.columns, report.table())
    else:
        click.echo(printable(report.title))
        if report.rows:
            print_table(report.columns, report.table())
        else:
            click.echo("(no rows)")
        if report.summary:
            click.echo()
            names = [name.replace("_", " ") for name in report.summary]
            print_table(names, [list(report.summary.values())])
    for text in report.notes:
        note(text)


def print_reports(reports: Mapping[str, Report], form: Form) -> None:
    """In CSV they are one table, whose first column names each row's report."""
    if form == "json":
        print_json(reports)
    elif form == "csv":
        columns = list(dict.fromkeys(c for report in reports.values() for c in report.columns))
        table = ([name, *map(row.get, columns)] for name, r in reports.items() for row in r.rows)
        print_csv(["report", *columns], table)
        for text in chain.from_iterable(report.notes for report in reports.values()):
            note(text)
    else:
        for place, report in enumerate(reports.values()):
            click.echo("\n" * bool(place), nl=False)
            print_report(report, form)
