"""The builder and the endpoint's processes: killed, frozen and stopped."""

import os
import signal
import socket
import stat
import threading
import time
from pathlib import Path

import httpx
import psutil
import pytest

from tests.support.ports import HOST
from tests.support.server_process import answers, wait_until
from tests.support.service import Service, by_users, running


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with running(tmp_path_factory.mktemp("processes"), "--processes", 2) as service:
        service.post_searches(by_users("heart failure"))
        yield service


def index_folder(service):
    files = psutil.Process(service.pid).open_files()
    return next(Path(file.path).parent for file in files if "querygram-index-" in file.path)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_lookups_go_on_while_the_builder_is_replaced(service, fault):
    old, search = psutil.Process(service.builder_pid()), f"lamp {fault.name.lower()}"
    old.send_signal(fault)
    service.post_searches(by_users(search), wait=False)

    def is_back():
        started = time.monotonic()
        assert service.texts("heart f")[0] == "heart failure"
        assert time.monotonic() - started < 2
        return service.builder_pid() != old.pid and search in service.texts("lamp ")

    wait_until(is_back, "a new builder to publish")
    assert has_ended(old)


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_an_endpoint_process_is_replaced_and_no_new_connection_is_lost(service, fault):
    old = service.child_pid("endpoint 1")
    os.kill(old, fault)
    for _ in range(4):
        answer = httpx.get(f"{service.url}/healthz", trust_env=False, verify=False, timeout=60)
        assert answer.is_success
    wait_until(lambda: service.child_pid("endpoint 1") != old, "a new process")


def test_the_index_is_private_and_goes_with_the_server_however_it_ends(tmp_path):
    with Service(tmp_path, command="serve") as service:
        folder = index_folder(service)
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        children = psutil.Process(service.pid).children(recursive=True)
        service.kill()
        wait_until(lambda: all(map(has_ended, children)), "the children to end", 30)
        assert not folder.exists()

        folder = index_folder(service.start())
        ours = [service.pid, service.builder_pid(), service.child_pid("endpoint 1")]
        for fault in (signal.SIGSTOP, signal.SIGKILL):
            for pid in ours:
                os.kill(pid, fault)
        service.kill()
        own_folder = index_folder(service.start())
        assert not folder.exists()
    assert not own_folder.exists()


def test_a_stop_finishes_the_request_under_way_and_ends_idle_connections(tmp_path):
    body = b'{"query": "sofa"}'
    head = f"Host: x\r\nAuthorization: Bearer test-token\r\nContent-Length: {len(body)}\r\n\r\n"
    with (
        Service(tmp_path, command="serve") as service,
        socket.create_connection((HOST, service.port), timeout=30) as idle,
        socket.create_connection((HOST, service.port), timeout=30) as busy,
    ):
        busy.sendall(f"POST /searches HTTP/1.1\r\n{head}".encode())
        service.get("/status")
        stopping = threading.Thread(target=service.stop)
        stopping.start()
        assert idle.recv(1) == b""
        assert not answers(f"{service.url}/healthz")
        busy.sendall(body)
        assert busy.recv(1024).startswith(b"HTTP/1.1 202")
        stopping.join()
        assert service._process.returncode == 0
        assert "Traceback" not in service.log.read_text()


def test_the_address_for_any_host_takes_ipv6_and_ipv4(tmp_path):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    with Service(tmp_path, "--host", "::", command="serve") as service:
        assert answers(f"http://[::1]:{service.port}/suggest?q=a")
        assert answers(f"http://127.0.0.1:{service.port}/suggest?q=a")
