"""Replays keystrokes with wrk, as fast as the server answers."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote_plus

from benchmarks.usage import Stopwatch
from benchmarks.workload import keystrokes
from tests.support.server_process import ServerProcess

CONNECTIONS = 16


def write_paths(folder: Path, route: str, queries: Sequence[str]) -> Path:
    """A `{}` in the route is the request's number, which makes every URL new to a cache."""
    file = folder / "paths.txt"
    lines = (
        f"{route.format(number)}{quote_plus(text)}\n"
        for number, text in enumerate(keystrokes(queries))
    )
    file.write_text("".join(lines))
    return file


def replay(
    server: ServerProcess, url: str, route: str, queries: Sequence[str], seconds: float
) -> dict[str, float]:
    paths = write_paths(server.directory, route, queries)
    script = Path(__file__).with_name("replay.lua")
    load = ["-t1", f"-c{CONNECTIONS}", f"-d{max(1, round(seconds))}s", "--timeout=30s"]
    stopwatch = Stopwatch({"server": server})
    output = subprocess.check_output(["wrk", *load, "-s", script, url, "--", paths], text=True)
    summary = json.loads(output.splitlines()[-1])
    if summary["errors"]:
        raise RuntimeError(f"{summary['errors']} requests to {route} failed:\n{output}")
    return {
        "requests/s": summary["requests"] * 1e6 / summary["us"],
        "p50 ms": summary["p50_us"] / 1000,
        "p99 ms": summary["p99_us"] / 1000,
        **stopwatch.cpu_us_each(summary["requests"]),
    }
