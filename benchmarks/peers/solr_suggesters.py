"""Solr's suggesters over HTTP, on the searches and keystrokes that our endpoint gets."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from urllib.parse import urlsplit

from benchmarks import wrk
from benchmarks.rig import Rig
from benchmarks.workload import lookups
from stream.core.settings import DEFAULT_FLOOR
from tests.support.solr import Solr

NAMES = {
    "wfst": "Solr 9.10.1 WFST",
    "freetext": "Solr 9.10.1 FreeText",
    "fst": "Solr 9.10.1 FST",
    "fuzzy": "Solr 9.10.1 FuzzyLookup",
    "infix": "Solr 9.10.1 AnalyzingInfix",
}


def warm_solr(rig: Rig) -> Solr:
    """Started once, with the store's searches. Its suggesters stay as they were built."""
    if "solr" in rig.shared:
        return rig.shared["solr"]
    searches = list(islice(rig.workload.searches(), rig.searches))
    users = Counter(query.lower() for _, query in set(searches))
    weights = {query: count for query, count in users.items() if count >= DEFAULT_FLOOR}
    server = rig.share(Solr(rig.folder(), log_requests=False, heap_mb=3000))
    server.index(weights.items())
    for suggester in NAMES.keys() - {"freetext"}:
        server.build(suggester)
    # FreeText takes no weights, so it gets every search.
    server.index(query for _, query in searches)
    server.build("freetext")
    _check(server, weights)
    # Until the JVM has compiled what it runs, most of which the five share. The fastest comes
    # last, and goes on for as long as it gains.
    warming = lookups(rig.workload.later_queries(100))
    for suggester in [*NAMES, *reversed(NAMES)]:
        rate = replay(server, suggester, warming, rig.seconds)["requests/s"]
    while (again := replay(server, "wfst", warming, rig.seconds)["requests/s"]) > 1.05 * rate:
        rate = again
    rig.shared["solr"] = server
    return server


def replay(server: Solr, suggester: str, typed: Sequence[str], seconds: float) -> dict[str, float]:
    route = f"{urlsplit(server.url).path}/suggest?suggest.dictionary={suggester}&"
    return wrk.replay(server, server.url, route, typed, seconds)


def _check(server: Solr, weights: dict[str, int]) -> None:
    popular = [query for query, _ in Counter(weights).most_common(100)]
    for query in (q for q in popular if q.isascii() and q.replace(" ", "").isalpha()):
        prefix = query[:3]
        matches = {text: weight for text, weight in weights.items() if text.startswith(prefix)}
        # Both put an exact match first, and FST ranks only by classes of weight.
        heaviest = sorted((w for text, w in matches.items() if text != prefix), reverse=True)
        ranked = [matches[text] for text in server.suggest("wfst", prefix) if text != prefix]
        classed = server.suggest("fst", prefix)
        continued = server.suggest("freetext", query)
        if not (
            ranked == heaviest[: 10 - (prefix in matches)]
            and len(matches.keys() & classed) == min(10, len(matches))
            and any(query.endswith(text) for text in continued)
            and server.suggest("fuzzy", query)
            and any(query.split()[-1] in text for text in server.suggest("infix", query))
        ):
            raise RuntimeError(f"Solr's suggestions for {query!r} are wrong")
    print("Solr: all five suggesters answer the commonest queries rightly", flush=True)
