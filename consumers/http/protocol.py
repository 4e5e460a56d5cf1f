"""Answers a plain lookup at once, with no task, scope or routing. All else is left to uvicorn.

A lookup is plain if it arrives whole and alone, has no body, and has options that the routes have
already accepted. So it gets the answer that its route would give, and errors come only from there.
"""

import re
from email.utils import formatdate

from uvicorn import Config
from uvicorn.server import ServerState

from consumers.http.limits import LimitedProtocol
from consumers.http.lookups import Lookups

_MOST_HEADER_BYTES = 8_192
# From the version's last digit on. Any header that changes how a request is read is left out.
_PLAIN_HEADERS = re.compile(
    rb"""[01]\r\n
    (?: (?: connection:\ (?:keep-alive|(close))
          | authorization:\ ([\ -~]*+)
          | (?! (?:(?:proxy-)?connection|authorization|content-length|transfer-encoding|upgrade
                  |expect):
              ) [a-z0-9_-]++:[\ -~]*+
        ) \r\n
    ){1,100} \r\n""",
    re.IGNORECASE | re.VERBOSE,
).fullmatch


class LookupProtocol(LimitedProtocol):
    _date = b""

    def __init__(self, config: Config, server_state: ServerState, lookups: Lookups) -> None:
        super().__init__(config, server_state)
        self._answer = lookups.answer_at_once
        # Those of the last plain request. The next on this connection mostly has the same.
        self._plain_headers: bytes | None = None
        self._authorization = ""
        self._closes = False

    @classmethod
    def set_date(cls) -> None:
        cls._date = formatdate(usegmt=True).encode()

    def data_received(self, data: bytes) -> None:  # type: ignore[override]
        if self.at_rest:
            line, _, headers = data.partition(b" HTTP/1.")
            if (headers == self._plain_headers or self._are_plain(headers)) and (
                answer := self._answer(line, self._authorization)
            ):
                self.waited_s = 0
                head, body = answer
                if self._closes:
                    head += b"connection: close\r\n"
                self.transport.write(
                    b"HTTP/1.1 200 OK\r\ndate: %b\r\n%bcontent-length: %d\r\n\r\n%b"
                    % (self._date, head, len(body), body)
                )
                if self._closes:
                    self.transport.close()
                return
        super().data_received(data)

    def _are_plain(self, headers: bytes) -> bool:
        match = _PLAIN_HEADERS(headers) if len(headers) <= _MOST_HEADER_BYTES else None
        if not match or headers.lower().count(b"\nhost:") != 1:
            return False
        self._plain_headers = headers
        self._closes = bool(match[1]) or headers.startswith(b"0")
        self._authorization = (match[2] or b"").decode()
        return True
