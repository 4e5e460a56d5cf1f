"""A reader's terminal, in which the manual's addresses lead to servers on loopback."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from consumers.embedded.kafka_broker import development_broker
from tests.docs.manual import ROOT, Command
from tests.support.ports import HOST, free_port
from tests.support.redis_servers import RedisServer
from tests.support.server_process import ServerProcess, answers

REDIS = "redis:6379"
_KAFKA = "kafka:9092"
_ENDPOINT = "127.0.0.1:8080"
_ADDRESS = re.compile(r"(?:://|--kafka[ =]|\bkafka = \")([^/\s\"']+)|([\w.-]+:\d{4,5}\b)")
_SERVICE = re.compile(r"querygram (demo|run|serve|worker)\b(?!.*--help)")
_LOOKUP = re.compile(r"curl (?!.*-d )")
# The demo's searches take some seconds to show.
_LOOKUP_WAIT_S = 30


def shows(shown: str, printed: str) -> bool:
    """Whether that is all that was printed, but for white space and what `…` stands for."""
    pattern = ".*".join(map(re.escape, "".join(shown.split()).split("…")))
    return bool(re.fullmatch(pattern, "".join(printed.split())))


class Terminal(ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._port = free_port()
        self._addresses = {_ENDPOINT: f"{HOST}:{self._port}"}
        self._services: dict[int, ServerProcess] = {}
        # Without `fail`, curl takes any answer for a success.
        (folder / ".curlrc").write_text('fail\nsilent\nshow-error\nnoproxy = "*"\n')
        self._environment = {
            **os.environ,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(ROOT),
            "CURL_HOME": str(folder),
            "QUERYGRAM_PORT": str(self._port),
        }

    def write_settings(self, text: str) -> None:
        (self._folder / "querygram.toml").write_text(self.on_loopback(text), encoding="utf-8")

    def run(self, command: Command) -> None:
        text = self.on_loopback(command.text)
        if service := _SERVICE.match(text):
            self._start(text, is_worker=service[1] == "worker")
            return
        deadline = time.monotonic() + (_LOOKUP_WAIT_S if _LOOKUP.match(text) else 0)
        printed = self._printed(text)
        while command.output and not shows(command.output, printed):
            assert time.monotonic() < deadline, f"{command.text} printed:\n{printed}"
            time.sleep(0.2)
            printed = self._printed(text)
        for running in self._services.values():
            assert running.running, running.log.read_text()

    def on_loopback(self, text: str) -> str:
        """Refuses any address that the test has no server for."""

        def replaced(match: re.Match[str]) -> str:
            address = match[1] or match[2]
            starts: dict[str, Callable[[], str]] = {REDIS: self._redis, _KAFKA: self._kafka}
            if address not in self._addresses:
                assert address in starts, f"no test server stands for {address}, in: {text}"
                self._addresses[address] = starts[address]()
            return match[0].replace(address, self._addresses[address])

        return _ADDRESS.sub(replaced, text)

    def _printed(self, text: str) -> str:
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", text],
            cwd=self._folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        assert result.returncode == 0, f"{text} failed:\n{result.stderr}"
        return result.stdout

    def _start(self, text: str, *, is_worker: bool) -> None:
        """It runs until the page ends, or until another needs its port."""
        port = free_port() if is_worker else self._port
        if port in self._services:
            self._services[port].stop()
        own_port = {"QUERYGRAM_WORKER_PORT": str(port)} if is_worker else {}
        self._services[port] = self.enter_context(
            ServerProcess(
                self._folder,
                ["bash", "-c", f"exec {text}"],
                lambda: answers(f"http://{HOST}:{port}/readyz"),
                {**self._environment, **own_port},
            )
        )

    def _redis(self) -> str:
        return f"{HOST}:{self.enter_context(RedisServer(self._folder / 'redis')).port}"

    def _kafka(self) -> str:
        topics = ["searches", "searches-querygram-rules", "searches-querygram-files"]
        return self.enter_context(development_broker(topics, "querygram-searches")).address
