"""How long lookups and scripts take during ingest, and how soon a search is suggested."""

import json
import random
import string
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from tempfile import TemporaryFile

import numpy as np

from benchmarks import ours, wrk
from benchmarks.feeder import after
from benchmarks.ingest import STEADY
from benchmarks.rig import Rig
from benchmarks.usage import Stopwatch
from stream.core.settings import DEFAULT_FLOOR
from tests.support.server_process import wait_until

BUSY, SCRIPTS, FRESHNESS = "suggest at 2,000/s", "Redis scripts", "search to suggestion"
HALF = "during ingest"
_LOOKUPS_PER_S = 2_000
_SLOW_US = 10_000


def busy(rig: Rig) -> None:
    """Paced lookups during ingest at half its top rate, at a tenth of it, and with none."""
    top_per_s = rig.results.median(STEADY, ours.NAME, "searches/s")
    for run in range(1, rig.runs + 1):
        _during_ingest(rig, run, HALF, top_per_s / 2, at_once=rig.searches // 10)
        _during_ingest(rig, run, "during light ingest", top_per_s / 10, at_once=0)
    with ours.running(rig) as system:
        # As many searches as the longer window held at half the rate.
        system.fill(rig.workload.searches(), int(top_per_s / 2 * rig.window_s))
        for run in range(1, rig.runs + 1):
            idle = _paced(rig, system, run, lambda done: wait_until(done, "the lookups", 600))
            rig.results.add(BUSY, "idle", idle)


def _during_ingest(rig: Rig, run: int, name: str, per_s: float, at_once: int) -> None:
    with (
        ours.running(rig, windows=ours.windows(rig.short_windows_s)) as system,
        system.feeder(rig.workload.searches(run)) as feeder,
    ):
        redis = system.redis.client
        redis.config_set("slowlog-log-slower-than", _SLOW_US, "slowlog-max-len", 1_000_000)
        # A big bucket, whose expiry falls in this warm-up and so in the scripts' times.
        feeder.send_next(at_once, int(time.time() * 1000))
        feeder.keep_pace(per_s, until=after(rig.window_s + 4))
        stopwatch = Stopwatch(system.servers)
        figures = _paced(rig, system, run, lambda done: feeder.keep_pace(per_s, until=done))
        for part, cpu_us in stopwatch.cpu_us_each(1).items():
            figures[part.replace("CPU µs", "cores")] = cpu_us / 1e6 / stopwatch.elapsed_s()
        figures |= {"searches/s": per_s, "behind s": (feeder.sent - system.read()) / per_s}
        rig.results.add(BUSY, name, figures)
        rig.results.add(SCRIPTS, name, _script_times(redis))


def _paced(
    rig: Rig, system: ours.Ours, seed: int, meanwhile: Callable[[Callable[[], bool]], None]
) -> dict[str, float]:
    queries = rig.workload.later_queries(rig.runs + seed)[: _LOOKUPS_PER_S * rig.seconds // 10]
    paths = wrk.write_paths(rig.folder(), "/suggest?q=", queries)
    arguments = [system.endpoint.url, paths, str(_LOOKUPS_PER_S), str(rig.seconds)]
    command = [sys.executable, "-m", "benchmarks.paced", *arguments]
    with TemporaryFile() as output, subprocess.Popen(command, stdout=output) as client:
        meanwhile(lambda: client.poll() is not None)
        if client.returncode:
            raise RuntimeError("a paced lookup failed")
        output.seek(0)
        return _percentiles(json.load(output))


def _script_times(redis) -> dict[str, float]:
    """Redis times by the wall clock, so a wait for a core counts too."""
    calls = redis.info("commandstats")["cmdstat_evalsha"]["calls"]
    log = redis.slowlog_get(-1)
    slow = [entry for entry in log if entry["command"].upper().startswith(b"EVALSHA")]
    percentiles_us = redis.info("latencystats")["latency_percentiles_usec_evalsha"]
    return {
        "share under 10 ms": 1 - len(slow) / calls,
        "p99 ms": percentiles_us["p99"] / 1000,
        "p99.9 ms": percentiles_us["p99.9"] / 1000,
        "calls": calls,
        "slow calls": len(slow),
    }


def freshness(rig: Rig) -> None:
    """From producing the searches that lift a new query to the floor, until /suggest has it."""
    letters = random.Random(0)
    with ours.running(rig, settle=0) as system, system.feeder() as feeder:

        def delays_ms(searches: int) -> list[float]:
            waiting: dict[str, float] = {}
            delays, next_due, stuck = [], after(0), after(searches + 60)
            while len(delays) < searches:
                if stuck():
                    raise TimeoutError(f"{len(waiting)} searches were never suggested")
                if next_due() and len(delays) + len(waiting) < searches:
                    query = "".join(letters.choices(string.ascii_lowercase, k=12))
                    waiting[query], next_due = time.monotonic(), after(letters.uniform(0, 0.08))
                    feeder.send((feeder.sent, query) for _ in range(DEFAULT_FLOOR))
                for query in list(waiting):
                    if query in system.endpoint.suggest(query[:-2]):
                        delays.append((time.monotonic() - waiting.pop(query)) * 1000)
                time.sleep(0.005)
            return delays

        delays_ms(1)  # The producer connects, and the worker gets its partitions.
        for _ in range(rig.runs):
            rig.results.add(FRESHNESS, ours.NAME, _percentiles(delays_ms(25 * rig.seconds)))


def _percentiles(times_ms: Sequence[float]) -> dict[str, float]:
    return {f"p{rank} ms": float(np.percentile(times_ms, rank)) for rank in (50, 99)}
