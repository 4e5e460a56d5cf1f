"""The public lookups. Each is answered from memory, without a pause."""

import time
from collections.abc import Callable
from typing import Any

from consumers.http.exchange import (
    ANY_ORIGIN,
    JSON,
    PRIVATE,
    PUBLIC,
    Answer,
    RefusalError,
    encode,
    has_token,
    limit_of,
    parameters_of,
)
from consumers.metrics.lookups import RouteMetrics
from stream.core.errors import QuerygramError, UnavailableError
from stream.core.search import DEFAULT_SEGMENT, MAX_QUERY_CHARS
from stream.core.settings import Settings
from stream.lookup.follower import Follower
from stream.lookup.mirror import Mirror
from stream.lookup.segment import SegmentLookup

MAX_LIMIT = 100
_MOST_CACHED_BYTES = 64 * 1024 * 1024
_ENTRY_BYTES = 300
# The mirror is asked about ten times a second, so this is an outage whatever stale_for says.
_LEAST_STALE_S = 2.0

# Given the segment, the typed text, the limit, the window and all parameters: the JSON, and
# whether it holds any result.
Route = Callable[[SegmentLookup, str, int, int | None, dict[str, str]], tuple[object, bool]]


def _suggest(
    lookup: SegmentLookup, text: str, limit: int, window: int | None, given: dict[str, str]
) -> tuple[object, bool]:
    found = lookup.suggest(
        text,
        limit,
        window=window,
        model=given.get("model") or None,
        previous=given.get("previous"),
        entity_type=given.get("type") or None,
        explain=_is_on(given.get("explain")),
    )
    return {"query": text, "suggestions": found}, bool(found)


def _next(
    lookup: SegmentLookup, text: str, limit: int, window: int | None, given: dict[str, str]
) -> tuple[object, bool]:
    found = lookup.next_words(text, limit, window=window, model=given.get("model") or None)
    return {"query": text, "words": found}, bool(found)


def _trending(
    lookup: SegmentLookup, text: str, limit: int, window: int | None, given: dict[str, str]
) -> tuple[object, bool]:
    found = lookup.trending(text, limit, window=window, explain=_is_on(given.get("explain")))
    return {"query": text, "suggestions": found}, bool(found)


def _opensearch(
    lookup: SegmentLookup, text: str, limit: int, window: int | None, given: dict[str, str]
) -> tuple[object, bool]:
    found = lookup.suggest(text, limit, window=window)
    return [text, [suggestion.text for suggestion in found]], bool(found)


def _is_on(value: str | None) -> bool:
    return value in ("1", "true")


ROUTES: dict[str, tuple[Route, tuple[str, str]]] = {
    "/suggest": (_suggest, JSON),
    "/next": (_next, JSON),
    "/trending": (_trending, JSON),
    "/opensearch": (_opensearch, ("content-type", "application/x-suggestions+json")),
}


def window_of(mirror: Mirror, parameters: dict[str, str]) -> int | None:
    name = parameters.get("window")
    return mirror.shape.window_number(name) if name else None


class Lookups:
    def __init__(self, follower: Follower, settings: Settings) -> None:
        self._follower = follower
        self._settings = settings
        self._stale_for_s = max(settings.stale_for, _LEAST_STALE_S)
        self._metrics = {path: RouteMetrics(path[1:]) for path in ROUTES}
        self._public_headers = {path: [kind, *PUBLIC] for path, (_, kind) in ROUTES.items()}
        # Public answers by URL, for as long as the mirror doesn't change.
        self._cache: dict[tuple[str, str], tuple[Answer, bool]] = {}
        self._cached_bytes = 0
        self._cached_version = -1

    def mirror(self) -> Mirror:
        follower = self._follower
        if not follower.mirror:
            raise UnavailableError("the counts are still being loaded from Redis")
        if time.monotonic() - follower.current_at > self._stale_for_s:
            raise UnavailableError(
                f"Redis has been unavailable for over {self._stale_for_s:g} s (stale_for)"
            )
        return follower.mirror

    def answer(self, path: str, scope: Any) -> Answer:
        started, metrics = time.perf_counter(), self._metrics[path]
        try:
            mirror = self.mirror()
        except UnavailableError:
            metrics.failed.inc()
            raise
        if (
            self._cached_version != self._follower.version
            or self._cached_bytes > _MOST_CACHED_BYTES
        ):
            self._cache, self._cached_bytes, self._cached_version = {}, 0, self._follower.version
        key = (path, scope.query_string)
        cached = self._cache.get(key)
        answer, found = cached or self._look_up(mirror, key, scope)
        metrics.add(time.perf_counter() - started, found, cached is not None)
        return answer

    def publish_metrics(self) -> None:
        for metrics in self._metrics.values():
            metrics.publish()

    def _look_up(self, mirror: Mirror, key: tuple[str, str], scope: Any) -> tuple[Answer, bool]:
        path, query_string = key
        given = parameters_of(query_string)
        text, segment = given.get("q", ""), given.get("segment") or DEFAULT_SEGMENT
        if len(text) > MAX_QUERY_CHARS:
            raise QuerygramError(f"q is over {MAX_QUERY_CHARS:,} characters")
        is_public = segment in self._settings.public_segments
        if not is_public:
            self._check_access(segment, scope)
        route, content_type = ROUTES[path]
        limit, window = limit_of(given, MAX_LIMIT), window_of(mirror, given)
        value, found = route(mirror.segment(segment), text, limit, window, given)
        body = encode(value)
        if not is_public:
            return Answer(200, [content_type, ANY_ORIGIN, *PRIVATE], body), found
        result = self._cache[key] = Answer(200, self._public_headers[path], body), found
        self._cached_bytes += len(body) + len(query_string) + _ENTRY_BYTES
        return result

    def _check_access(self, segment: str, scope: Any) -> None:
        settings = self._settings
        if not any(
            has_token(scope, t) for t in (settings.token, settings.segment_tokens.get(segment))
        ):
            raise RefusalError(
                403, "this segment isn't public: list it in public_segments, or send a token for it"
            )
