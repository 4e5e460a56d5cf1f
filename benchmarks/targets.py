"""Each target, beside what was measured for it."""

from operator import ge, le
from typing import NamedTuple

from benchmarks.ingest import ROWS, WITH_ENTITIES
from benchmarks.kinds import BOUNDED_KINDS, KINDS, PLAIN, WORST, WORST_TEXTS
from benchmarks.latency import BUSY, FRESHNESS, HALF, RULES, SCRIPTS
from benchmarks.lookups import FILL, MEMORY, REAL_LOG, SEEDING, SUGGEST, TENFOLD, WITH_CATALOGUE
from benchmarks.ours import NAME
from benchmarks.peers.launch import PEERS
from benchmarks.peers.solr_suggesters import NAMES as SOLR
from benchmarks.results import Results, number, table
from benchmarks.segments import MANY, ONE, SEGMENTS


class Target(NamedTuple):
    benchmark: str
    subject: str
    figure: str
    bound: str
    value: float
    # With another subject, the target is for the ratio to its figure.
    against: str | None = None


_LEAST, _MOST = "at least", "at most"
TARGETS = [
    *(
        Target(row, NAME, "searches/s", _LEAST, 2, peer.name)
        for row in ROWS.values()
        for peer in PEERS.values()
        if peer.slides
    ),
    Target(ROWS["usual"], NAME, "Redis CPU µs", _MOST, 15),
    Target(ROWS["usual"], NAME, "builder alone CPU µs", _MOST, 4),
    Target(ROWS["expiring"], NAME, "searches/s", _LEAST, 8, PEERS["quix"].name),
    Target(ROWS["expiring"], NAME, "searches/s", _LEAST, 30, PEERS["faust"].name),
    Target(ROWS["log"], NAME + WITH_ENTITIES, "searches/s", _LEAST, 0.5, NAME),
    *(
        Target(benchmark, NAME, figure, bound, value, solr)
        for benchmark in (SUGGEST, WITH_CATALOGUE)
        for figure, bound, value in (("requests/s", _LEAST, 2), ("p99 ms", _MOST, 1))
        for solr in SOLR.values()
    ),
    Target(BUSY, HALF, "p99 ms", _MOST, 10),
    Target(SCRIPTS, HALF, "share under 10 ms", _LEAST, 0.999),
    Target(FRESHNESS, NAME, "p99 ms", _MOST, 500),
    Target(RULES, NAME, "most ms", _MOST, 1_000),
    Target(FILL, NAME, "Redis B/search", _MOST, 175),
    Target(FILL, REAL_LOG, "Redis B/search", _MOST, 300),
    Target(FILL, TENFOLD, "CPU µs", _MOST, 1.3, NAME),
    Target(MEMORY, NAME, "B/gram", _MOST, 300),
    Target(MEMORY, TENFOLD, "B/gram", _MOST, 300),
    Target(SUGGEST, TENFOLD, "server CPU µs", _MOST, 1.3, NAME),
    Target(SEGMENTS, MANY, "builder cores", _MOST, 2, ONE),
    *(Target(KINDS, kind, "lookup µs", _MOST, 5, PLAIN) for kind in BOUNDED_KINDS),
    *(Target(WORST, name, "ms", _MOST, 20) for name in WORST_TEXTS),
    Target(SEEDING, NAME, "s, until served", _MOST, 60),
    Target(SEEDING, NAME, "B/title", _MOST, 600),
]


def markdown(results: Results) -> str:
    """A row for each target whose figures are there, judged by the medians of the runs."""
    rows = [["benchmark", "figure", "of", "against", "median", "target", "met"]]
    for benchmark, subject, figure, bound, value, against in TARGETS:
        if not {subject, against or subject} <= results.figures.get(benchmark, {}).keys():
            continue
        found = results.median(benchmark, subject, figure)
        found /= results.median(benchmark, against, figure) if against else 1
        unit = "x" if against else ""
        met = (ge if bound == _LEAST else le)(found, value)
        verdict = [number(found) + unit, f"{bound} {number(value)}{unit}", "yes" if met else "no"]
        rows.append([benchmark, figure, subject, against or "", *verdict])
    return table(rows)
