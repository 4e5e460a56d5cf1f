"""querygram evaluate"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import click

from consumers.cli.file_options import file_options
from consumers.cli.options import json_option, segment_option, with_settings
from consumers.cli.output import note, print_json, print_table, progress
from consumers.cli.stores import mirror_of_rows
from stream.core.search import DEFAULT_SEGMENT, Search
from stream.core.settings import Settings
from stream.core.shape import Shape
from stream.lookup.seed import build_seed
from stream.lookup.segment import SegmentLookup
from stream.ranking.models import MODELS
from stream.reading.files import LogFile
from stream.reading.seeds import seed_rows
from stream.reports.evaluate import evaluation, sampled, split_log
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
    help="Background text, as for `querygram seed`. May be repeated.",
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
    models: tuple[str, ...],
    segment: str,
    open_log: Callable[[str, Settings], LogFile],
    as_json: bool,
    settings: Settings,
) -> None:
    """Learn the first 80% of a log, and type its later searches one key at a time.

    Prints MRR@10, the share of keystrokes saved and the share of prefixes answered, for each model
    and for plain popularity. The live store is left alone.
    """
    shape = settings.shape_over(Shape())
    tokenizer = Tokenizer(shape.language_of(segment), shape.syntax_of(segment))
    with open_log(file, settings) as log:
        learnt, trials = split_log(log.rows(), segment, tokenizer)
    # The log's field names aren't the seeds'.
    texts = chain.from_iterable(seed_rows(path, Settings()) for path in seed_files)
    lookup = learn(settings, learnt, texts, segment)
    with progress() as bar:
        report = evaluation(
            lookup,
            len(learnt),
            sampled(trials, sample, random_seed),
            models or MODELS,
            lambda trials, name: bar.track(trials, description=name),
        )
    if as_json:
        print_json(report)
        return
    print_table(
        ["model", "MRR@10", "keystrokes saved", "prefixes answered"],
        [
            [name, f"{mrr:.3f}", f"{saved:.1%}", f"{answered:.1%}"]
            for name, mrr, saved, answered in report.table()
        ],
    )
    counted = "Learnt {learnt:,} searches at a floor of {min_users:,}, and tested {tested:,}."
    note(" ".join([counted.format_map(report.summary), *report.notes]))


def learn(
    settings: Settings,
    searches: Sequence[Search],
    seed_texts: Iterator[tuple[str, int | None]],
    segment: str = DEFAULT_SEGMENT,
) -> SegmentLookup:
    """The lookups of a throwaway store that has counted the searches, with the seed."""
    mirror = mirror_of_rows(settings, searches)
    live = mirror.segment(segment)
    seed = build_seed(seed_texts, live.tokenizer, mirror.shape.order, mirror.floor)
    live.set_seeds([seed])
    return live
