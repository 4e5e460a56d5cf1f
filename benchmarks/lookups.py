"""What it costs to store searches under the default windows, and to look them up.

Lookups are timed as a live site has them: the counts are changing, a third of the requests name the
previous search, and no URL comes twice.
"""

import json
import time
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from benchmarks import ours, wrk
from benchmarks.peers import solr_suggesters as solr
from benchmarks.rig import Rig
from benchmarks.usage import Stopwatch, memory_mb
from benchmarks.workload import lookups
from tests.support.service import Service

SUGGEST, WITH_CATALOGUE = "suggest", "suggest, with a catalogue"
FILL, MEMORY, SEEDING = "fill", "memory of the builder and the endpoint", "seeding"
REAL_LOG = f"{ours.NAME}, real log"
TENFOLD = f"{ours.NAME}, ten times the data"
SEARCHES_PER_S = 250
EXPERT, CHINESE = "expert", "zh"


class Size(NamedTuple):
    grams: float
    mb: float


class Filled(NamedTuple):
    system: ours.Ours
    # With a hundredth of the searches, and all code loaded.
    at_first: Size


def filled(rig: Rig) -> Filled:
    """The store that is filled once, while the builder follows, for all benchmarks of lookups."""
    if "store" not in rig.shared:
        dialects = json.dumps({EXPERT: {"syntax": "expert"}, CHINESE: {"language": "zh"}})
        flags = ["--segments", dialects, "--public-segments", f"default,{EXPERT},{CHINESE}"]
        system = rig.share(ours.running(rig, "--processes", rig.processes, *flags))
        searches, first = rig.workload.searches(), rig.searches // 100
        system.fill(searches, first)
        store = Filled(system, _size(rig, system))
        rig.results.add(FILL, ours.NAME, system.fill(searches, rig.searches - first))
        _add_memory(rig, store, ours.NAME)
        _check(rig, system.endpoint)
        rig.shared["store"] = store
    return rig.shared["store"]


def suggest(rig: Rig) -> None:
    _take_turns(rig, SUGGEST, ours.NAME, solr.NAMES)


def catalogue(rig: Rig) -> None:
    """Seeds the titles, times lookups beside Solr's fastest (which has none), and removes them."""
    system, file = filled(rig).system, rig.catalogue or rig.folder() / "titles.txt"
    if not rig.catalogue:
        file.write_text("\n".join(rig.workload.titles(rig.titles)), "utf-8")
    titles = len(file.read_bytes().splitlines())
    before, redis_before = _size(rig, system), system.used_memory()
    start = time.monotonic()
    system.command("seed", file, "--name", "titles")
    figures = {"titles": titles, "s, the command": time.monotonic() - start}
    try:
        system.catch_up()
        figures["s, until served"] = time.monotonic() - start
        figures["B/title"] = (_size(rig, system).mb - before.mb) * 1e6 / titles
        figures["Redis B/title"] = (system.used_memory() - redis_before) / titles
        rig.results.add(SEEDING, ours.NAME, figures)
        _take_turns(rig, WITH_CATALOGUE, ours.NAME, ["wfst"])
    finally:
        system.command("seed", "--remove", "titles")
        system.catch_up()


def tenfold(rig: Rig) -> None:
    """The same builder follows the store on to ten times the searches, from ten times the users."""
    store = filled(rig)
    more = rig.workload.searches(200, scale=10)
    rig.results.add(FILL, TENFOLD, store.system.fill(more, rig.searches * 9))
    _add_memory(rig, store, TENFOLD)
    _take_turns(rig, SUGGEST, TENFOLD, [])


def log_memory(rig: Rig) -> None:
    """A real log as it stands, with each row from a user of its own."""
    for _ in range(rig.runs):
        with ours.running(rig) as system:
            rig.results.add(FILL, REAL_LOG, system.fill(enumerate(rig.log), len(rig.log)))


def replay(system: ours.Ours, route: str, typed: Sequence[str], seconds: float) -> dict[str, float]:
    """wrk's figures, with the endpoint's own. `lookup µs` leaves out HTTP."""
    endpoint = system.endpoint
    before, read, stopwatch = endpoint.metrics(), system.read(), Stopwatch({})
    figures = wrk.replay(endpoint, endpoint.url, route, typed, seconds)
    time.sleep(0.05)  # Until every process has published its metrics.
    rise = endpoint.metrics() - before
    answered = rise["querygram_lookup_seconds_count"]
    return figures | {
        "lookup µs": rise["querygram_lookup_seconds_sum"] * 1e6 / answered,
        "empty share": rise["querygram_lookups_empty_total"] / answered,
        "searches/s": (system.read() - read) / stopwatch.elapsed_s(),
    }


def _take_turns(rig: Rig, benchmark: str, name: str, suggesters: Iterable[str]) -> None:
    """Runs alternate, so that a slow minute is slow for both. No search comes during Solr's."""
    system = filled(rig).system
    suggesters = list(suggesters) if rig.solr else []
    server = solr.warm_solr(rig) if suggesters else None
    for run in range(1, rig.runs + 1):
        typed = lookups(rig.workload.later_queries(run))
        with system.searched(SEARCHES_PER_S):
            rig.results.add(benchmark, name, replay(system, "/suggest?", typed, rig.seconds))
        for suggester in suggesters:
            figures = solr.replay(server, suggester, typed, rig.seconds)
            rig.results.add(benchmark, solr.NAMES[suggester], figures)


def _size(rig: Rig, system: ours.Ours) -> Size:
    """After lookups, so that each process has loaded and touched what they need."""
    system.catch_up()
    replay(system, "/suggest?", lookups(rig.workload.later_queries(101)), 2)
    return Size(system.endpoint.metrics()["querygram_shown_grams"], memory_mb(system.endpoint.pid))


def _add_memory(rig: Rig, store: Filled, name: str) -> None:
    first, now = store.at_first, _size(rig, store.system)
    each = (now.mb - first.mb) * 1e6 / (now.grams - first.grams)
    figures = {"B/gram": each, "grams shown": now.grams, "MB": now.mb, "MB at first": first.mb}
    rig.results.add(MEMORY, name, figures)


def _check(rig: Rig, endpoint: Service) -> None:
    commonest = islice(rig.workload.queries, 50)
    popular = [query for query in commonest if query.replace(" ", "").isalpha() and query.islower()]
    offered = sum(query in endpoint.texts(query[:-1]) for query in popular)
    # Not all: the profanity filter hides some real queries.
    if offered < 0.8 * len(popular):
        raise RuntimeError(f"only {offered} of {len(popular)} popular queries are suggested")
