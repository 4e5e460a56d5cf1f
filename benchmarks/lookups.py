"""What it costs to store searches under the default windows, and to look them up."""

import time
from collections.abc import Sequence

from benchmarks import ours, wrk
from benchmarks.rig import Rig
from benchmarks.usage import resident_mb

COLD, WARM, NOVEL = "suggest, just started", "suggest", "suggest, never stored"
UNCACHED = "suggest, no cached answer"
FILL = "fill"
REAL_LOG = f"{ours.NAME}, real log"
TENFOLD = f"{ours.NAME}, ten times the data"
_ROUTE = "/suggest?q="


def suggest(rig: Rig, scale: int = 1) -> None:
    """Each run fills a store, and then replays keystrokes against a new endpoint."""
    name = ours.NAME if scale == 1 else TENFOLD
    for run in range(1, rig.runs + 1):
        with ours.running(rig) as system:
            figures = system.fill(rig.workload.searches(scale=scale), rig.searches * scale)
            shown = system.endpoint.metrics()["querygram_shown_grams"]
            figures |= {"grams shown": shown, "endpoint MB": resident_mb(system.endpoint.pid)}
            rig.results.add(FILL, name, figures)
            _check(rig, system.endpoint)
            system.endpoint.stop()
            with system.new_endpoint(rig.processes) as endpoint:
                for benchmark, route, queries, seconds in _replays(rig, run):
                    figures = _replay(endpoint, route, queries, seconds)
                    if benchmark:
                        rig.results.add(benchmark, name, figures)


def _replays(rig: Rig, run: int) -> list[tuple[str | None, str, Sequence[str], float]]:
    """Each has searches of its own. The nameless one warms up, for as long as Solr's do."""
    timed, cold, uncached, warming = (rig.workload.later_queries(run + 100 * n) for n in range(4))
    return [
        (COLD, _ROUTE, cold, rig.seconds / 4),
        (None, _ROUTE, warming, rig.seconds * 2),
        (WARM, _ROUTE, timed, rig.seconds),
        (NOVEL, _ROUTE, rig.workload.novel, rig.seconds / 4),
        (UNCACHED, "/suggest?n={}&q=", uncached, rig.seconds / 4),
    ]


def tenfold(rig: Rig) -> None:
    suggest(rig, scale=10)


def log_memory(rig: Rig) -> None:
    """A real log as it stands, with each row from a user of its own."""
    for _ in range(rig.runs):
        with ours.running(rig) as system:
            rig.results.add(FILL, REAL_LOG, system.fill(enumerate(rig.log), len(rig.log)))


def _check(rig: Rig, endpoint: ours.Program) -> None:
    popular = [q for q in rig.workload.queries[:50] if q.replace(" ", "").isalpha() and q.islower()]
    offered = sum(query in endpoint.suggest(query[:-1]) for query in popular)
    # Not all: the profanity filter hides some real queries.
    if offered < 0.8 * len(popular):
        raise RuntimeError(f"only {offered} of {len(popular)} popular queries are suggested")


def _replay(
    endpoint: ours.Program, route: str, queries: Sequence[str], seconds: float
) -> dict[str, float]:
    before = endpoint.metrics()
    figures = wrk.replay(endpoint, endpoint.url, route, queries, seconds)
    time.sleep(0.3)  # Until every process has published its metrics.
    rise = endpoint.metrics() - before
    lookups = rise["querygram_lookup_seconds_count"]
    shares = {
        f"{what} share": rise[f"querygram_lookups_{what}_total"] / lookups
        for what in ("cached", "empty")
    }
    return figures | shares
