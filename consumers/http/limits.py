"""uvicorn's HTTP/1.1 protocol, with limits on what a client may send and how slowly."""

from http import HTTPStatus

import httptools
from uvicorn import Config
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle
from uvicorn.server import ServerState

from consumers.http.exchange import ANY_ORIGIN, JSON, PRIVATE, Problem, encode, header_lines

# Room for the longest `q` in any script, percent-encoded.
MAX_URL_BYTES = 262_144
MAX_HEADER_BYTES = 65_536
MAX_HEADERS = 200
# From a request's first byte to the end of its headers.
HEAD_TIMEOUT_S = 10
# With no byte of a body sent, or of an answer read.
STALL_TIMEOUT_S = 30
# Over the minute for which load balancers keep a connection, so that they are the ones to end it.
IDLE_TIMEOUT_S = 75

_BIG_HEADERS = f"a request has at most {MAX_HEADERS} headers, of {MAX_HEADER_BYTES:,} bytes in all"


class LimitedProtocol(HttpToolsProtocol):
    def __init__(self, config: Config, server_state: ServerState) -> None:
        super().__init__(config, server_state, {})
        # Whether every request so far is whole and answered, and more can be written.
        self.at_rest = True
        # Seconds since the last progress.
        self.waited_s = 0
        self._in_head = self._in_body = False
        # httptools keeps a header to itself until it is whole.
        self._bytes_held_back = self._header_bytes = 0
        self._unsent_bytes = 0
        self._refusal = HTTPStatus.BAD_REQUEST, "this isn't a valid HTTP request"
        self._answering: RequestResponseCycle | None = None

    def count_second(self) -> None:
        """Call it every second. One sweep of all connections costs less than a timer a request."""
        self.waited_s += 1
        unsent, self._unsent_bytes = self._unsent_bytes, self.transport.get_write_buffer_size()
        if self._unsent_bytes:
            if self._unsent_bytes != unsent:
                self.waited_s = 0
            elif self.waited_s > STALL_TIMEOUT_S:
                self.transport.abort()
        elif self.flow.read_paused or (self._is_answering() and not self._in_body):
            self.waited_s = 0
        elif self._in_head and self.waited_s > HEAD_TIMEOUT_S:
            self._refuse(HTTPStatus.REQUEST_TIMEOUT, f"the headers took over {HEAD_TIMEOUT_S} s")
        elif self.waited_s > (STALL_TIMEOUT_S if self._in_body else IDLE_TIMEOUT_S):
            self.transport.close()

    def timeout_keep_alive_handler(self) -> None:
        """`count_second` ends idle connections."""

    def data_received(self, data: bytes | memoryview) -> None:
        self._bytes_held_back += len(data)
        super().data_received(data)
        if self._bytes_held_back > MAX_HEADER_BYTES:
            self._refuse(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, _BIG_HEADERS)
        self._note_state()

    def on_message_begin(self) -> None:
        self._in_head = True
        self.waited_s = self._header_bytes = 0
        super().on_message_begin()

    def on_url(self, url: bytes) -> None:
        self._bytes_held_back = 0
        super().on_url(url)
        if len(self.url) > MAX_URL_BYTES:
            self._refusal = HTTPStatus(414), f"the URL is over {MAX_URL_BYTES:,} bytes"
            raise httptools.HttpParserError

    def on_header(self, name: bytes, value: bytes) -> None:
        self._bytes_held_back = 0
        self._header_bytes += len(name) + len(value)
        if self._header_bytes > MAX_HEADER_BYTES or len(self.headers) == MAX_HEADERS:
            self._refusal = HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, _BIG_HEADERS
            raise httptools.HttpParserError
        super().on_header(name, value)

    def on_headers_complete(self) -> None:
        # uvicorn's parser of URLs stops at 64 KiB, so it gets only the path.
        self.url, _, query = self.url.partition(b"#")[0].partition(b"?")
        super().on_headers_complete()
        self.scope["query_string"] = query
        self._in_head, self._in_body, self.waited_s = False, True, 0
        if not self.pipeline:
            self._answering = self.cycle

    def on_body(self, body: bytes) -> None:
        self.waited_s = self._bytes_held_back = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._in_body, self._bytes_held_back = False, 0
        super().on_message_complete()

    def on_response_complete(self) -> None:
        self._answering = self.pipeline[-1][0] if self.pipeline else None
        super().on_response_complete()
        # Or else each answer would let in another buffer full of requests.
        if self.pipeline and not self.transport.is_closing():
            self.flow.pause_reading()
        self.waited_s = 0
        self._note_state()

    def connection_lost(self, exc: Exception | None) -> None:
        # uvicorn tells only the last of several pipelined requests.
        if self._answering:
            self._answering.disconnected = True
            self._answering.message_event.set()
        super().connection_lost(exc)

    def pause_writing(self) -> None:
        super().pause_writing()
        self._note_state()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._note_state()

    def send_400_response(self, msg: str) -> None:
        self._refuse(*self._refusal)

    def _refuse(self, status: HTTPStatus, cause: str) -> None:
        # While an earlier request waits for its answer, this would be taken for it.
        is_next = not (self.pipeline or (self._in_head and self._is_answering()))
        if is_next and not self.transport.is_closing():
            body = encode(Problem(cause))
            headers = {"content-type": JSON, "content-length": str(len(body))}
            head = header_lines({**headers, **ANY_ORIGIN, **PRIVATE, "connection": "close"})
            self.transport.write(
                b"HTTP/1.1 %d %b\r\n%b\r\n%b" % (status, status.phrase.encode(), head, body)
            )
        self.transport.close()

    def _is_answering(self) -> bool:
        return self._answering is not None

    def _note_state(self) -> None:
        self.at_rest = not (
            self._in_head or self._in_body or self._is_answering() or self.flow.write_paused
        )
