"""querygram evaluate"""

from collections.abc import Callable, Sequence

import click
import msgspec

from consumers.cli.file_options import file_options
from consumers.cli.options import json_option, segment_option, with_settings
from consumers.cli.output import note, print_json, print_table, progress
from consumers.cli.stores import index_of_rows
from stream.core.count_config import CountConfig
from stream.core.errors import QuerygramError
from stream.core.search import DEFAULT_SEGMENT, Search, SeedRow
from stream.core.settings import Settings
from stream.index.seed import build_seed
from stream.reading.files import LogFile
from stream.reading.seeds import seed_rows
from stream.reports.evaluate import LEARNT_SHARE, PlainCatalogue, evaluation, sampled, split_log
from stream.store.store import Store
from stream.suggest.options import KNESER_NEY, MODELS
from stream.suggest.segment import SegmentLookup
from stream.text.tokenizer import Tokenizer


@click.command()
@click.argument("file")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Test N searches, not all.")
@click.option("--random-seed", type=int, default=0, metavar="N", help="Picks the sample (0).")
@click.option(
    "--seed",
    "seed_files",
    multiple=True,
    metavar="FILE",
    help="A catalogue or a table of counts, as for `querygram seed`. May be repeated.",
)
@click.option(
    "--background",
    "background_files",
    multiple=True,
    metavar="FILE",
    help="Text that only lends words and phrases. May be repeated.",
)
@click.option(
    "--seeds-only",
    is_flag=True,
    help="Learn nothing, and test every search; with a catalogue, every one that finds a row.",
)
@click.option("--model", "models", type=click.Choice(MODELS), multiple=True, help="Only this one.")
@segment_option("The segment to measure.", DEFAULT_SEGMENT)
@file_options
@json_option
@with_settings
def evaluate(
    file: str,
    sample: int | None,
    random_seed: int,
    seed_files: tuple[str, ...],
    background_files: tuple[str, ...],
    seeds_only: bool,
    models: tuple[str, ...],
    segment: str,
    open_log: Callable[[str, Settings], LogFile],
    as_json: bool,
    settings: Settings,
) -> None:
    """Learn the first 80% of a log, and type its later searches one key at a time.

    Prints MRR@10, the share of keystrokes saved, the wrong guesses in a list and the share of dead
    ends, for each model and for plain popularity. The live store is left alone.
    """
    if seeds_only and not (seed_files or background_files):
        raise click.UsageError("--seeds-only needs --seed or --background")
    config = settings.config_over(CountConfig())
    tokenizer = Tokenizer(config.language_of(segment), config.syntax_of(segment))
    with open_log(file, settings) as log:
        learnt, trials = split_log(
            log.rows(), segment, tokenizer, 0 if seeds_only else LEARNT_SHARE
        )
    # The log's field names aren't the seeds'.
    rows, background = (
        [row for path in paths for row in seed_rows(path, Settings())]
        for paths in (seed_files, background_files)
    )
    catalogue = PlainCatalogue((row.text for row in rows if row.count is None), tokenizer)
    if seeds_only and catalogue:
        trials = [trial for trial in trials if catalogue.finds(trial.text)]
        if not trials:
            raise QuerygramError(f"no search in {file} finds a row of the catalogue")
    usable = [model for model in MODELS if model != KNESER_NEY or tokenizer.syntax == "plain"]
    lookup = learn(settings, learnt, rows, background, segment)
    with progress() as bar:
        report = evaluation(
            lookup,
            len(learnt),
            sampled(trials, sample, random_seed),
            models or usable,
            lambda trials, name: bar.track(trials, description=name),
            catalogue,
        )
    if as_json:
        print_json(report)
        return
    print_table(
        ["model", "MRR@10", "keystrokes saved", "wrong guesses a list", "dead ends"],
        [
            [
                name,
                f"{mrr:.3f}",
                f"{saved:.1%}",
                f"{wrong:.2f}",
                "" if dead is None else f"{dead:.1%}",
            ]
            for name, mrr, saved, wrong, dead, _ in report.table()
        ],
    )
    counted = "Learnt {learnt:,} searches at a floor of {min_users:,}, and tested {tested:,}."
    note(" ".join([counted.format_map(report.summary), *report.notes]))


def learn(
    settings: Settings,
    searches: Sequence[Search],
    rows: Sequence[SeedRow] = (),
    background: Sequence[SeedRow] = (),
    segment: str = DEFAULT_SEGMENT,
) -> SegmentLookup:
    """The lookups of a throwaway store that has counted the searches, with seeds of day one."""

    async def add_seeds(store: Store) -> None:
        config, floor = store.stored.config, store.floor_under(settings)
        tokenizer = Tokenizer(config.language_of(segment), config.syntax_of(segment))
        for name, own, is_background in (("1", rows, False), ("2", background, True)):
            if own:
                seed = build_seed(
                    own, tokenizer, config.order, floor, store.clock_ms(), background=is_background
                )
                await store.save_seed(name, segment, seed.rows, msgspec.msgpack.encode(seed))

    return index_of_rows(settings, searches, also=add_seeds).segment(segment)
