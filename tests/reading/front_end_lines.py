"""One search for `red sofa`, as each front end logs it."""

import json
from urllib.parse import quote

from tests.reading.server_lines import BROWSER

CLIENT = "203.0.113.9"
_TIME = "2027-01-02T10:00:00.000Z"
_URI = "/search?q=red+sofa"
_URL = f"https://shop.example:443{_URI}"
_CLOUDFRONT = {
    "date": "2027-01-02",
    "time": "10:00:00",
    "x-edge-location": "FRA56-P1",
    "sc-bytes": "512",
    "c-ip": CLIENT,
    "cs-method": "GET",
    "cs(Host)": "d1.cloudfront.example",
    "cs-uri-stem": "/search",
    "sc-status": "200",
    "cs(Referer)": "-",
    "cs(User-Agent)": quote(BROWSER, safe="/();:"),
    "cs-uri-query": "q=red%2520sofa",
    "cs(Cookie)": "-",
}
_IIS_HEADER = (
    "#Software: Microsoft Internet Information Services 10.0\n#Version: 1.0\n"
    "#Date: 2027-01-02 09:00:00\n#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port "
    "cs-username c-ip cs(User-Agent) cs(Referer) sc-status sc-substatus sc-win32-status time-taken"
)
_BALANCED = (
    f'{CLIENT}:51234 10.0.0.1:80 0.000 0.010 0.000 200 200 34 512 "GET {_URL} HTTP/1.1" "{BROWSER}"'
)

LOGS = {
    "cloudfront": f"#Version: 1.0\n#Fields: {' '.join(_CLOUDFRONT)}\n"
    + "\t".join(_CLOUDFRONT.values()),
    "cloudfront json": json.dumps(_CLOUDFRONT),
    "iis": f"{_IIS_HEADER}\n2027-01-02 10:00:00 10.0.0.1 GET /Search q=red+sofa 443 - {CLIENT} "
    f"{BROWSER.replace(' ', '+')} - 200 0 0 15",
    "application load balancer": f'h2 {_TIME} app/shop/50dc {_BALANCED} - - arn:x "Root=1" "-"',
    "classic load balancer": f"{_TIME} shop {_BALANCED} - -",
    "haproxy": f"Jan  2 10:00:00 lb haproxy[7]: {CLIENT}:51234 [02/Jan/2027:10:00:00.000] web~ "
    f'shop/s1 0/0/1/9/10 200 512 - - ---- 1/1/0/0/0 0/0 "GET {_URL} HTTP/2.0"',
    "envoy": f'[{_TIME}] "GET {_URI} HTTP/2" 200 - 0 512 10 9 "{CLIENT}" "{BROWSER}" "id" "shop"',
    "caddy": json.dumps(
        {
            "level": "info",
            "ts": 1798884000.0,
            "msg": "handled request",
            "request": {
                "remote_ip": "10.0.0.1",
                "client_ip": CLIENT,
                "method": "GET",
                "uri": _URI,
                "headers": {"User-Agent": [BROWSER]},
            },
            "user_id": "",
            "status": 200,
        }
    ),
    "nginx with args": json.dumps(
        {
            "time": _TIME,
            "remote_addr": CLIENT,
            "uri": "/search",
            "args": "q=red+sofa",
            "status": 200,
        }
    ),
    "istio": json.dumps(
        {
            "start_time": _TIME,
            "downstream_remote_address": f"{CLIENT}:51234",
            "path": _URI,
            "response_code": 200,
        }
    ),
    "traefik": json.dumps(
        {"ClientHost": CLIENT, "RequestPath": _URI, "DownstreamStatus": 200, "StartUTC": _TIME}
    ),
    "cloudflare": json.dumps(
        {
            "ClientIP": CLIENT,
            "ClientRequestURI": _URI,
            "EdgeResponseStatus": 200,
            "EdgeStartTimestamp": 1798884000 * 10**9,
        }
    ),
    "google cloud": json.dumps(
        {"timestamp": _TIME, "httpRequest": {"requestUrl": _URL, "remoteIp": CLIENT, "status": 200}}
    ),
}
