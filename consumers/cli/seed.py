"""querygram seed"""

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
from stream.core.search import DEFAULT_SEGMENT
from stream.core.settings import Settings
from stream.lookup.seed import build_seed
from stream.store import seeds
from stream.store.store import Store
from stream.text.tokenizer import Tokenizer


@click.command()
@click.argument("files", nargs=-1)
@click.option("--name", help="The seed's name (the first file's). It replaces one of that name.")
@click.option("--remove", metavar="NAME", help="Remove a seed.")
@click.option("--list", "list_them", is_flag=True, help="List the seeds.")
@segment_option("The segment that it is for.", DEFAULT_SEGMENT)
@seed_options
@json_option
@with_settings
def seed(
    files: tuple[str, ...],
    name: str | None,
    remove: str | None,
    list_them: bool,
    segment: str,
    read_seeds: Callable[[str, Settings], Iterator[tuple[str, int | None]]],
    as_json: bool,
    settings: Settings,
) -> None:
    """Add background text that doesn't expire: titles, documents, or queries with counts.

    Titles and documents are public, so the floor doesn't hide them. Don't seed a raw search log.
    """
    if bool(files) + bool(remove) + list_them != 1:
        raise click.UsageError("give FILES, --remove NAME or --list")

    async def add(store: Store) -> dict[str, object]:
        shape, floor = store.stored.shape, store.floor_under(settings)
        tokenizer = Tokenizer(shape.language_of(segment), shape.syntax_of(segment))
        rows = chain.from_iterable(read_seeds(path, settings) for path in files)
        built = build_seed(rows, tokenizer, shape.order, floor)
        if not built.rows:
            raise QuerygramError("there is no text to seed with")
        own_name = _printable(name or Path(files[0]).name.partition(".")[0] or files[0])
        packed = msgspec.msgpack.encode(built)
        await seeds.save_seed(store.connection, own_name, segment, built.rows, packed)
        return {
            "name": own_name,
            "rows": built.rows,
            "hidden": built.hidden_rows,
            "grams": len(built.grams),
        }

    async def take_away(store: Store) -> dict[str, object]:
        if not await seeds.remove_seed(store.connection, _printable(remove or ""), segment):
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


def _printable(name: str) -> str:
    if not name.isprintable():
        raise QuerygramError("a seed's name must be printable text: give one with --name")
    return name
