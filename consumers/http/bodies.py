"""A request's body, whatever its content type says: curl and sendBeacon don't call theirs JSON."""

from typing import Any

import msgspec
from litestar import Request

from consumers.http.exchange import RefusalError
from stream.core.errors import QuerygramError


async def read_body(request: Request[Any, Any, Any], most_bytes: int) -> bytes:
    if request.headers.get("content-encoding", "identity") != "identity":
        raise RefusalError(415, "send the body without a Content-Encoding")
    if (request.content_length or 0) > most_bytes:
        raise _too_large(most_bytes)
    body = bytearray()
    while (event := await request.receive())["type"] == "http.request":
        body += event["body"]
        if len(body) > most_bytes:
            raise _too_large(most_bytes)
        if not event["more_body"]:
            return bytes(body)
    raise QuerygramError("the connection ended before the body did")


async def json_body[Value](
    request: Request[Any, Any, Any], kind: type[Value], expected: str, most_bytes: int
) -> Value:
    try:
        return msgspec.json.decode(await read_body(request, most_bytes), type=kind)
    except (ValueError, RecursionError) as error:
        raise QuerygramError(f"expected {expected}: {error}") from None


def _too_large(most_bytes: int) -> RefusalError:
    if most_bytes >> 20:
        return RefusalError(413, f"the body is over {most_bytes >> 20} MiB: send it in parts")
    return RefusalError(413, f"the body is over {most_bytes:,} bytes")
