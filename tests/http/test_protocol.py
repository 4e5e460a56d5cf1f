"""What goes over the wire: lookups answered at once must be what their routes would answer."""

import json
import socket
import time
from contextlib import ExitStack, contextmanager
from urllib.parse import quote, quote_plus

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consumers.http import limits
from tests.support.ports import HOST
from tests.support.server_process import wait_until


class Wire:
    def __init__(self, connection):
        self.socket = connection
        self.send = connection.sendall
        self._file = connection.makefile("rb")

    def answer(self, has_body=True):
        status, headers = int(self._file.readline().split()[1]), {}
        while line := self._file.readline().strip():
            name, _, value = line.decode().partition(": ")
            headers[name] = value
        assert headers.pop("date", None) or status != 200
        return status, headers, self._file.read(int(headers["content-length"]) * has_body)

    def ask(self, *arguments, **options):
        self.send(request(*arguments, **options))
        return self.answer()

    def is_closed(self):
        try:
            return self._file.read(1) == b""
        except ConnectionResetError:
            return True


@contextmanager
def connected(service):
    with socket.create_connection((HOST, service.port), timeout=30) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        wire = Wire(connection)
        with wire._file:
            # From here on, this process knows these options.
            assert wire.ask("/suggest?q=warm")[0] == 200
            yield wire


@pytest.fixture
def wire(service):
    with connected(service) as wire:
        yield wire


def request(target, *headers, method="GET", version="1.1"):
    return "\r\n".join([f"{method} {target} HTTP/{version}", "Host: x", *headers, "", ""]).encode()


def query_of(answer):
    assert answer[0] == 200
    return json.loads(answer[2])["query"]


_RAW = st.lists(
    st.sampled_from(
        ["heart", "fa", "+", "%20", "%", "%4", "%c3%a9", "%ff", "%0D%0A", *"=?_#;&/\\"]
    ),
    max_size=5,
).map("".join)
_TEXTS = _RAW | st.text(max_size=8).map(quote) | st.text("heart f=_\t", max_size=8).map(quote_plus)
_PARAMETERS = st.sampled_from(
    [
        "limit=2",
        "limit=0",
        "limit=",
        "window=1h",
        "segment=fr",
        "segment=staff",
        "%71=he",
        "x",
        "n=1",
        "n=%ff",
        "n=1?limit=1",
    ]
) | st.tuples(st.sampled_from(["q=", "q=", "previous="]), _TEXTS).map("".join)


def test_a_lookup_answered_at_once_is_what_its_route_answers(wire):
    @settings(max_examples=500, derandomize=True, deadline=None, database=None)
    @given(
        st.sampled_from(["/suggest?", "/suggest?", "/suggest&", "/next?", "/opensearch?"]),
        st.lists(_PARAMETERS, max_size=4).map("&".join),
        st.sampled_from([(), ("Authorization: Bearer s3",), ("authorization: Bearer no",)]),
    )
    def check(path, query, headers):
        before = wire.ask(path + query, *headers)
        # A request that could have a body is always left to the routes.
        routed = wire.ask(path + query, *headers, "Content-Length: 0")
        assert before == routed == wire.ask(path + query, *headers)

    check()


@pytest.mark.parametrize(
    "target",
    [
        "/suggest?q=zz{}",
        "/suggest?_={}&q=zz{}",
        "/suggest?limit=3&q=%C3%A9+{}&previous=a{}&segment=fr",
        "/suggest?previous=a{}&q=zz{}&segment=staff",
    ],
)
def test_lookups_with_known_options_cost_far_less_than_routed_ones(service, wire, target):
    def cpu_s(*headers):
        processes = [psutil.Process(service.child_pid(f"endpoint {n}")) for n in (1, 2)]
        before = sum(sum(process.cpu_times()[:2]) for process in processes)
        for n in range(1_000):
            assert wire.ask(target.format(n, n), "Authorization: Bearer s3", *headers)[0] == 200
        return sum(sum(process.cpu_times()[:2]) for process in processes) - before

    assert cpu_s() < 0.7 * cpu_s("Content-Length: 0")


def test_a_question_mark_in_a_value_starts_no_parameter(wire):
    for _ in range(2):
        assert wire.ask("/suggest?q=hea&limit=1")[0] == 200
        assert wire.ask("/suggest?q=hea&limit=1?n=2")[0] == 400


def test_a_remembered_private_lookup_still_needs_its_token(wire):
    target = "/suggest?q=pay&segment=staff"
    for _ in range(2):
        assert b"payroll" in wire.ask(target, "Authorization: Bearer s3")[2]
        assert wire.ask(target)[0] == wire.ask(target, "Authorization: Bearer s4")[0] == 403


