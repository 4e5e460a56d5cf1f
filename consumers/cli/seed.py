"""querygram seed"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import click
import msgspec

from consumers.cli.file_options import seed_options
from consumers.cli.options import json_option, segment_option, with_settings
from consumers.cli.output import print_json, print_table
from consumers.cli.stores import on_store
from stream.core.errors import QuerygramError
from stream.core.search import DEFAULT_SEGMENT, MAX_SEGMENTS, SeedRow
from stream.core.settings import Settings
from stream.index.seed import SeedMaker
from stream.store import seeds
from stream.store.store import Store
from stream.text.tokenizer import Tokenizer

_FORMAT_ENDINGS = re.compile(
    r"(?i)(\.(txt|text|[ct]sv|jsonl?|ndjson|xml|xls[xb]?|ods|parquet|log|gz|bz2|xz|zst|zip))+$"
)


@click.command()
@click.argument("files", nargs=-1)
@click.option("--name", help="The seed's name (the first file's). It replaces one of that name.")
@click.option("--remove", metavar="NAME", help="Remove a seed.")
@click.option("--list", "list_them", is_flag=True, help="List the seeds.")
@click.option(
    "--background",
    is_flag=True,
    help="The text only lends words and phrases. It isn't a catalogue of what the site holds.",
)
@segment_option("The segment that it is for.", DEFAULT_SEGMENT)
@seed_options
@json_option
@with_settings
def seed(
    files: tuple[str, ...],
    name: str | None,
    remove: str | None,
    list_them: bool,
    background: bool,
    segment: str,
    read_seeds: Callable[[str, Settings], Iterator[SeedRow]],
    as_json: bool,
    settings: Settings,
) -> None:
    """Add text that doesn't expire: a catalogue of titles or documents, or queries with counts.

    With a catalogue, a line that is put together always finds one of its rows. Titles and documents
    are public, so the floor doesn't hide them. Don't seed a raw search log.
    """
    if bool(files) + bool(remove) + list_them != 1:
        raise click.UsageError("give FILES, --remove NAME or --list")

    async def add(store: Store) -> dict[str, object]:
        config, floor = store.stored.config, store.floor_under(settings)
        makers: dict[str, SeedMaker] = {}
        for row in chain.from_iterable(read_seeds(path, settings) for path in files):
            own = row.segment or segment
            if own not in makers:
                if len(makers) == MAX_SEGMENTS:
                    raise QuerygramError(f"the rows name more than {MAX_SEGMENTS:,} segments")
                tokenizer = Tokenizer(config.language_of(own), config.syntax_of(own))
                makers[own] = SeedMaker(tokenizer, config.order, floor, background)
            makers[own].add(row)
        if not makers:
            raise QuerygramError("there is no text to seed with")
        own_name = _printable(name or _default_name(files[0]))
        totals: Counter[str] = Counter()
        for own in list(makers):
            built = makers.pop(own).seed(store.clock_ms())
            await store.save_seed(own_name, own, built.rows, msgspec.msgpack.encode(built))
            totals.update(rows=built.rows, hidden=built.hidden_rows, grams=built.grams)
        return {"name": own_name, **totals}

    async def take_away(store: Store) -> dict[str, object]:
        if not await store.remove_seed(_printable(remove or ""), segment):
            raise QuerygramError(f"there is no seed {remove!r}: see `querygram seed --list`")
        return {"removed": remove}

    results: list[dict[str, object]]
    if list_them:
        infos = on_store(settings, lambda store: seeds.list_seeds(store.connection))
        results = [{"name": i.name, "segment": i.segment, "rows": i.rows} for i in infos]
    else:
        results = [on_store(settings, add if files else take_away, create=bool(files))]
    if as_json:
        print_json({"seeds": results} if list_them else results[0])
    elif results:
        print_table(list(results[0]), [list(result.values()) for result in results])
    else:
        click.echo("There are no seeds.")


def _default_name(path: str) -> str:
    """The file's name without the endings that only tell its format."""
    return _FORMAT_ENDINGS.sub("", Path(path).name) or path


def _printable(name: str) -> str:
    if not name.isprintable():
        raise QuerygramError("a seed's name must be printable text: give one with --name")
    return name
