"""Recognising what a file holds from its first lines."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from stream.core.errors import QuerygramError
from stream.core.search import MAX_MESSAGE_BYTES
from stream.core.settings import Format
from stream.reading.describing import field_names
from stream.reading.feeds import feed_items
from stream.reading.formats import SERVERS, innermost, is_log_line, is_machine_line, server_format
from stream.reading.input_file import InputFile
from stream.reading.json_values import is_json_document, json_values, path_of_records, records_at
from stream.reading.layout import TableFile, parquet_table, sheet_table, text_table
from stream.reading.names import is_named, seed_roles, usual_roles
from stream.reading.options import FileOptions
from stream.reading.records import JsonObject

# A server's log may begin with a long start-up, so more lines are tried for it than for a table.
_SERVER_SAMPLE_LINES = 2_000
_SAMPLE_LINES = 200


@dataclass(frozen=True)
class Lines:
    """A file with one message a line."""

    format: Format
    read: Callable[[], Iterator[str]]

    def records(self) -> Iterator[JsonObject]:
        return (record for line in self.read() if (record := innermost(line.strip())[1]))


def recognise(
    source: InputFile, named: Format, given: dict[str, str], options: FileOptions, main: list[str]
) -> TableFile | Lines:
    """`main` lists the roles that can supply the text, best first."""
    if source.kind == "workbook":
        return sheet_table(source, given, options, main)
    if source.kind == "parquet":
        return parquet_table(source, given, main)
    if options.whole_file:
        return Lines("text", lambda: iter([_whole_text(source)]))
    if source.kind == "xml" and named != "text":
        return Lines("json", partial(feed_items, source))

    def lines() -> Iterator[str]:
        return filter(str.strip, chain.from_iterable(source.blocks()))

    start = _sample(chain.from_iterable(source.blocks()))
    is_object = named in ("auto", "json") and "".join(start[:5]).lstrip().startswith("{")
    if is_object and (path := _path_of_records(source, given, main)):
        return Lines("json", partial(records_at, source, path))
    is_document = named != "text" and is_json_document(start)
    read: Callable[[], Iterator[str]] = partial(json_values, source) if is_document else lines
    sample = _sample(read())
    if named != "auto" or not sample:
        return Lines(named, read)
    if sample[0].startswith("%PDF-"):
        raise QuerygramError(f"{source.name} is a PDF: export it as CSV, xlsx or JSON")
    few = sample[:_SAMPLE_LINES]
    if fields := next((line for line in few if line.lstrip('"').startswith("#Fields:")), None):
        if "cs-uri" not in fields.lower():
            raise QuerygramError(f"{source.name} is a log whose #Fields don't include cs-uri-stem")
        return Lines("access", read)
    is_json = sum(line.lstrip().startswith("{") for line in few) > len(few) / 3
    is_log = sum(map(is_log_line, few)) > len(few) / 3
    if (is_json or is_log) and "query" not in given and (server := _server(sample)):
        return Lines(server, read)
    if is_json:
        return Lines("json", read)
    if table := text_table(source, start[:_SAMPLE_LINES], given, options, main):
        return table
    if is_log and not options.extract:
        raise QuerygramError(
            f"{source.name} looks like a log, but its first lines hold no search: give --format "
            f"({', '.join(SERVERS)}), or --extract with a pattern for the query"
        )
    if not options.extract and sum(map(is_machine_line, few)) > len(few) / 2:
        raise QuerygramError(
            f"{source.name} looks like a program's output, in a layout that isn't known: give "
            "--extract with a pattern for the query, or --format text if each line is one search"
        )
    return Lines("auto", read)


def json_fields(name: str, lines: Lines, given: dict[str, str], main: list[str]) -> dict[str, str]:
    """The field for each role: as given, else by its usual name in the first records."""
    first = Lines(lines.format, lambda: islice(lines.read(), _SERVER_SAMPLE_LINES))
    records = list(first.records())
    names = dict.fromkeys(key for record in records for key in record)
    plain = [key for key in names if not any(isinstance(r.get(key), dict) for r in records[:20])]
    usual = seed_roles(plain) if "title" in main else usual_roles(plain)
    usual |= {role: role for role in ("query", "user", "hits") if role in plain}
    text_field = next((usual[role] for role in main if role in usual), None)
    if not text_field and "query" not in given and (records or _is_wrapped_text(first)):
        raise QuerygramError(
            f"{name} has no field named like query (it has {field_names(names)}): give its path "
            "with --query-field, such as params.q, or give --format"
        )
    usual = {role: field for role, field in usual.items() if field not in given.values()}
    return usual | {"query": text_field or "query"} | given


def _path_of_records(source: InputFile, given: dict[str, str], main: list[str]) -> str | None:
    def names(roles: list[str]) -> Callable[[str], bool]:
        if "query" in given:
            return given["query"].__eq__
        return lambda path: any(is_named(role, path) for role in roles)

    return path_of_records(source, names(["query"]), names(main))


def _is_wrapped_text(lines: Lines) -> bool:
    return any(innermost(line)[0] != line for line in map(str.strip, lines.read()))


def _server(sample: list[str]) -> Format | None:
    """One odd row mustn't turn a table or a file of native messages into a server's log."""
    for server, lines in Counter(filter(None, map(server_format, sample))).most_common(1):
        text, record = innermost(sample[0].strip())
        starts_as_log = record is None and (is_log_line(text) or text != sample[0].strip())
        if lines > len(sample) / 3 or starts_as_log:
            return server
    return None


def _sample(lines: Iterator[str]) -> list[str]:
    sample, size = [], 0
    for line in islice(lines, _SERVER_SAMPLE_LINES):
        sample.append(line)
        size += len(line)
        if size > 4 * MAX_MESSAGE_BYTES:
            break
    return sample


def _whole_text(source: InputFile) -> str:
    with source.text() as text:
        return text.read(MAX_MESSAGE_BYTES + 1)
