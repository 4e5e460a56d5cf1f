"""Which requests of an access log are people's searches."""

import re
from fnmatch import fnmatchcase
from functools import cache, lru_cache

from msgspec import UNSET

from stream.core.search import Drop, Reason
from stream.core.settings import Settings
from stream.reading.describing import describe
from stream.reading.records import JsonObject
from stream.reading.servers.request import Request, searched_text, url_parameters

DEFAULT_PATH = "/search"

_ORIGIN = re.compile(r"[a-z]{2,5}://([^/?:]*+)[^/?]*+")
_ESCAPE = re.compile(rb"\\(?:x([0-9A-Fa-f]{2})|(.))")
_TIME = re.compile(r"(\d\d)/(\w{3})/(\d{4}):([\d:.]{8,15}) ?([+-]\d{4}|)")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_OWN_LOOKUPS = ("/suggest", "/next", "/trending", "/opensearch", "/top")
_HEALTH_CHECKS = re.compile(r"(?i)kube-probe|health.?check|GoogleHC|Envoy/HC|blackbox.exporter")
_AGENT_CHARS = 400
# On the list of crawlers, but also what Android apps send, and an operator who tries it out.
_PEOPLES_AGENTS = ("okhttp/4", "curl/8")


def not_an_access_line(line: str) -> Drop:
    return Drop(Reason.MALFORMED, f"not a line of an access log that is known: {describe(line)}")


def target_of(fields: JsonObject) -> tuple[str, str, str, dict[str, str]]:
    """The request's method, host, path and parameters."""
    method, _, rest = fields["target"].partition(" ")
    if rest and method.isalpha():
        target = rest.rpartition(" HTTP/")[0] or rest
    else:
        method, target = str(fields.get("method") or "GET"), fields["target"]
    host = str(fields.get("host") or "")
    if target[:1] != "/" and (origin := _ORIGIN.match(target)):
        host, target = origin[1], target[origin.end() :]
    path, _, query_string = target.partition("?")
    query_string = query_string or str(fields.get("parameters") or "").removeprefix("?")
    data = query_string.encode()
    data = _ESCAPE.sub(_unescaped, data) if "\\" in query_string else data
    return method, host, path, url_parameters(data)


def is_search_path(path: str, settings: Settings) -> bool:
    path = path.lower().rstrip("/")
    wanted = (settings.search_path or DEFAULT_PATH).lower().rstrip("/")
    # Counting the box's own lookups would feed every half-typed word back into it.
    return path == wanted or (
        (fnmatchcase(path, wanted) or fnmatchcase(path + "/", wanted)) and not is_own_lookup(path)
    )


def is_own_lookup(path: str) -> bool:
    return path.endswith(_OWN_LOOKUPS)


def access_request(fields: JsonObject, settings: Settings) -> Request | Drop:
    method, host, path, parameters = target_of(fields)
    if not is_search_path(path, settings):
        return Drop(Reason.NOT_A_SEARCH, "a request for another path than search_path")
    status = "200" if fields["status"] is None else str(fields["status"])
    if method not in ("GET", "POST") or not status.startswith(("2", "3")):
        return Drop(Reason.NOT_A_SEARCH, "a request that failed, or wasn't a GET or POST")
    agent = str(fields.get("agent") or "")[:_AGENT_CHARS]
    if robot := _robot(agent):
        return robot
    query = searched_text(parameters, settings.search_param)
    if isinstance(query, Drop):
        return query
    return Request(
        query,
        user=f"{_address(str(fields['client']))} {agent}" if fields["client"] else UNSET,
        time=_iso_time(time) if isinstance(time := fields["time"], str) else time,
        indexes=(host, path) if host else (path,),
        extras=parameters,
    )


def _address(client: str) -> str:
    """Without the port, which changes with each connection and would make one person many."""
    address, _, port = client.rpartition(":")
    if not address:
        return client
    is_bare_ipv6 = client.count(":") > 1 and "]" not in client and "." not in address
    return address if port.isdecimal() and not is_bare_ipv6 else client


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 16)]) if escape[1] else escape[2]


@lru_cache(maxsize=16)
def _iso_time(time: str) -> str:
    found = _TIME.fullmatch(time)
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
