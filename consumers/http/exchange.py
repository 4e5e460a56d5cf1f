"""What all routes share: their headers, their errors and the check of a token."""

import hmac
from collections.abc import Mapping
from typing import Annotated

import msgspec

from stream.core.errors import QuerygramError

JSON = "application/json"
_SAFE = {"x-content-type-options": "nosniff"}
PRIVATE = {**_SAFE, "cache-control": "no-store"}
ANY_ORIGIN = {"access-control-allow-origin": "*"}
# Any longer, and a browser could go on showing what has just been blocked.
PUBLIC = {**_SAFE, **ANY_ORIGIN, "cache-control": "public, max-age=1"}

encode = msgspec.json.Encoder().encode


class Problem(msgspec.Struct):
    error: Annotated[str, msgspec.Meta(description="The cause, in a sentence.")]


class RefusalError(QuerygramError):
    """Bad input that has a status other than 400."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def header_lines(headers: Mapping[str, str]) -> bytes:
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items()).encode()


def has_token(authorization: str, token: str | None) -> bool:
    scheme, _, given = authorization.strip().partition(" ")
    return (
        bool(token)
        and scheme.lower() == "bearer"
        and hmac.compare_digest(given.strip().encode(), (token or "").encode())
    )
