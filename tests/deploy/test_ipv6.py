import socket
from types import SimpleNamespace

import pytest

from consumers.cli.options import settings_from
from consumers.kafka.health import health_server
from tests.support.ports import free_port
from tests.support.server_process import answers


def has_ipv6_loopback():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.skipif(not has_ipv6_loopback(), reason="this machine has no IPv6")
def test_a_workers_probes_answer_on_both_families():
    worker, port = SimpleNamespace(is_alive=lambda: True, has_fetched=True), free_port()
    with health_server(settings_from({"host": "::"}).host, port, worker):
        assert answers(f"http://[::1]:{port}/healthz")
        assert answers(f"http://127.0.0.1:{port}/readyz")


def test_every_address_means_ipv4_on_a_kernel_without_ipv6(monkeypatch):
    monkeypatch.setattr(socket, "has_dualstack_ipv6", lambda: False)
    assert settings_from({"host": "::"}).host == "0.0.0.0"
