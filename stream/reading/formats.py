"""Telling which program wrote a line, and which setting would read it."""

import re

from stream.core.search import Drop
from stream.core.settings import Format, Settings
from stream.reading.describing import is_safe_name
from stream.reading.names import usual_roles
from stream.reading.records import JsonObject, field_paths, parse_record, value_at, wrapped_line
from stream.reading.servers import access, front_ends, slowlog, solr, ubi
from stream.text.markup import without_markup

MOST_ENVELOPES = 3
SERVERS = {
    "solr": "Solr's request log",
    "elasticsearch": "an Elasticsearch or OpenSearch slow log",
    "ubi": "User Behavior Insights records",
    "access": "a web server's access log",
}

# A date with a time of day near the start, a syslog header, an HTTP request or a stack frame.
_LOG_LINE = re.compile(
    r".{0,60}?(?:\d{4}[-/]\d\d[-/]\d\d[ T\t]|\d\d/\w{3}/\d{4}:|\b[A-Z][a-z]{2} [ \d]?\d )"
    r"\d\d:\d\d:\d\d|.{0,300}?\b(?:GET|POST|HEAD) /\S*+ HTTP/|at [\w.$/]++\(\w++\.java:"
)
_MACHINE_LINE = re.compile(
    r"""\b\d{1,3}(?:\.\d{1,3}){3}\b\W++\S++\s++\S  # an address, and more fields
    |^\W?\d{10}(?:\d{3}|\.\d++)\W++\S++\s++\S|^\d{10}\s++\S++\s++\S++\s++\S  # an epoch time
    |\d[-/.]\d\d(?:\d\d)?[ T,:]++\d\d?:\d\d|^\W?\d\d:\d\d:\d\d\W  # a date or a time of day
    |/[^\s/?]*+\?[\w.\[\]%-]++=|^\??[a-z_]++=[^\s&]*+(?:&\w++=|$)  # a URL's parameters
    |(?:\b\w++=(?:"[^"]*+"|\S*+)\s++){2}\w++=  # logfmt
    |^\s*+<[^<>]++>(?:[^<>]*+</[^<>]++>)?\s*+$  # XML
    |^[\s\[{]*+"[^"]*+":\s*+(?:["\d\[{]|true|false|null)|^[\s\[\]{},]++$|^```  # broken JSON
    |^INSERT\ INTO\ |^\s*+\(\d++,\ ?'  # SQL""",
    re.VERBOSE,
)
_JUDGED_CHARS = 500


def is_log_line(line: str) -> bool:
    """Whether a text is a server's line. Counted as a query, it would publish addresses and ids."""
    marked = ":" in line or "/" in line or "=" in line or "[" in line
    if not marked or len(line) <= 20:
        return marked and front_ends.is_directive(line)
    return bool(_LOG_LINE.match(line) or _text_format(line))


def is_machine_line(line: str) -> bool:
    """Whether a program seems to have written a line. One such search proves nothing; most do."""
    return is_log_line(line) or bool(_MACHINE_LINE.search(without_markup(line[:_JUDGED_CHARS])))


def innermost(line: str) -> tuple[str, JsonObject | None]:
    """The line without its envelopes, and its fields if it is a JSON object."""
    for _ in range(MOST_ENVELOPES + 1):
        record = parse_record(line) if line.startswith("{") else None
        if record is None or isinstance(record, Drop):
            return line, None
        inner = wrapped_line(record)
        if inner is None or "query" in record or _record_format(record):
            break
        if not inner.startswith("{") and "query" in usual_roles(record):
            break
        line = inner
    return line, None if isinstance(record, Drop) else record


def server_format(line: str) -> Format | None:
    line, record = innermost(line.strip())
    return _text_format(line) if record is None else _record_format(record)


def hint_for(line: str, settings: Settings) -> str | None:
    line = line.strip()
    inner, record = innermost(line)
    found = server_format(line)
    in_use = "elasticsearch" if settings.format == "opensearch" else settings.format
    if found and found != in_use:
        return f'this looks like {SERVERS[found]}: try format = "{found}"'
    if found:
        return _server_hint(inner, record, found, settings)
    if record is not None:
        return _field_hint(record, settings) if in_use != "ubi" or "query" in record else None
    if inner.startswith("{"):
        return None
    if is_log_line(inner):
        if in_use in SERVERS:
            return None
        return f"this looks like a log line: format can be {', '.join(SERVERS)} or text"
    if in_use != "text" and (in_use != "auto" or inner != line):
        return 'if each line is the text of one search, try format = "text"'
    return None


def _text_format(line: str) -> Format | None:
    if slowlog.is_slow_line(line):
        return "elasticsearch"
    if front_ends.is_directive(line) or front_ends.line_fields(line):
        return "access"
    return "solr" if solr.is_solr(line) else None


def _record_format(record: JsonObject) -> Format | None:
    if slowlog.is_slow_record(record):
        return "elasticsearch"
    if ubi.is_ubi(record):
        return "ubi"
    return "access" if "query" not in record and front_ends.record_fields(record) else None


def _server_hint(
    line: str, record: JsonObject | None, found: Format, settings: Settings
) -> str | None:
    if found == "access":
        fields = front_ends.record_fields(record) if record else front_ends.line_fields(line)
        *_, path, parameters = access.target_of(fields or {"target": ""})
        if settings.search_param not in parameters:
            return "search_path and search_param say which requests are searches"
        if not access.is_search_path(path, settings) and not access.is_own_lookup(path):
            return "a request with a query has another path: if it is a search, set search_path"
    if settings.index_segments:
        return "only the indexes and cores in index_segments are read"
    return {
        "solr": "search_param names the parameter that holds the typed text",
        "elasticsearch": "query_field can name the typed text's path in the request's body",
    }.get(found)


def _field_hint(record: JsonObject, settings: Settings) -> str | None:
    if settings.format not in ("auto", "json"):
        return 'this is JSON of another kind: try format = "json"'
    if not isinstance(value_at(record, settings.query_field or "query"), str):
        by_last_name = {
            path.rpartition(".")[2]: path
            for path in reversed(field_paths(record))
            if is_safe_name(path) and isinstance(value_at(record, path), str)
        }
        if name := usual_roles(by_last_name).get("query"):
            return f'try query_field = "{by_last_name[name]}"'
        return "set query_field to the path of the search's text, such as params.q"
    if isinstance(value_at(record, settings.user_field or "user"), dict):
        return "the user is an object: set user_field to the path of its id, such as user.id"
    return None
