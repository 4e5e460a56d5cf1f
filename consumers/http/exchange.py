"""A request and its answer, as the routes see them."""

import hmac
from typing import Any, NamedTuple
from urllib.parse import unquote_plus

import msgspec

from stream.core.errors import QuerygramError

Headers = list[tuple[str, str]]

_SAFE = [("x-content-type-options", "nosniff")]
JSON = ("content-type", "application/json")
PRIVATE: Headers = [*_SAFE, ("cache-control", "no-store")]
ANY_ORIGIN = ("access-control-allow-origin", "*")
# Any longer, and a browser could go on showing what has just been blocked.
PUBLIC: Headers = [*_SAFE, ANY_ORIGIN, ("cache-control", "public, max-age=1")]

_MAX_PARAMETERS = 32
encode = msgspec.json.Encoder().encode


class Answer(NamedTuple):
    status: int
    headers: Headers
    body: bytes


class RefusalError(QuerygramError):
    """Bad input that has a status other than 400."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def private_json(value: object, status: int = 200) -> Answer:
    return Answer(status, [JSON, *PRIVATE], encode(value))


def parameters_of(query_string: str) -> dict[str, str]:
    pairs = query_string.split("&", _MAX_PARAMETERS)
    if len(pairs) > _MAX_PARAMETERS:
        raise QuerygramError(f"a request has at most {_MAX_PARAMETERS} parameters")
    parameters = {}
    for pair in pairs:
        name, _, value = pair.partition("=")
        try:
            parameters[name] = unquote_plus(value, errors="strict")
        except UnicodeDecodeError:
            raise QuerygramError(f"the parameter {name[:40]!r} isn't UTF-8") from None
    return parameters


def limit_of(parameters: dict[str, str], most: int) -> int:
    text = parameters.get("limit") or "10"
    if not (text.isascii() and text.isdigit() and len(text) < 10 and 1 <= int(text) <= most):
        raise QuerygramError(f"limit must be a whole number from 1 to {most:,}")
    return int(text)


def has_token(scope: Any, token: str | None) -> bool:
    scheme, _, given = (scope.headers.get("authorization") or "").partition(" ")
    return (
        bool(token)
        and scheme.lower() == "bearer"
        and hmac.compare_digest(given.strip().encode(), (token or "").encode())
    )


async def read_body(scope: Any, protocol: Any, most_bytes: int) -> bytes:
    if scope.headers.get("content-encoding", "identity") != "identity":
        raise RefusalError(415, "send the body without a Content-Encoding")
    body = bytearray()
    async for chunk in protocol.reader():
        body += chunk
        if len(body) > most_bytes:
            raise RefusalError(413, f"the body is over {most_bytes >> 20} MiB: send it in parts")
    return bytes(body)
