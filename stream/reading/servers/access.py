"""Access logs of nginx and Apache, in the common or combined format or as JSON."""

import re
from fnmatch import fnmatchcase
from functools import cache, lru_cache

from stream.core.search import Drop, Reason
from stream.core.settings import Settings
from stream.reading.records import Record, first_at
from stream.reading.samples import shape_of
from stream.reading.servers.request import Request, searched_text, url_parameters

DEFAULT_PATH = "/search"

_QUOTED = r'(?:[^"\\]++|\\.)*+'
_LINE = re.compile(
    r"(?P<client>[^\s\[]{1,300}) \S{1,300} [^\[\]]{1,300} \[(?P<time>[^\]]{10,40})\] "
    rf'"(?P<request>{_QUOTED})" (?P<status>\d{{3}})(?: \S++ "{_QUOTED}" "(?P<agent>{_QUOTED})")?'
)
# Apache's vhost_combined begins with host:port, and then the client's address.
_VIRTUAL_HOST = re.compile(r"([\w.-]{1,300})(?::\d{1,5})? (?=[\da-f]{0,4}[.:][\da-f.:]{1,40} \S+ )")
_ESCAPE = re.compile(rb"\\(?:x([0-9A-Fa-f]{2})|(.))")
_TIME = re.compile(r"(\d\d)/(\w{3})/(\d{4}):(\S{8}) ([+-]\d{4})")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_OWN_LOOKUPS = ("/suggest", "/next", "/trending", "/opensearch", "/top")
_HEALTH_CHECKS = re.compile(r"(?i)kube-probe|health.?check|GoogleHC|Envoy/HC|blackbox.exporter")
_AGENT_CHARS = 400
# On the list of crawlers, but also what Android apps send, and an operator who tries it out.
_PEOPLES_AGENTS = ("okhttp/4", "curl/8")
# As nginx's variables, Fluent Bit's and Vector's parsers, and ECS name them.
_JSON_NAMES = {
    "request": ("request_uri", "url.original", "request", "path", "uri"),
    "method": ("request_method", "method", "http.request.method"),
    "client": ("remote_addr", "remote", "client.ip", "source.ip", "client", "host"),
    "agent": ("http_user_agent", "user_agent.original", "user_agent", "agent"),
    "status": ("status", "code", "http.response.status_code"),
    "time": ("time_iso8601", "time_local", "time", "timestamp", "@timestamp"),
}


def line_fields(line: str) -> Record | None:
    host = _VIRTUAL_HOST.match(line)
    found = _LINE.match(line, host.end() if host else 0)
    return found and found.groupdict() | {"host": host and host[1]}


def record_fields(record: Record) -> Record | None:
    fields = {role: first_at(record, *names) for role, names in _JSON_NAMES.items()}
    if not isinstance(fields["request"], str) or not fields["client"] or not fields["status"]:
        return None
    return fields | {"host": first_at(record, "server_name", "http_host")}


def not_an_access_line(line: str) -> Drop:
    return Drop(Reason.MALFORMED, f"not in the common or combined log format: {shape_of(line)}")


def target_of(fields: Record) -> tuple[str, str, dict[str, str]]:
    """The request's method, path and parameters."""
    words = fields["request"].split(" ")
    method, target = words[:2] if len(words) > 1 else (fields.get("method") or "GET", words[0])
    path, _, query_string = target.partition("?")
    return str(method), path, url_parameters(_ESCAPE.sub(_unescaped, query_string.encode()))


def is_search_path(path: str, settings: Settings) -> bool:
    path, wanted = path.rstrip("/"), (settings.search_path or DEFAULT_PATH).rstrip("/")
    # Counting the box's own lookups would feed every half-typed word back into it.
    return path == wanted or (fnmatchcase(path, wanted) and not is_own_lookup(path))


def is_own_lookup(path: str) -> bool:
    return path.endswith(_OWN_LOOKUPS)


def access_request(fields: Record, settings: Settings) -> Request | Drop:
    method, path, parameters = target_of(fields)
    if not is_search_path(path, settings):
        return Drop(Reason.NOT_A_SEARCH, "a request for another path than search_path")
    if method not in ("GET", "POST") or not str(fields["status"]).startswith(("2", "3")):
        return Drop(Reason.NOT_A_SEARCH, "a request that failed, or wasn't a GET or POST")
    agent = str(fields["agent"] or "")[:_AGENT_CHARS]
    if robot := _robot(agent):
        return robot
    query = searched_text(parameters, settings.search_param)
    if isinstance(query, Drop):
        return query
    return Request(
        query,
        user=f"{fields['client']} {agent}",
        time=_iso_time(fields["time"]),
        indexes=(str(fields["host"]), path) if fields["host"] else (path,),
        extras=parameters,
    )


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 16)]) if escape[1] else escape[2]


def _iso_time(time: object) -> object:
    found = _TIME.fullmatch(time) if isinstance(time, str) else None
    if not found or found[2] not in _MONTHS:
        return time
    return f"{found[3]}-{_MONTHS.index(found[2]) + 1:02}-{found[1]}T{found[4]}{found[5]}"


@lru_cache(maxsize=10_000)
def _robot(agent: str) -> Drop | None:
    if _HEALTH_CHECKS.search(agent):
        return Drop(Reason.NOT_A_SEARCH, "a health check")
    crawler = next((pattern for pattern in _crawlers() if pattern.search(agent)), None)
    return crawler and Drop(Reason.CRAWLER, f"an agent that matches {crawler.pattern}")


@cache
def _crawlers() -> list[re.Pattern[str]]:
    from crawleruseragents import CRAWLER_USER_AGENTS_DATA

    patterns = (re.compile(crawler["pattern"]) for crawler in CRAWLER_USER_AGENTS_DATA)
    return [pattern for pattern in patterns if not any(map(pattern.search, _PEOPLES_AGENTS))]
