"""Solr's suggesters over HTTP, on the searches and keystrokes that our endpoint gets."""

from collections import Counter
from itertools import islice
from urllib.parse import urlsplit

from benchmarks import wrk
from benchmarks.lookups import NOVEL, WARM
from benchmarks.rig import Rig
from stream.core.settings import DEFAULT_FLOOR
from tests.support.solr import Solr

NAMES = {
    "freetext": "Solr 9.10.1 FreeText",
    "fst": "Solr 9.10.1 FST",
    "wfst": "Solr 9.10.1 WFST",
}


def solr(rig: Rig) -> None:
    searches = list(islice(rig.workload.searches(), rig.searches))
    users = Counter(query.lower() for _, query in set(searches))
    weights = {query: count for query, count in users.items() if count >= DEFAULT_FLOOR}
    with Solr(rig.folder(), log_requests=False, heap_mb=3000) as server:
        server.index(weights.items())
        server.build("fst")
        server.build("wfst")
        # FreeText takes no weights, so it gets every search.
        server.index(query for _, query in searches)
        server.build("freetext")
        _check(server, weights)

        def replay(suggester: str, queries: list[str], seconds: float) -> dict[str, float]:
            route = f"{urlsplit(server.url).path}/suggest?suggest.dictionary={suggester}&q="
            return wrk.replay(server, server.url, route, queries, seconds)

        # Until the JVM has compiled what it runs, most of which the three share.
        for suggester in [*NAMES, *NAMES]:
            replay(suggester, rig.workload.later_queries(rig.runs + 1), rig.seconds)
        for run in range(1, rig.runs + 1):
            for suggester, name in NAMES.items():
                later = rig.workload.later_queries(run)
                rig.results.add(WARM, name, replay(suggester, later, rig.seconds))
                rig.results.add(NOVEL, name, replay(suggester, rig.workload.novel, rig.seconds / 4))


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
        ):
            raise RuntimeError(f"Solr's suggestions for {query!r} are wrong")
    print("Solr: all three suggesters answer the commonest queries rightly", flush=True)
