"""`querygram load` of a CSV file, from the command's start to its end."""

import csv
import json
import os
import secrets
import subprocess
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from benchmarks import ours
from benchmarks.rig import Rig
from benchmarks.usage import Stopwatch

LOAD = "load"
_SPAN = timedelta(days=7)


def load(rig: Rig) -> None:
    file = write_log(rig, rig.folder(), rig.searches)
    for _ in range(rig.runs):
        with ours.new_redis(rig) as redis:
            settings = {"redis_url": redis.url, "voter_key": secrets.token_hex()}
            stopwatch = Stopwatch({"Redis": redis})
            with subprocess.Popen(
                [ours.QUERYGRAM, "load", "--json", file],
                cwd=file.parent,
                env=ours.environment(settings),
                stdout=subprocess.PIPE,
            ) as command:
                output = command.stdout.read()
                _, failed, usage = os.wait4(command.pid, 0)
            if failed or (summary := json.loads(output))["read"] != rig.searches:
                raise RuntimeError(f"load didn't read every row: {output.decode()}")
            figures = {
                "seconds": stopwatch.elapsed_s(),
                "rows/s": rig.searches / stopwatch.elapsed_s(),
                "own CPU µs": (usage.ru_utime + usage.ru_stime) * 1e6 / rig.searches,
                **stopwatch.cpu_us_each(rig.searches),
                "Redis B/search": redis.client.info("memory")["used_memory"] / rig.searches,
                "counted share": summary["counted"] / rig.searches,
            }
            rig.results.add(LOAD, ours.NAME, figures)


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
