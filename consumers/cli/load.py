"""querygram load"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain

import click
from msgspec.structs import replace

from consumers.cli.file_options import file_options
from consumers.cli.options import json_option, segment_option, with_settings
from consumers.cli.output import note, print_json, print_table, progress
from consumers.cli.stores import on_store
from consumers.drops import is_routine, why_most_are_dropped
from consumers.logs import printable
from consumers.opening import voters_of
from consumers.status import floor_note
from stream.core.count_config import format_window
from stream.core.errors import QuerygramError, UnavailableError
from stream.core.search import DEFAULT_SEGMENT, Drop, Reason, Search
from stream.core.settings import Settings
from stream.counting.analyzer import Analyzer
from stream.counting.intake import Intake
from stream.counting.loading import Keep, load_file, load_rows, newest_time_ms
from stream.counting.mending import mend
from stream.counting.pipeline import ReplacedError
from stream.reading.files import LogFile
from stream.store import activity
from stream.store.checkpoint import COUNTED, Checkpoint, Tally
from stream.store.store import Store


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--shift", is_flag=True, help="Move the times so that the newest is now.")
@segment_option("The segment of rows that name none.")
@file_options
@json_option
@with_settings
def load(
    files: tuple[str, ...],
    shift: bool,
    segment: str | None,
    open_log: Callable[[str, Settings], LogFile],
    as_json: bool,
    settings: Settings,
) -> None:
    """Count log FILES: CSV, TSV, xlsx, JSON Lines, plain lists or servers' logs; - is stdin.

    Loading a file again changes no count, and if it has grown only its new rows add any.
    """
    tally: Tally = Counter()
    # The first bad row for each reason.
    samples: dict[Reason, activity.Sample] = {}

    async def count(
        store: Store, logs: list[LogFile], newest_ms: int | None
    ) -> tuple[int, int, int]:
        voters, config = await voters_of(store, settings), store.stored.config
        analyzer = Analyzer(config, settings.entity_model)
        shift_ms = 0 if newest_ms is None else store.clock_ms() - newest_ms
        generation = store.stored.generation
        await mend(store)
        await store.shards.sweep()
        before = await activity.read_files(store.shards)
        for log in logs:
            key = (log.digest + (segment or "").encode()).hex()
            by_prefix = key not in before or before[key].voters_by_prefix
            source = None if by_prefix else f"file:{log.digest.hex()}"
            intake = Intake(voters, config, source, shift_ms)
            counting = partial(
                _count_file, store, log, segment, intake, analyzer, settings, samples
            )
            try:
                if store.stored.generation != generation:
                    raise ReplacedError
                tally.update((await load_file(store, key, log.name, by_prefix, counting)).tally)
            except UnavailableError as error:
                if isinstance(error, ReplacedError):
                    await mend(store)
                raise UnavailableError(
                    f"{error}, so {log.name} may not be counted: run this command again"
                ) from None
        if samples:
            await activity.add_samples(store.connection, list(samples.values()))
        _refuse_if_nothing_counted(+tally, samples, config.windows_s[-1])
        floor = store.floor_under(settings)
        return await store.shards.size(), len(await store.shards.counts(floor)), floor

    with ExitStack() as stack:
        logs = [stack.enter_context(open_log(path, settings)) for path in files]
        for log in logs:
            log.check_voters()
        newest_ms = (
            newest_time_ms(chain.from_iterable(log.rows() for log in logs)) if shift else None
        )
        grams, shown, floor = on_store(settings, lambda s: count(s, logs, newest_ms), create=True)

    dropped = {reason: n for reason, n in tally.most_common() if n and reason != COUNTED}
    if as_json:
        summary = {"read": tally.total(), "counted": tally[COUNTED], "dropped": dropped}
        print_json({**summary, "grams": grams, "hidden": grams - shown, "min_users": floor})
        return
    click.echo(
        f"Read {tally.total():,} rows: {tally[COUNTED]:,} counted, "
        f"{sum(dropped.values()):,} dropped."
    )
    if dropped:
        firsts = {r: f"{s.where}: {s.detail}" for r, s in samples.items() if s.detail}
        print_table(
            ["dropped as", "rows", "first"],
            [(r, n, firsts.get(Reason(r))) for r, n in dropped.items()],
        )
    if warning := why_most_are_dropped(tally, []):
        note(warning)
    if shown < grams:
        click.echo(f"Note: {floor_note(grams - shown, grams, floor)}.")


async def _count_file(
    store: Store,
    log: LogFile,
    segment: str | None,
    intake: Intake,
    analyzer: Analyzer,
    settings: Settings,
    samples: dict[Reason, activity.Sample],
    keep: Keep | None,
) -> Checkpoint:
    def sample(number: int, drop: Drop) -> None:
        if drop.reason not in samples and not is_routine(drop.reason):
            samples[drop.reason] = activity.Sample(
                drop.reason, drop.detail, f"{log.name}, row {number}"
            )

    config = store.stored.config
    if segment:
        # Rows that name no segment are read in the syntax of the one that they are for.
        config = replace(config, syntax=config.syntax_of(segment))
    rows = _in_segment(log.rows(config), segment) if segment else log.rows(config)
    with progress() as bar:
        task = bar.add_task(printable(log.name), total=log.size)
        return await load_rows(
            *(store, rows, intake, analyzer, settings.settle),
            on_drop=sample,
            on_piece=lambda: bar.update(task, completed=log.position),
            keep=keep,
        )


def _in_segment(rows: Iterator[Search | Drop], segment: str) -> Iterator[Search | Drop]:
    for row in rows:
        if isinstance(row, Search) and row.segment == DEFAULT_SEGMENT:
            row.segment = segment
        yield row


def _refuse_if_nothing_counted(
    tally: Tally, samples: dict[Reason, activity.Sample], longest_s: int
) -> None:
    if tally[COUNTED]:
        return
    if tally[Reason.TOO_OLD]:
        raise QuerygramError(
            f"every search is older than the longest window ({format_window(longest_s)}): "
            "add --shift to move the times so that the newest is now"
        )
    if not tally:
        raise QuerygramError("nothing was counted: there are no rows")
    reasons = ", ".join(f"{n:,} {reason}" for reason, n in tally.most_common())
    sample = samples.get(Reason(tally.most_common(1)[0][0]))
    example = f" ({sample.where}: {sample.detail})" if sample and sample.detail else ""
    raise QuerygramError(f"nothing was counted: {reasons}{example}")
