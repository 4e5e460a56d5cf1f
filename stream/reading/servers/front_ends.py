"""Where each web server, proxy, load balancer and CDN puts the parts of a request in its log."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from stream.reading.records import JsonObject, first_at


class FieldNames(NamedTuple):
    """The names that each part of a request may have, best first."""

    # A path or URL, or a whole request line.
    target: str
    client: str = ""
    status: str = ""
    time: str = ""
    agent: str = ""
    method: str = ""
    host: str = ""
    # The query string, where it is logged apart from the path.
    parameters: str = ""


_JSON_LAYOUTS = {
    "nginx, Envoy, ECS and the shippers' parsers": FieldNames(
        target="request_uri url.original request url path uri url.path",
        client="remote_addr remote client.ip source.ip client client_ip clientip remote_ip "
        "downstream_remote_address host",
        status="status code http.response.status_code response_code response_status status_code",
        time="time_iso8601 time_local start_time time timestamp @timestamp",
        agent="http_user_agent user_agent.original user_agent request_user_agent agent",
        method="request_method method http.request.method",
        host="server_name http_host authority",
        parameters="args query_string request_query url.query",
    ),
    "Caddy": FieldNames(
        target="request.uri",
        client="request.client_ip request.remote_ip request.remote_addr",
        status="status",
        time="ts",
        agent="request.headers.User-Agent.0",
        method="request.method",
        host="request.host",
    ),
    "Traefik": FieldNames(
        target="RequestPath",
        client="ClientHost",
        status="DownstreamStatus",
        time="StartUTC time",
        agent="request_User-Agent",
        method="RequestMethod",
        host="RequestHost",
    ),
    "Cloudflare": FieldNames(
        target="ClientRequestURI",
        client="ClientIP",
        status="EdgeResponseStatus",
        time="EdgeStartTimestamp",
        agent="ClientRequestUserAgent",
        method="ClientRequestMethod",
        host="ClientRequestHost",
    ),
    "Google Cloud": FieldNames(
        target="httpRequest.requestUrl",
        client="httpRequest.remoteIp",
        status="httpRequest.status",
        time="timestamp",
        agent="httpRequest.userAgent",
        method="httpRequest.requestMethod",
    ),
}
_W3C_LAYOUT = FieldNames(
    target="cs-uri-stem cs-uri",
    client="c-ip",
    status="sc-status",
    time="time",
    agent="cs(user-agent)",
    method="cs-method",
    host="x-host-header cs-host cs(host)",
    parameters="cs-uri-query",
)
# The stock fields, for lines that come without their header.
_CLOUDFRONT_FIELDS = (
    "date time x-edge-location sc-bytes c-ip cs-method cs(host) cs-uri-stem sc-status cs(referer) "
    "cs(user-agent) cs-uri-query cs(cookie) x-edge-result-type x-edge-request-id x-host-header"
)
_IIS_FIELDS = (
    "date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip cs(user-agent) "
    "cs(referer) sc-status sc-substatus sc-win32-status time-taken"
)
_STOCK_W3C = {
    re.compile(r"\d{4}-\d\d-\d\d\t\S{8}\t\S++\t\d++\t\S++\t[A-Z]++\t\S++\t/"): _CLOUDFRONT_FIELDS,
    re.compile(r"\d{4}-\d\d-\d\d \S{8} \S++ [A-Z]++ /\S*+ \S++ \d++( \S++){8}\Z"): _IIS_FIELDS,
}
_DIRECTIVE = re.compile(r'"?#(Fields|Version|Software|Date|Start-Date|End-Date|Remark): ?(.*)')
_W3C_VALUE = re.compile(r'"[^"]*+"|\S++')
_ENCODED_TWICE = re.compile(r"%25(?=[0-9A-Fa-f]{2})")

_QUOTED = r'(?:[^"\\]++|\\.)*+'
_TARGET = rf'"(?P<target>{_QUOTED})"'
_AGENT = rf'"(?P<agent>{_QUOTED})"'
_TEXT_LAYOUTS = {
    # Apache's vhost_combined begins with host:port, and then the client's address.
    "common or combined": re.compile(
        r"(?:(?P<host>[\w.-]{1,300})(?::\d{1,5})? (?=[\da-f]{0,4}[.:][\da-f.:]{1,40} \S+ ))?+"
        r"(?P<client>[^\s\[]{1,300}) \S{1,300} [^\[\]]{1,300} \[(?P<time>[^\]]{10,40})\] "
        rf'{_TARGET} (?P<status>\d{{3}})(?: \S++ "{_QUOTED}" {_AGENT})?'
    ),
    "AWS load balancers": re.compile(
        r"(?:\w{2,5} )?(?P<time>\d{4}-\S{15,30}) \S++ (?P<client>\S{1,60}):\d++(?: \S++){4} "
        rf"(?P<status>\S++)(?: \S++){{3}} {_TARGET}(?: {_AGENT})?"
    ),
    "HAProxy": re.compile(
        r"(?:.{0,200}?\]: )?(?P<client>\S{1,60}):\d++ \[(?P<time>[^\]]{10,40})\] \S++ \S++ "
        rf'[-+\d/]++ (?P<status>-?\d++) [^"]*+{_TARGET}'
    ),
    "Envoy": re.compile(
        rf'\[(?P<time>\d{{4}}-[^\]]{{10,40}})\] {_TARGET} (?P<status>\d++)(?: [^\s"]++){{5}} '
        rf'"(?P<client>[^"]*+)" {_AGENT}'
    ),
}


def line_fields(line: str) -> JsonObject | None:
    """The parts of a line that needs no header."""
    if '"' in line:
        for layout in _TEXT_LAYOUTS.values():
            if found := layout.match(line):
                return found.groupdict()
    record = W3CReader().record(line)
    return record and record_fields(record)


def record_fields(record: JsonObject) -> JsonObject | None:
    if "cs-uri-stem" in record or "cs-uri" in record:
        return _w3c_fields({name.lower(): value for name, value in record.items()})
    for layout in _JSON_LAYOUTS.values():
        if isinstance(first_at(record, *layout.target.split()), str):
            fields = _parts(record, layout)
            if fields["client"] and fields["status"] is not None:
                return fields
    return None


def is_directive(line: str) -> bool:
    return line.startswith(("#", '"#')) and _DIRECTIVE.match(line) is not None


class W3CReader:
    """The W3C extended format of IIS and CloudFront, where `#Fields:` names the columns."""

    def __init__(self) -> None:
        self._names: list[str] = []

    def read_directive(self, line: str) -> None:
        if (found := _DIRECTIVE.match(line)) and found[1] == "Fields":
            self._names = found[2].rstrip('",;').lower().split()

    def record(self, line: str) -> JsonObject | None:
        if not self._names and line[4:5] != "-":
            return None
        names = self._names or next(
            (stock.split() for start, stock in _STOCK_W3C.items() if start.match(line)), []
        )
        if not names:
            return None
        values = line.split("\t") if "\t" in line else _W3C_VALUE.findall(line)
        # CloudFront has added columns over the years, always at the end.
        if len(values) != len(names) and (self._names or "\t" not in line):
            return None
        return {n: None if v == "-" else v.strip('"') for n, v in zip(names, values, strict=False)}


def _parts(record: JsonObject, layout: FieldNames) -> JsonObject:
    return {
        part: first_at(record, *names.split())
        for part, names in zip(FieldNames._fields, layout, strict=True)
    }


def _w3c_fields(record: JsonObject) -> JsonObject | None:
    fields = _parts(record, _W3C_LAYOUT)
    if not isinstance(fields["target"], str):
        return None
    fields["time"] = (
        f"{record['date']} {fields['time']}Z" if record.get("date") and fields["time"] else None
    )
    agent = str(fields["agent"] or "")
    if "x-edge-location" in record:
        fields["agent"] = unquote(_ENCODED_TWICE.sub("%", agent))
        fields["parameters"] = _ENCODED_TWICE.sub("%", str(fields["parameters"] or ""))
    else:
        fields["agent"] = agent if " " in agent else agent.replace("+", " ").replace("  ", " +")
    return fields
