"""Every other feature, by command and over HTTP, on a small store and on a large one."""

import json
import random
import statistics
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from benchmarks.loading import write_log
from benchmarks.rig import Rig
from benchmarks.workload import keystrokes, message
from tests.support.service import Service, querygram

COMMANDS, LOOKUPS = "seconds for", "ms a request, median and most, for"
_SMALL = 10_000
_REQUESTS = 300
_BLOCKS = 20_000


def features(rig: Rig) -> None:
    for size in (_SMALL, rig.searches) * rig.runs:
        folder = rig.folder()
        _Timer(rig, folder, size).time_all(write_log(rig, folder, size))


class _Timer:
    def __init__(self, rig: Rig, folder: Path, size: int) -> None:
        self._rig, self._folder, self._size = rig, folder, size
        self._stored = f"{size:,} stored"

    def time_all(self, log: Path) -> None:
        self._command("--help")
        self._command("load", log)
        self._command("status")
        self._command("suggest", "new y")
        self._command("top")
        self._command("compare", "1d", "30d")
        service = Service(self._folder, "--settle", 0)
        with self._time("run, until ready", service.start):
            self._lookups(service)
            for name in ("top", "zero-hits", "misspellings"):
                self._time(f"GET /reports/{name}", lambda n=name: service.get(f"/reports/{n}"))
            self._time("GET /top, 100,000", service.top)
            self._posts(service)
            self._time("forget a user", lambda: service.post("/forget", {"user": "u1"}))
            self._time("forget a text", lambda: service.post("/forget", {"text": "new york"}))
            self._blocks(service)
        # These read a file, a tenth of the store's size.
        part = write_log(self._rig, self._rig.folder(), self._size // 10)
        titles = self._folder / "titles.txt"
        titles.write_text("\n".join(self._rig.workload.queries[: self._size // 10]), "utf-8")
        self._command("keywords", titles, name="keywords of a tenth as many titles")
        self._command("top", part, "--kind", "strategy", name="top --kind strategy of a tenth")
        self._command("seed", titles, name="seed, a tenth as many titles")
        self._command("evaluate", part, "--sample", 200, name="evaluate a tenth, --sample 200")

    def _lookups(self, service: Service) -> None:
        chance = random.Random(0)
        typed = chance.sample(keystrokes(self._rig.workload.novel), _REQUESTS)
        words = [q for q in self._rig.workload.novel if len(q) > 5][:_REQUESTS]
        for name, path, texts, more in [
            ("/healthz, the client's own share", "/healthz", typed, {}),
            ("/suggest", "/suggest", typed, {}),
            ("one letter", "/suggest", [text[0] for text in typed], {}),
            ("empty prefix", "/suggest", [""] * _REQUESTS, {}),
            ("typos", "/suggest", [w[:2] + w[3] + w[2] + w[4:] for w in words], {}),
            ("Kneser-Ney", "/suggest", typed, {"model": "kneser-ney"}),
            ("/next", "/next", words, {}),
            ("/trending", "/trending", [""] * _REQUESTS, {}),
        ]:
            self._requests(service, name, path, texts, more)

    def _requests(
        self, service: Service, name: str, path: str, texts: list[str], more: dict
    ) -> None:
        times_ms = []
        for text in texts:
            answer = service.http.get(path, params={"q": text, **more})
            times_ms.append(answer.raise_for_status().elapsed.total_seconds() * 1000)
        figures = {
            self._stored: statistics.median(times_ms),
            f"{self._stored}, most": max(times_ms),
        }
        self._rig.results.add(LOOKUPS, name, figures)

    def _posts(self, service: Service) -> None:
        searches = islice(self._rig.workload.searches(1), self._size // 10)
        messages = [message(*search) for search in searches]
        self._time("POST a tenth more, until counted", lambda: service.post_searches(messages))

    def _blocks(self, service: Service) -> None:
        chance = random.Random(0)
        words = ("".join(chance.choices("bcdfghklmnprstvz", k=7)) for _ in range(_BLOCKS))
        rules = json.dumps({"rules": [{"action": "block", "text": word} for word in words]})
        self._command("rules", "import", "-", name=f"import {_BLOCKS:,} blocks", input=rules)
        service.top()
        typed = random.Random(1).sample(keystrokes(self._rig.workload.novel), _REQUESTS)
        self._requests(service, f"/suggest with {_BLOCKS:,} blocks", "/suggest", typed, {})

    def _command(self, *arguments: object, name: str | None = None, **options: str) -> None:
        self._time(
            name or str(arguments[0]), lambda: querygram(self._folder, *arguments, **options)
        )

    def _time(self, name: str, work: Callable):
        start = time.monotonic()
        result = work()
        self._rig.results.add(COMMANDS, name, {self._stored: time.monotonic() - start})
        return result
