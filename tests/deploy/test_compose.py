import sys
import tomllib
from pathlib import Path

import pytest

from stream.core.count_config import CountConfig
from tests.deploy.rendered import compose_services, run

pytestmark = pytest.mark.servers


def test_every_published_port_is_on_loopback():
    ports = [port for service in compose_services().values() for port in service.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_every_mounted_file_exists():
    mounts = [m for service in compose_services().values() for m in service.get("volumes", [])]
    files = [Path(mount["source"]) for mount in mounts if mount["type"] == "bind"]
    assert files
    assert all(file.is_file() for file in files)


def test_the_topic_outlasts_the_longest_default_window():
    retention_ms = int(compose_services()["topic"]["command"][-1].rpartition("=")[2])
    assert retention_ms > 1000 * max(CountConfig().windows_s)


def test_secrets_are_made_once_and_kept_private(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (script,) = compose_services()["secrets"]["command"]
    file = tmp_path / "querygram.toml"
    run(sys.executable, "-c", script)
    first = tomllib.loads(file.read_text())
    run(sys.executable, "-c", script)
    assert tomllib.loads(file.read_text()) == first
    assert first["token"] != first["voter_key"]
    assert file.stat().st_mode & 0o077 == 0
