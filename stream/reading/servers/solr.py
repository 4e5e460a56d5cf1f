"""Solr's request log."""

import re

from stream.core.search import Drop, Reason
from stream.core.settings import Settings
from stream.reading.describing import describe
from stream.reading.records import JsonObject, first_at, parse_record
from stream.reading.servers.request import Request, searched_text, url_parameters

_REQUEST = re.compile(r"(?:^| )path=(\S{1,200}) params=\{")
_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?")
# The collection, the core, and the core as versions before 9 give it.
_NAMES = tuple(
    re.compile(pattern)
    for pattern in (
        r"[\[ ]c:([\w.-]{1,200})",
        r"[\[ ]x:([\w.-]{1,200})",
        r"\[([\w.-]{1,200})\] {1,2}webapp=",
    )
)
_OUTCOME = re.compile(r"\b(hits|status)=(-?\d{1,18})")
_OTHER_HANDLERS = re.compile(
    r"null|/(?:admin|update|get|replication|suggest|autocomplete|terms|spell|export|stream|sql"
    r"|schema|config|analysis|mlt)(?:/.*)?"
)
_LOCAL_PARAMETERS = re.compile(r"\s*\{!(\w*+)(?!=)([^}]*+)\}|\s*\{!()([^}]*+)\}")
_VALUE = re.compile(r"""\bv=(?:\$(\S+)|'([^']*)'|"([^"]*)"|(\S+))""")
_TEXT_PARSERS = ("", "lucene", "dismax", "edismax", "simple", "complexphrase", "boost")


def is_solr(line: str) -> bool:
    return " params={" in line and _REQUEST.search(line) is not None


def solr_request(line: str, envelope: JsonObject, settings: Settings) -> Request | Drop:
    start = _REQUEST.search(line)
    if not start:
        return Drop(Reason.NOT_A_SEARCH, f"not a line of Solr's request log: {describe(line)}")
    head = line[: start.end()]
    encoded, _, tail = line[start.end() :].rpartition("}")
    parameters, outcome = url_parameters(encoded), dict(_OUTCOME.findall(tail))
    if not _is_search_handler(start[1], settings) or "event" in parameters:
        return Drop(Reason.NOT_A_SEARCH, "an update, a health check or another handler's request")
    if parameters.get("isShard") == "true" or "SlowRequest" in head or " slow: " in head:
        return Drop(Reason.REPEATED_LINE, "a shard's or the slow log's copy of a request")
    if "status" not in outcome:
        return Drop(Reason.MALFORMED, f"a Solr line that is cut short: {describe(line)}")
    if outcome["status"] != "0":
        return Drop(Reason.NOT_A_SEARCH, "a request that failed")
    query = _query(parameters, settings.search_param)
    if isinstance(query, Drop):
        return query
    time = _TIME.search(head)
    names = [found[1] for pattern in _NAMES if (found := pattern.search(head))]
    shipped = first_at(envelope, "collection", "core")
    return Request(
        query,
        time=time and time[0],
        hits=outcome.get("hits"),
        indexes=tuple(names) or (shipped if isinstance(shipped, str) else "",),
        extras=parameters,
        lucene=True,
    )


def _is_search_handler(path: str, settings: Settings) -> bool:
    if settings.search_path:
        return path == settings.search_path
    return not _OTHER_HANDLERS.fullmatch(path)


def _query(parameters: dict[str, str], name: str) -> str | Drop:
    if name not in parameters and "json" in parameters:
        body = parse_record(parameters["json"])
        if not isinstance(body, Drop):
            paths = (f"params.{name}", "query.edismax.query", "query.dismax.query", "query")
            if isinstance(text := first_at(body, *paths), str):
                parameters[name] = text
    query = searched_text(parameters, name)
    if isinstance(query, Drop) or not (local := _LOCAL_PARAMETERS.match(query)):
        return query
    if (local[1] or "") not in _TEXT_PARSERS:
        return Drop(Reason.NOT_A_SEARCH, "a query for a parser that doesn't take typed text")
    value = _VALUE.search(local[2] or local[4] or "")
    if not value:
        return query[local.end() :]
    return parameters.get(value[1], "") if value[1] else value[value.lastindex or 0]
