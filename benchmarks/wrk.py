"""Replays keystrokes with wrk, as fast as the server answers."""

import json
import subprocess
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from benchmarks.usage import Stopwatch
from tests.support.server_process import ServerProcess

CONNECTIONS = 16
_first_numbers = count(0, 100_000_000)


def write_paths(folder: Path, route: str, lookups: Sequence[str]) -> Path:
    file = folder / "paths.txt"
    file.write_text("".join(f"{route}{parameters}\n" for parameters in lookups))
    return file


def replay(
    server: ServerProcess, url: str, route: str, lookups: Sequence[str], seconds: float
) -> dict[str, float]:
    arguments = [write_paths(server.directory, route, lookups), str(next(_first_numbers))]
    script = Path(__file__).with_name("replay.lua")
    load = ["-t1", f"-c{CONNECTIONS}", f"-d{max(1, round(seconds))}s", "--timeout=30s"]
    stopwatch = Stopwatch({"server": [server.pid]})
    output = subprocess.check_output(["wrk", *load, "-s", script, url, "--", *arguments], text=True)
    summary = json.loads(output.splitlines()[-1])
    if summary["errors"]:
        raise RuntimeError(f"{summary['errors']} requests to {route} failed:\n{output}")
    return {
        "requests/s": summary["requests"] * 1e6 / summary["us"],
        "p50 ms": summary["p50_us"] / 1000,
        "p99 ms": summary["p99_us"] / 1000,
        **stopwatch.cpu_us_each(summary["requests"]),
    }
