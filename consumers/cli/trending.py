"""querygram trending"""

import click

from consumers.cli.options import segment_option, with_settings
from consumers.cli.output import note, print_csv, print_json, print_table
from consumers.cli.reporting import Form, form_options
from consumers.cli.stores import live_index
from stream.core.count_config import format_window
from stream.core.errors import QuerygramError
from stream.core.search import DEFAULT_SEGMENT, MAX_QUERY_CHARS
from stream.core.settings import Settings

_COLUMNS = ["text", "count", "score", "why"]


@click.command()
@click.argument("text", default="")
@click.option("--limit", type=click.IntRange(1, 100), default=10, help="How many (10).")
@click.option("--window", help="The short window, such as 1d (the shortest that shows a trend).")
@segment_option("The segment to look in.", DEFAULT_SEGMENT)
@form_options
@with_settings
def trending(
    text: str, limit: int, window: str | None, segment: str, form: Form, settings: Settings
) -> None:
    """List what is far more common in a short window than in the longest, as /trending would.

    With TEXT, only the searches that begin so.
    """
    if len(text) > MAX_QUERY_CHARS:
        raise QuerygramError(f"the text is over {MAX_QUERY_CHARS:,} characters")
    text = click.format_filename(text)
    index = live_index(settings)
    number = index.config.window_number(window) if window else None
    found = index.segment(segment).trending(text, limit, window=number, explain=True)
    rows = [[getattr(trend, column) for column in _COLUMNS] for trend in found]
    if form == "json":
        print_json({"query": text, "suggestions": found})
    elif form == "csv":
        print_csv(_COLUMNS, rows)
    elif found:
        print_table(_COLUMNS, rows)
    if found:
        return
    if (others := index.segment_names()) and segment not in others:
        note(f"The segment {segment!r} is empty: try --segment with {', '.join(others[:5])}.")
    else:
        longest = format_window(index.config.windows_s[-1])
        note(f"Nothing is far more common now than over the last {longest}.")
