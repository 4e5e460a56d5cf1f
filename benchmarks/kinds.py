"""Each kind of lookup against a plain one, and the worst texts that the limits allow."""

import time
from collections.abc import Callable
from http.client import HTTPConnection
from urllib.parse import quote_plus, urlencode, urlsplit
from zlib import crc32

from benchmarks import ours
from benchmarks.lookups import CHINESE, EXPERT, SEARCHES_PER_S, filled, replay
from benchmarks.rig import Rig
from benchmarks.workload import keystrokes

KINDS, WORST = "kinds of lookup", "worst lookups"
PLAIN = "plain"
BOUNDED_KINDS = ("typos", "Kneser-Ney", "expert syntax", "Chinese", "one letter", "empty prefix")
WORST_TEXTS = {
    "9,990 words": "a " * 9_990 + "c",
    "7,000 ligatures": "\ufdfa" * 7_000,
    "one long word": "ab" * 10_000,
    "deep brackets": "(" * 19_999 + "a",
}
_TYPED_QUERIES = 3_000


def kinds(rig: Rig) -> None:
    system = filled(rig).system
    for segment, rewrite in (EXPERT, _as_strategy), (CHINESE, _as_chinese):
        searches = ((user, rewrite(query)) for user, query in rig.workload.searches())
        system.fill(searches, rig.searches // 20, [segment])
    system.catch_up()
    with system.searched(SEARCHES_PER_S):
        for run in range(1, rig.runs + 1):
            queries = rig.workload.later_queries(run)[:_TYPED_QUERIES]
            for name, (route, texts) in _kinds(queries, rig.workload.novel).items():
                figures = replay(system, route, [f"q={quote_plus(text)}" for text in texts], 1)
                del figures["searches/s"]
                rig.results.add(KINDS, name, figures)
            for name, text in WORST_TEXTS.items():
                times_ms = [_time_ms(system, text, s) for s in ("default", EXPERT, CHINESE)]
                rig.results.add(WORST, name, {"ms": max(times_ms)})


def _kinds(queries: list[str], novel: list[str]) -> dict[str, tuple[str, list[str]]]:
    def rewritten(rewrite: Callable[[str], str]) -> list[str]:
        return [text[: n + 1] for text in map(rewrite, queries) for n in range(len(text))]

    typed, long_enough = keystrokes(queries), [query for query in queries if len(query) > 5]
    # The third and fourth letters change places, and the typing goes on.
    swapped = [query[:2] + query[3] + query[2] + query[4:] for query in long_enough]
    return {
        PLAIN: ("/suggest?", typed),
        "typos": ("/suggest?", [text for text in keystrokes(swapped) if len(text) > 4]),
        "Kneser-Ney": ("/suggest?model=kneser-ney&", typed),
        "expert syntax": (f"/suggest?segment={EXPERT}&", rewritten(_as_strategy)),
        "Chinese": (f"/suggest?segment={CHINESE}&", rewritten(_as_chinese)),
        "one letter": ("/suggest?", [text for text in typed if len(text) == 1]),
        "empty prefix": ("/suggest?", [""]),
        "never stored": ("/suggest?", keystrokes(novel[:_TYPED_QUERIES])),
        "highlight and categories": ("/suggest?highlight=1&categories=1&", typed),
        "/next": ("/next?", queries),
        "/trending": ("/trending?", [""]),
    }


def _as_strategy(query: str) -> str:
    first, *others = [word for word in query.split() if word.isalnum()] or ["none"]
    return f"{first}[tiab]" + (f" AND ({' OR '.join(others)})" if others else "")


def _as_chinese(query: str) -> str:
    """Each word becomes two of 3,000 characters. It isn't language, but has a real log's spread."""
    numbers = (crc32(word.encode()) for word in query.split())
    return "".join(chr(0x4E00 + n % 3_000) + chr(0x4E00 + n // 3_000 % 3_000) for n in numbers)


def _time_ms(system: ours.Ours, text: str, segment: str) -> float:
    """From the request's first byte to the answer's last. httpx refuses so long a URL."""
    connection = HTTPConnection(urlsplit(system.endpoint.url).netloc)
    path = "/suggest?" + urlencode({"q": text, "limit": 100, "segment": segment})
    connection.connect()
    start = time.monotonic()
    connection.request("GET", path)
    answer = connection.getresponse()
    body = answer.read()
    elapsed_ms = (time.monotonic() - start) * 1000
    connection.close()
    if answer.status not in (200, 400):
        raise RuntimeError(f"a lookup failed: {body[:200]!r}")
    return elapsed_ms
