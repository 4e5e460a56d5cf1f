"""The real `querygram` programs, as child processes."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import httpx
from confluent_kafka import Producer

from tests.support.ports import HOST, free_port
from tests.support.prometheus import totals
from tests.support.server_process import ServerProcess, answers, wait_until

QUERYGRAM = (sys.executable, "-m", "consumers.cli.main")
TOKEN = "test-token"


def settings_in_environment() -> list[str]:
    """The variables that would reach every program started here."""
    ours = (name for name in os.environ if name.startswith("QUERYGRAM_"))
    return [name for name in ours if not name.startswith("QUERYGRAM_TEST_")]


def querygram(directory, *arguments, check=True, input=None):
    """Runs a command to its end, with `directory` as the current one."""
    result = subprocess.run(
        [*QUERYGRAM, *map(str, arguments)],
        cwd=directory,
        input=input or "",
        capture_output=True,
        text=True,
    )
    assert not check or result.returncode == 0, result.stderr
    return result


def as_message(search):
    return search if isinstance(search, bytes | None) else json.dumps(search).encode()


def produce(broker, searches, topic="searches", *, keyed=True, **options):
    """Sends dicts as JSON, keyed by user, and bytes or None as they are."""
    options = {name.replace("_", "."): value for name, value in options.items()}
    producer = Producer(
        {
            "bootstrap.servers": broker,
            "enable.idempotence": True,
            "queue.buffering.max.messages": 0,
            "message.max.bytes": 4_000_000,
            "log_level": 0,
            **options,
        }
    )
    faults = []
    for search in searches:
        key = search.get("user") if keyed and isinstance(search, dict) else None
        producer.produce(
            topic, as_message(search), key or None, on_delivery=lambda e, _: e and faults.append(e)
        )
    assert producer.flush(120) == 0
    assert not faults, faults[0]


def by_users(query, users=3, **fields):
    return [{"query": query, "user": f"{query} #{n}", **fields} for n in range(users)]


class Program(ServerProcess):
    """A `querygram` command that runs until it is stopped, and answers HTTP on a free port."""

    def __init__(self, directory, command, port_flag, *flags, wait=True):
        self.port = free_port()
        self.url = f"http://{HOST}:{self.port}"
        self.http = httpx.Client(base_url=self.url, trust_env=False, verify=False, timeout=60)
        super().__init__(
            directory,
            [*QUERYGRAM, command, port_flag, self.port, *flags],
            lambda: not wait or self.is_ready(),
        )

    def is_ready(self) -> bool:
        return answers(f"{self.url}/readyz")

    def metrics_page(self) -> str:
        return self.http.get("/metrics").raise_for_status().text

    def metrics(self) -> Counter[str]:
        return totals(self.metrics_page())


class WorkerProcess(Program):
    def __init__(self, directory: Path, *flags, wait=True):
        super().__init__(directory, "worker", "--worker-port", *flags, wait=wait)


class Service(Program):
    """`querygram run`, `demo` or `serve`. Its data folder is in `directory`."""

    token = TOKEN

    def __init__(self, directory, *flags, command="run"):
        super().__init__(directory, command, "--port", "--token", TOKEN, *flags)

    def request(self, method, path, *, token=TOKEN, **options):
        headers = {"authorization": f"Bearer {token}"} if token else {}
        return self.http.request(method, path, headers=headers, **options)

    def get(self, path, **parameters):
        """The JSON of a successful answer."""
        return self._json(self.request("GET", path, params=parameters))

    def post(self, path, value):
        return self._json(self.request("POST", path, json=value))

    def post_searches(self, searches, *, wait=True):
        """Returns once lookups show them, unless told not to wait."""
        before = self.get("/status")["read"] if wait else 0
        body = b"\n".join(map(as_message, searches))
        receipt = self._json(self.request("POST", "/searches", content=body))
        if wait:
            self.wait_until_read(before + len(searches))
        return receipt

    def wait_until_read(self, messages, timeout_s=60):
        def has_read():
            answer = self.request("GET", "/status")
            return answer.is_success and answer.json()["read"] >= messages

        wait_until(has_read, f"{messages} messages to be read", timeout_s)

    def texts(self, typed, path="/suggest", **parameters):
        return [found["text"] for found in self.get(path, q=typed, **parameters)["suggestions"]]

    def top(self, kind="query", **parameters):
        grams = self.get("/top", kind=kind, limit=100_000, **parameters)["grams"]
        return {gram["text"]: gram["count"] for gram in grams}

    def builder_pid(self):
        """That of the latest builder, which the server logs when it starts one."""
        return self.child_pid("the builder")

    def child_pid(self, name):
        return int(re.findall(rf"{name} is process (\d+)", self.log.read_text())[-1])

    def querygram(self, *arguments, **options):
        """Runs a command beside this service, on its store."""
        return querygram(self.directory, *arguments, **options)

    @staticmethod
    def _json(answer):
        assert answer.is_success, answer.text
        return answer.json()


def running(directory, *flags):
    """`querygram run`, without the wait for keystrokes unless the flags say otherwise."""
    return Service(directory, "--settle", "0", *flags)
