"""querygram suggest"""

from typing import Any

import click

from consumers.cli.options import json_option, segment_option, with_settings
from consumers.cli.output import note, print_json, print_table
from consumers.cli.stores import index_of, on_store
from consumers.status import floor_note
from stream.core.errors import QuerygramError
from stream.core.search import DEFAULT_SEGMENT, MAX_QUERY_CHARS
from stream.core.settings import Settings
from stream.index.index import Index
from stream.store.store import Store
from stream.suggest.options import MODELS


@click.command()
@click.argument("text", default="")
@click.option("--limit", type=click.IntRange(1, 100), default=10, help="How many (10).")
@click.option("--window", help="One window, such as 1h, and not a blend of all.")
@click.option("--model", type=click.Choice(MODELS), help="The language model.")
@click.option("--previous", metavar="TEXT", help="The user's last search.")
@click.option("--type", "entity_type", metavar="TYPE", help="Only entities of this type.")
@click.option("--explain", is_flag=True, help="Say why each ranks where it does.")
@click.option("--category", metavar="NAME", help="Only lines of this category.")
@click.option("--categories", is_flag=True, help="Name each line's commonest categories.")
@segment_option("The segment to look in.", DEFAULT_SEGMENT)
@json_option
@with_settings
def suggest(
    text: str,
    limit: int,
    window: str | None,
    model: str | None,
    previous: str | None,
    entity_type: str | None,
    explain: bool,
    category: str | None,
    categories: bool,
    segment: str,
    as_json: bool,
    settings: Settings,
) -> None:
    """Complete TEXT as /suggest would. A trailing space asks for the next word."""
    if len(text) > MAX_QUERY_CHARS:
        raise QuerygramError(f"the text is over {MAX_QUERY_CHARS:,} characters")
    text = click.format_filename(text)

    async def read(store: Store) -> tuple[Index, int]:
        return await index_of(store, settings), await store.shards.size()

    index, grams = on_store(settings, read)
    found = index.segment(segment).suggest(
        text,
        limit,
        window=index.config.window_number(window) if window else None,
        model=model,
        previous=previous,
        entity_type=entity_type,
        explain=explain,
        category=category,
        categories=categories,
    )
    if as_json:
        print_json({"query": text, "suggestions": found})
    elif found:
        columns = ["text", "count", "score", "source"]
        extras = ("type", "guess", "categories", "why")
        columns += [name for name in extras if any(getattr(s, name) for s in found)]
        print_table(columns, [[_cell(getattr(s, name)) for name in columns] for s in found])
    if not found:
        note(f"No suggestions: {_why_none(index, segment, grams)}.")


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" * value
    return ", ".join(value) if isinstance(value, list) else value


def _why_none(index: Index, segment: str, grams: int) -> str:
    others = index.segment_names()
    if others and segment not in others:
        return f"the segment {segment!r} is empty; try --segment with {', '.join(others[:5])}"
    if grams > index.size():
        return floor_note(grams - index.size(), grams, index.floor)
    return "nothing that was counted continues this" if grams else "no search is in any window"
