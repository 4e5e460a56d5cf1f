"""How long lookups and scripts take during ingest, and how soon a search or a rule acts."""

import json
import random
import string
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np

from benchmarks import ours, wrk
from benchmarks.feeder import Feeder, after
from benchmarks.ingest import ROWS
from benchmarks.lookups import FILL, SEARCHES_PER_S, filled
from benchmarks.rig import Rig
from benchmarks.usage import Stopwatch
from benchmarks.workload import lookups
from stream.core.settings import DEFAULT_FLOOR
from tests.support.server_process import wait_until

BUSY, SCRIPTS = "suggest at 5,000/s", "Redis scripts"
FRESHNESS, RULES = "search to suggestion", "block to gone"
HALF = "at half the top rate"
_LOOKUPS_PER_S = 5_000
_SLOW_US = 10_000
_BLOCKS = 5


def busy(rig: Rig) -> None:
    """Paced lookups, with light ingest and with half the rate at which the store was filled."""
    system = filled(rig).system
    half_per_s = rig.results.median(FILL, ours.NAME, "searches/s") / 2
    for name, per_s in (f"at {SEARCHES_PER_S} searches/s", SEARCHES_PER_S), (HALF, half_per_s):
        with system.searched(per_s):
            for run in range(1, rig.runs + 1):
                rig.results.add(BUSY, name, _paced(rig, system, run))


def _paced(rig: Rig, system: ours.Ours, seed: int) -> dict[str, float]:
    queries = rig.workload.later_queries(rig.runs + seed)[: _LOOKUPS_PER_S * rig.seconds // 10]
    paths = wrk.write_paths(rig.folder(), "/suggest?", lookups(queries))
    arguments = [system.endpoint.url, paths, str(_LOOKUPS_PER_S), str(rig.seconds)]
    stopwatch, before = Stopwatch(system.parts), system.read()
    output = subprocess.check_output([sys.executable, "-m", "benchmarks.paced", *arguments])
    figures = {"searches/s": (system.read() - before) / stopwatch.elapsed_s()}
    for part, cpu_us in stopwatch.cpu_us_each(1).items():
        figures[part.replace("CPU µs", "cores")] = cpu_us / 1e6 / stopwatch.elapsed_s()
    figures["staleness s"] = system.endpoint.metrics()["querygram_staleness_seconds"]
    return _percentiles(json.loads(output)) | figures


def scripts(rig: Rig) -> None:
    """How long Redis is held up at half the steady rate, while a big bucket of votes expires."""
    per_s = rig.results.median(ROWS["expiring"], ours.NAME, "searches/s") / 2
    for run in range(1, rig.runs + 1):
        with (
            ours.running(rig, *ours.windows_flag(rig.short_windows_s)) as system,
            system.feeder(rig.workload.searches(run)) as feeder,
        ):
            redis = system.redis.client
            redis.config_set("slowlog-log-slower-than", _SLOW_US, "slowlog-max-len", 1_000_000)
            feeder.send_next(rig.searches // 10, int(time.time() * 1000))
            feeder.keep_pace(per_s, until=after(rig.window_s + 4 + rig.seconds))
            rig.results.add(SCRIPTS, HALF, _script_times(redis))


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
    """From producing the searches that lift a new query to the floor, until /suggest has it, with
    `settle` 0. Then from sending a block on it, until no process offers it."""
    system = filled(rig).system
    system.restart_workers("--settle", 0)
    new_queries: list[str] = []
    with system.feeder(rig.further_searches) as feeder:
        # The producer connects, and the worker gets its partitions.
        _delays_ms(system, feeder, 1, new_queries)
        for _ in range(rig.runs):
            delays = _delays_ms(system, feeder, 25 * rig.seconds, new_queries)
            rig.results.add(FRESHNESS, ours.NAME, _percentiles(delays))
    system.restart_workers()
    with system.searched(SEARCHES_PER_S):
        for _ in range(rig.runs):
            delays = [_block_ms(rig, system, new_queries.pop()) for _ in range(_BLOCKS)]
            rig.results.add(RULES, ours.NAME, {"p50 ms": np.median(delays), "most ms": max(delays)})


def _delays_ms(system: ours.Ours, feeder: Feeder, count: int, made: list[str]) -> list[float]:
    letters = random.Random(len(made))
    waiting: dict[str, float] = {}
    delays, next_due, stuck = [], after(0), after(count + 60)
    others, start = 0, time.monotonic()
    while len(delays) < count:
        if stuck():
            raise TimeoutError(f"{len(waiting)} searches were never suggested")
        due = int(SEARCHES_PER_S * (time.monotonic() - start))
        feeder.send_next(due - others)
        others = due
        if next_due() and len(delays) + len(waiting) < count:
            made.append(query := "".join(letters.choices(string.ascii_lowercase, k=12)))
            waiting[query], next_due = time.monotonic(), after(letters.uniform(0, 0.08))
            feeder.send((feeder.sent, query) for _ in range(DEFAULT_FLOOR))
        for query in list(waiting):
            if query in system.endpoint.texts(query[:-2]):
                delays.append((time.monotonic() - waiting.pop(query)) * 1000)
        time.sleep(0.005)
    return delays


def _block_ms(rig: Rig, system: ours.Ours, query: str) -> float:
    def is_offered() -> bool:
        # New connections go to the processes in turn.
        url, typed = f"{system.endpoint.url}/suggest", {"q": query[:-2]}
        return any(
            query in httpx.get(url, params=typed, trust_env=False, verify=False).text
            for _ in range(rig.processes)
        )

    if not is_offered():
        raise RuntimeError(f"{query} isn't suggested, so its block can't be timed")
    with ThreadPoolExecutor() as pool:
        start, rule = time.monotonic(), {"action": "block", "text": query}
        sending = pool.submit(system.endpoint.post, "/rules", rule)
        wait_until(lambda: not is_offered(), "the block to act")
        elapsed_ms = (time.monotonic() - start) * 1000
    sending.result()
    return elapsed_ms


def _percentiles(times_ms: Sequence[float]) -> dict[str, float]:
    return {f"p{rank} ms": float(np.percentile(times_ms, rank)) for rank in (50, 99)}
