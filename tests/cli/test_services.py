"""`run`, `demo` and `serve`, as processes."""

import os
import signal
import socket
import threading
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from stream.core.search import MAX_MESSAGE_BYTES
from tests.support.ports import HOST, free_port
from tests.support.server_process import wait_until
from tests.support.service import Service, by_users, produce, querygram, running


def processes_in(folder):
    """The ids of those whose current folder is in it, as are all that a service starts."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").readlink().is_relative_to(folder):
                found.append(int(process.name))
    return found


needs_proc = pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs /proc")


def test_the_demo_suggests_from_searches_that_flow_through_kafka(tmp_path):
    with Service(tmp_path, command="demo") as demo:
        wait_until(lambda: "heart failure" in demo.texts("heart "), "a suggestion")
        wait_until(lambda: demo.texts("", "/trending"), "a trend")
    assert [path.name for path in tmp_path.iterdir()] == ["server.log"]


def test_bad_messages_on_kafka_are_counted_by_reason(tmp_path):
    bad = {
        "null": None,
        "not_utf8": b"\xff",
        "malformed": b'{"query": "a',
        "too_large": b"x" * (MAX_MESSAGE_BYTES + 1),
        "query_too_long": {"query": "x " * 10_001, "user": "secret-id"},
        "bad_time": {"query": "a", "time": "soon", "user": "secret-id"},
    }
    with running(tmp_path) as service:
        produce(service.get("/status")["kafka"], [*bad.values(), *by_users("sofa"), b"lamp"])
        service.wait_until_read(len(bad) + 4)
        assert service.top() == {"sofa": 3}
        assert service.get("/status")["dropped"] == dict.fromkeys(bad, 1)
        wait_until(lambda: len(service.get("/status")["bad_messages"]) == len(bad), "samples")
        assert "secret-id" not in str(service.get("/status")) + service.log.read_text()
    assert service.log.read_text().count('count = "searches"') == 1


def test_keystrokes_on_kafka_fold_and_a_restarted_broker_is_read_from_its_start(tmp_path):
    with Service(tmp_path) as service:
        keys = [{"query": "iphone"[:n], "user": user} for n in range(1, 7) for user in "abc"]
        produce(service.get("/status")["kafka"], keys)
        service.wait_until_read(len(keys))
        service.restart()
        produce(service.get("/status")["kafka"], [{"query": "lamp", "user": u} for u in "abc"])
        service.wait_until_read(len(keys) + 3)
        assert service.top("1") == {"iphone": 3, "lamp": 3}


@needs_proc
def test_nothing_acknowledged_is_lost_when_every_process_is_killed(tmp_path):
    acknowledged = []

    def post_until_killed():
        with suppress(httpx.TransportError, AssertionError):
            for number in range(10_000):
                service.post_searches(by_users(f"item{number}x"), wait=False)
                acknowledged.append(f"item{number}x")

    with Service(tmp_path, "--settle", "0.2") as service:
        poster = threading.Thread(target=post_until_killed)
        poster.start()
        wait_until(lambda: len(acknowledged) > 300, "posts")
        for pid in processes_in(tmp_path):
            os.kill(pid, signal.SIGKILL)
        poster.join()
        service.restart()
        service.wait_until_read(3 * len(acknowledged))
        assert dict.fromkeys(acknowledged, 3).items() <= service.top().items()


@needs_proc
@pytest.mark.parametrize("how", ["ctrl-c", "kill -9 of the parent"])
def test_no_process_is_left_behind(tmp_path, how):
    with running(tmp_path) as service:
        wait_until(lambda: service.get("/status")["workers"], "the worker")
        if how == "ctrl-c":
            for pid in processes_in(tmp_path):
                if os.getpgid(pid) == os.getpgid(service.pid):
                    os.kill(pid, signal.SIGINT)
        else:
            service.kill()
        wait_until(lambda: not processes_in(tmp_path), "every process to end", 30)
    assert "Traceback" not in service.log.read_text()


def test_serve_without_a_token_has_only_the_public_routes(tmp_path):
    querygram(tmp_path, "load", "-", input="sofa\nsofa\nsofa\n")
    with Service(tmp_path, "--token", "", command="serve") as service:
        assert service.texts("so")[0] == "sofa"
        assert "no token is set" in service.request("GET", "/status").json()["error"]


def test_a_busy_port_gives_one_line(tmp_path):
    with socket.create_server((HOST, port := free_port())):
        result = querygram(tmp_path, "run", "--port", port, check=False)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert f"can't listen on {HOST}:{port}" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("worker", "--kafka"),
        ("worker --kafka 127.0.0.1:{port}", "Kafka at 127.0.0.1:{port} is unavailable"),
        ("worker --kafka http://x", "host:port"),
        ("serve --redis-url redis://:hunter2@127.0.0.1:{port}", "Redis at redis://127.0.0.1:"),
        ("run --redis-url 127.0.0.1", "redis://host:6379"),
        ("run --windows 1s", "from 2s to a year"),
        ("run --order 9", "order"),
        ("run --count everything", "searches"),
        ("run --entity-model missing.model", "missing.model"),
    ],
)
def test_a_wrong_address_or_setting_gives_one_line(tmp_path, arguments, cause):
    port = free_port()
    words = [*arguments.format(port=port).split(), "--port", free_port()]
    result = querygram(tmp_path, *words, check=False)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1, result.stderr
    assert cause.format(port=port) in result.stderr
    assert "hunter2" not in result.stderr
