"""`querygram load` of a CSV file, from the command's start to its end."""

import csv
import json
import os
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from benchmarks import ours
from benchmarks.rig import Rig
from benchmarks.usage import Stopwatch
from tests.support.service import querygram

LOAD = "load"
_SPAN = timedelta(days=7)


def load(rig: Rig) -> None:
    file = write_log(rig, rig.folder(), rig.searches)
    for _ in range(rig.runs):
        with ours.new_redis(rig) as redis:
            flags = ["--redis-url", redis.url, "--voter-key", "benchmark-voter-key", "--json"]
            stopwatch, before_s = Stopwatch({"Redis": [redis.pid]}), _ended_children_cpu_s()
            summary = json.loads(querygram(file.parent, "load", *flags, file).stdout)
            if summary["read"] != rig.searches:
                raise RuntimeError(f"load didn't read every row: {summary}")
            figures = {
                "seconds": stopwatch.elapsed_s(),
                "rows/s": rig.searches / stopwatch.elapsed_s(),
                "own CPU µs": (_ended_children_cpu_s() - before_s) * 1e6 / rig.searches,
                **stopwatch.cpu_us_each(rig.searches),
                "Redis B/search": redis.client.info("memory")["used_memory"] / rig.searches,
                "counted share": summary["counted"] / rig.searches,
            }
            rig.results.add(LOAD, ours.NAME, figures)


def _ended_children_cpu_s() -> float:
    times = os.times()
    return times.children_user + times.children_system


def write_log(rig: Rig, folder: Path, size: int) -> Path:
    """A week of searches that ends now."""
    file, start = folder / "searches.csv", datetime.now(UTC) - _SPAN
    with file.open("w", encoding="utf-8", newline="") as text:
        rows = csv.writer(text)
        rows.writerow(["time", "user", "query"])
        for number, (user, query) in enumerate(islice(rig.workload.searches(), size)):
            time = start + _SPAN * number / size
            rows.writerow([time.isoformat(timespec="seconds"), f"u{user}", query])
    return file
