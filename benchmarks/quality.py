"""Checks of the suggestions on public data. `querygram evaluate` measures the ranking itself.

python -m benchmarks.quality --help
"""

import csv
import gzip
import random
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

import click

from consumers.cli.stores import index_of_rows
from stream.core.search import DEFAULT_SEGMENT, Search
from stream.core.settings import DEFAULT_FLOOR, Settings
from stream.entities.conll import read_conll
from stream.entities.corpus import sentences_of
from stream.reading.files import LogFile
from stream.suggest.segment import SegmentLookup

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_BURST = "zebra mussel recall"
_MINUTE_MS = 60_000


@click.group(help=__doc__.splitlines()[0])
def quality() -> None:
    pass


@quality.command()
@click.argument("files", nargs=-1, required=True, type=_FILE)
def sentences(files: tuple[Path, ...]) -> None:
    """Print the text of CoNLL files such as BC5CDR's, a sentence a line, for use as a seed."""
    for sentence in sentences_of(read_conll(map(str, files))):
        click.echo(" ".join(sentence.words).replace(" - ", "-").replace(" ' s ", "'s "))


@quality.command()
@click.argument("file", type=_FILE)
def typos(file: Path) -> None:
    """With every right word counted alike, look up each misspelling in a `wrong->right` list."""
    with _open(file) as lines:
        pairs = [line.strip().lower().split("->") for line in lines if "->" in line]
    rights = sorted({right for _, right in pairs})
    lookup = _counted(
        Search(right, f"{n} {right}") for right in rights for n in range(DEFAULT_FLOOR)
    )
    lists = [(right, [found.text for found in lookup.suggest(wrong, 5)]) for wrong, right in pairs]
    in_five = sum(right in texts for right, texts in lists) / len(pairs)
    first = sum(texts[:1] == [right] for right, texts in lists) / len(pairs)
    click.echo(
        f"{len(pairs):,} misspellings: {in_five:.1%} find theirs in the top 5, {first:.1%} first"
    )


@quality.command()
@click.argument("file", type=_FILE)
@click.option("--days", default=11, show_default=True, help="How many of the last days to show.")
def days(file: Path, days: int) -> None:
    """Replay Bing's coronavirus queries by day, a voter for each country, and list the trends."""
    with _open(file) as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    for day in sorted({row["Date"] for row in rows})[-days:]:
        lookup = _counted(
            Search(row["Query"], f"{row['Country']} {row['Date']}", _time_ms(row["Date"]))
            for row in rows
            if row["Date"] <= day
        )
        click.echo(f"{day}  {_trends(lookup)}")


@quality.command()
@click.argument("file", type=_FILE)
@click.option("--users", default=10, show_default=True, help="How many search for the new thing.")
@click.option("--minutes", default=30, show_default=True, help="In how long, at the log's end.")
def burst(file: Path, users: int, minutes: int) -> None:
    """Add a burst of one new search to a log with times. It should top the trends."""
    with LogFile(str(file), Settings()) as log:
        searches = [row for row in log.rows() if isinstance(row, Search)]
    end_ms = max(search.time_ms or 0 for search in searches)
    times = random.Random(0).sample(range(end_ms - minutes * _MINUTE_MS, end_ms), users)
    added = [Search(_BURST, f"burst {n}", time_ms) for n, time_ms in enumerate(times)]
    with_burst = _counted(searches + added)
    click.echo(f"without: {_trends(_counted(searches))}\nwith:    {_trends(with_burst)}")
    if [found.text for found in with_burst.trending(limit=1)] != [_BURST]:
        raise click.ClickException("the burst is not on top")


def _counted(searches: Iterable[Search]) -> SegmentLookup:
    return index_of_rows(Settings(), list(searches)).segment(DEFAULT_SEGMENT)


def _trends(lookup: SegmentLookup) -> str:
    found = lookup.trending(limit=4)
    return ", ".join(f"{t.text} ({t.count} voters, G2 {t.score:.0f})" for t in found) or "nothing"


def _time_ms(day: str) -> int:
    return int(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp() * 1000)


def _open(path: Path) -> IO[str]:
    return (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8")


if __name__ == "__main__":
    quality()