def test_pipelined_requests_are_answered_in_order(wire):
    slow = request("/status", "Authorization: Bearer test-token")
    wire.send(request("/suggest?q=a") + slow + request("/suggest?q=b"))
    wire.send(request("/suggest?q=c"))
    assert query_of(wire.answer()) == "a"
    assert b"counted" in wire.answer()[2]
    assert [query_of(wire.answer()) for _ in "bc"] == ["b", "c"]
    wire.send(slow)
    time.sleep(0.001)
    wire.send(request("/suggest?q=d"))
    assert b"counted" in wire.answer()[2]
    assert query_of(wire.answer()) == "d"


def test_a_request_may_be_split_anywhere(wire):
    whole = request("/suggest?q=heart")
    for cut in range(1, len(whole)):
        wire.send(whole[:cut])
        time.sleep(0.002)
        wire.send(whole[cut:])
        assert query_of(wire.answer()) == "heart"


def test_a_body_that_looks_like_a_lookup_is_a_body(wire):
    body = request("/suggest?q=inside")
    wire.send(request("/suggest?q=outside", f"Content-Length: {len(body)}"))
    assert query_of(wire.answer()) == "outside"
    wire.send(body)
    time.sleep(0.05)
    assert query_of(wire.ask("/suggest?q=after")) == "after"


@pytest.mark.parametrize("target", ["/suggest?q=heart", "/", "/healthz", "/nothing"])
def test_head_has_the_headers_of_get_and_no_body(wire, target):
    wire.send(request(target, method="HEAD"))
    assert wire.answer(has_body=False)[:2] == wire.ask(target)[:2]


@pytest.mark.parametrize(("version", "headers"), [("1.0", ()), ("1.1", ("Connection: Close",))])
def test_a_connection_ends_when_the_client_asks(wire, version, headers):
    assert wire.ask("/suggest?q=a", *headers, version=version)[1]["connection"] == "close"
    assert wire.is_closed()


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (request("/suggest?q=" + "a" * limits.MAX_URL_BYTES), 414),
        (request("/suggest?q=a", "Cookie: " + "a" * limits.MAX_HEADER_BYTES), 431),
        (request("/suggest?q=a", *["A: b"] * limits.MAX_HEADERS), 431),
        (request("/suggest?q=a", "Host: y"), 400),
        (request("/suggest?q=a b"), 400),
        (b"hello\r\n\r\n", 400),
    ],
    ids=["url", "header", "headers", "hosts", "space", "nonsense"],
)
def test_a_request_past_a_limit_is_refused_in_json(wire, sent, status):
    wire.send(sent)
    answer = wire.answer()
    assert (answer[0], list(json.loads(answer[2]))) == (status, ["error"])
    assert wire.is_closed()


def test_a_header_without_end_is_cut_off(wire):
    wire.send(b"GET /suggest HTTP/1.1\r\nCookie: ")
    with pytest.raises(ConnectionError):
        for _ in range(1_000):
            wire.send(b"a" * 16_384)
            time.sleep(0.002)


def test_slow_headers_time_out_while_a_busy_connection_lives_on(service, wire):
    with connected(service) as slow:
        slow.send(b"GET /suggest HTTP/1.1\r\nHost: x\r\nA: ")
        for _ in range(limits.HEAD_TIMEOUT_S - 2):
            slow.send(b"b")
            assert wire.ask("/suggest?q=a")[0] == 200
            time.sleep(1)
        assert slow.answer()[0] == 408
    assert wire.ask("/suggest?q=a")[0] == 200


def test_a_client_that_does_not_read_is_not_read_from_and_loses_nothing(wire):
    wire.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4_096)
    wire.socket.settimeout(1)
    sent, padding = 0, "z" * 1_800
    with pytest.raises(TimeoutError):
        while sent < 50_000:
            wire.send(request(f"/suggest?q={sent}{padding}"))
            sent += 1
    wire.socket.settimeout(30)
    assert all(query_of(wire.answer()) == f"{n}{padding}" for n in range(sent))


def test_connections_are_shared_evenly(service):
    def counts():
        pids = [service.child_pid(f"endpoint {n}") for n in (1, 2)]
        peers = [
            {c.raddr.port for c in psutil.Process(p).net_connections() if c.raddr} for p in pids
        ]
        return [len(ports & own) for own in peers]

    with ExitStack() as stack:
        address = HOST, service.port
        burst = [stack.enter_context(socket.create_connection(address)) for _ in range(40)]
        ports = {connection.getsockname()[1] for connection in burst}
        wait_until(lambda: sum(counts()) == 40, "the connections to be taken", 10)
        assert counts() == [20, 20]
