"""The search slow logs of Elasticsearch and OpenSearch, as text and as JSON."""

import re

import msgspec

from stream.core.search import Drop, Reason
from stream.core.settings import Settings
from stream.reading.describing import describe
from stream.reading.records import JsonObject, first_at, parse_record, value_at
from stream.reading.servers.query_dsl import typed_text
from stream.reading.servers.request import Request
from stream.reading.servers.shards import ShardLine

_TIME = re.compile(r"\[(\d{4}-[^\]]{1,40})\]")
_SHARD = re.compile(r"\[([^\[\]\s]{1,300})\] ?\[(\d{1,9})\]")
_MEASURES = re.compile(
    r"\b(took|took_millis|total_hits|total_shards|shards|indices)\[([^\[\]]{0,999})\]"
)
_OPAQUE_ID = re.compile(r"\bid\[([^\[\]]{0,999})\]")
_DIGITS = re.compile(r"(?:\{total:)?(\d{1,15})")
_JSON_FIELDS = (
    "message",
    "took",
    "took_millis",
    "total_hits",
    "total_shards",
    "source",
    "id",
)
_ECS = "elasticsearch.slowlog."


def is_slow_line(line: str) -> bool:
    return "took_millis[" in line and "source[" in line


def is_slow_record(record: JsonObject) -> bool:
    return first_at(record, _ECS + "took") is not None or {"took_millis", "source"} <= record.keys()


def slow_line_fields(line: str) -> JsonObject | Drop:
    if not is_slow_line(line):
        return Drop(Reason.NOT_A_SEARCH, f"not a line of a search slow log: {describe(line)}")
    head, _, rest = line.partition("source[")
    source, closed, tail = rest.partition("], extra_source[")
    if not closed:
        source, closed, tail = rest.rpartition("}]")
        source += "}"
    time, opaque_id = _TIME.search(head), _OPAQUE_ID.search(tail)
    return dict(_MEASURES.findall(head)) | {
        "time": time and time[1],
        "logger": head,
        "message": head,
        "source": source,
        "id": opaque_id and opaque_id[1],
    }


def slow_record_fields(record: JsonObject) -> JsonObject:
    """`user.name` is left out: it is the application's account, not the searcher."""
    return {name: first_at(record, _ECS + name, name) for name in _JSON_FIELDS} | {
        "shards": record.get("shards"),
        "time": first_at(record, "timestamp", "@timestamp"),
        "logger": first_at(record, "log.logger", "component", "type"),
    }


def slow_request(fields: JsonObject, settings: Settings) -> tuple[Request | None, ShardLine] | Drop:
    """There is no request in the line of a shard that a filter ruled out: it logs match_none."""
    logger = str(fields["logger"])
    shard = _SHARD.search(str(fields["message"]))
    index = shard[1] if shard else str(fields.get("indices", ""))
    if index.startswith(".") or "indexing" in logger.partition("] [")[0] or "i.i.s" in logger:
        return Drop(Reason.NOT_A_SEARCH, "indexing, or a search of a system index")
    body = _body(fields["source"])
    if isinstance(body, Drop):
        return body
    if body.get("size") == 0:
        return Drop(Reason.NOT_A_SEARCH, "a request for facets or a count, with no results")
    typed = typed_text(body)
    if settings.query_field:
        text = value_at(body, settings.query_field)
        typed = (text, False) if isinstance(text, str) else None
    line = ShardLine(
        sender=str(fields["id"]),
        body=str(fields["source"]),
        shard=shard[0] if shard else "",
        is_fetch=".fetch" in logger,
        total_shards=_number(fields.get("total_shards") or fields.get("shards")) or 1,
        took_ms=_number(fields.get("took_millis")) or 0,
        took=str(fields.get("took")),
        is_query=bool(shard) and ".fetch" not in logger,
    )
    if typed is None:
        if shard and "match_none" in line.body:
            return None, line
        return Drop(Reason.NOT_A_SEARCH, "no typed text in the query, outside its filters")
    hits = fields.get("total_hits")
    request = Request(
        typed[0],
        time=fields["time"],
        # With track_total_hits off, every shard logs "0+ hits".
        hits=None if str(hits).startswith("0+") else _number(hits),
        indexes=(index,),
        extras={"id": fields["id"], "index": index, "source": body},
        lucene=typed[1],
    )
    return request, line


def _body(source: object) -> JsonObject | Drop:
    if isinstance(source, dict):
        return source
    if not isinstance(source, str):
        return Drop(Reason.NOT_A_SEARCH, "a slow log record without a source")
    if source.startswith('{\\"'):  # Elasticsearch 8 escapes it twice.
        try:
            source = msgspec.json.decode(f'"{source}"', type=str)
        except ValueError:
            return Drop(Reason.MALFORMED, f"a source that is cut short: {describe(str(source))}")
    return parse_record(source)


def _number(value: object) -> int | None:
    """Reads 3, `3 hits`, `10000+ hits` and `{total:3, ...}`. -1 means not counted."""
    digits = _DIGITS.match(str(value))
    return int(digits[1]) if digits else None
