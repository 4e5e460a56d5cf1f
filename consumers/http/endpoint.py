"""One endpoint process: an RSGI application for Granian, and the loops that feed it."""

import asyncio
import logging
import os
import sys
import time
from contextlib import AsyncExitStack
from typing import Any

from consumers.children import begin_child
from consumers.garbage import collect_and_set_aside, collect_in_small_steps
from consumers.http import documents
from consumers.http.exchange import (
    ANY_ORIGIN,
    PRIVATE,
    Answer,
    RefusalError,
    has_token,
    private_json,
)
from consumers.http.lookups import ROUTES, Lookups
from consumers.http.posting import InboxPosting, KafkaPosting
from consumers.http.private_routes import PrivateRoutes
from consumers.metrics import declared as metrics
from consumers.metrics.page import CONTENT_TYPE, metrics_page
from consumers.opening import open_store
from consumers.upkeep import keep_store, repeat
from stream.core.errors import QuerygramError, UnavailableError
from stream.core.settings import Settings
from stream.lookup.follower import Follower

log = logging.getLogger(__name__)

_FOLLOW_EVERY_S = 0.1
_BUSY_FOLLOW_EVERY_S = 0.2
_METRICS_EVERY_S = 0.1
_OK = private_json({"status": "ok"})
_PREFLIGHT = Answer(
    204,
    [
        ANY_ORIGIN,
        ("access-control-allow-methods", "GET"),
        ("access-control-allow-headers", "authorization"),
        ("access-control-max-age", "7200"),
    ],
    b"",
)


class Endpoint:
    def __init__(self, settings: Settings, redis_url: str, broker: str | None) -> None:
        """`broker` is the address to report, which under `run` may be the development broker's."""
        begin_child()
        # Reports and posts run in threads; lookups shouldn't wait long for their turn.
        sys.setswitchinterval(0.001)
        collect_in_small_steps()
        self._settings, self._redis_url, self._broker = settings, redis_url, broker
        self._resources = AsyncExitStack()

    def __rsgi_init__(self) -> None:
        try:
            asyncio.get_event_loop().run_until_complete(self._start())
        except QuerygramError as error:
            sys.exit(f"querygram: {error}")

    def __rsgi_del__(self) -> None:
        loop = asyncio.get_event_loop()
        self._loops.cancel()
        loop.run_until_complete(asyncio.wait([self._loops]))
        loop.run_until_complete(self._resources.aclose())

    async def __rsgi__(self, scope: Any, protocol: Any) -> None:
        path = scope.path
        try:
            if path in ROUTES and scope.method == "GET":
                answer = self._lookups.answer(path, scope)
            else:
                answer = await self._answer(path, scope, protocol)
        except Exception as error:
            answer = _failure(error, public=path in ROUTES)
        protocol.write_bytes(*answer)

    async def _answer(self, path: str, scope: Any, protocol: Any) -> Answer:
        method = "GET" if scope.method == "HEAD" else scope.method
        handlers = self._private.routes.get("/reports" if path.startswith("/reports/") else path)
        if handlers:
            self._check_token(scope)
            if method not in handlers:
                raise RefusalError(405, f"this route takes {' or '.join(handlers)}")
            return await handlers[method](scope, protocol)
        if path in ROUTES and method == "OPTIONS":
            return _PREFLIGHT
        answer = self._open_answer(path, scope)
        if method != "GET":
            raise RefusalError(405, "this route takes GET")
        return answer

    def _open_answer(self, path: str, scope: Any) -> Answer:
        if path in ROUTES:
            return self._lookups.answer(path, scope)
        if path == "/healthz":
            return _OK
        if path == "/readyz":
            self._lookups.mirror()
            return _OK
        if path == "/metrics":
            self._lookups.publish_metrics()
            return Answer(200, [("content-type", CONTENT_TYPE), *PRIVATE], metrics_page())
        if path == "/opensearch.xml":
            return documents.opensearch_description(scope, self._settings.results_url)
        if path in documents.page_files():
            return documents.page_files()[path]
        raise RefusalError(404, "there is no such route")

    def _check_token(self, scope: Any) -> None:
        if not self._settings.token:
            raise RefusalError(403, "this route is off, since no token is set")
        if not has_token(scope, self._settings.token):
            raise RefusalError(401, "this route needs the token, as `Authorization: Bearer TOKEN`")

    async def _start(self) -> None:
        settings = self._settings
        store = await self._resources.enter_async_context(open_store(settings, self._redis_url))
        posting = (KafkaPosting if settings.kafka else InboxPosting)(store, settings)
        self._resources.push_async_callback(posting.drain)
        self._follower = Follower(store, settings)
        self._lookups = Lookups(self._follower, settings)
        self._private = PrivateRoutes(store, self._follower, posting, settings, self._broker)
        self._frozen: object = None
        self._loops = asyncio.gather(
            repeat(self._follow),
            repeat(self._tend, _METRICS_EVERY_S),
            keep_store(store),
            posting.keep(),
        )
        self._loops.add_done_callback(_exit_if_failed)

    async def _follow(self) -> float:
        """Under heavy ingest, a longer wait lets more of a gram's changes merge into one."""
        started = time.monotonic()
        await self._follower.step()
        return min(_FOLLOW_EVERY_S + 2 * (time.monotonic() - started), _BUSY_FOLLOW_EVERY_S)

    async def _tend(self) -> None:
        self._lookups.publish_metrics()
        if mirror := self._follower.mirror:
            metrics.staleness.set(time.monotonic() - self._follower.current_at)
            metrics.shown_grams.set(mirror.size())
            if mirror is not self._frozen:
                self._frozen = mirror
                collect_and_set_aside()


def _failure(error: Exception, *, public: bool) -> Answer:
    if isinstance(error, QuerygramError):
        status = error.status if isinstance(error, RefusalError) else 400
        status, message = 503 if isinstance(error, UnavailableError) else status, str(error)
    else:
        log.error("a request failed", exc_info=error)
        status, message = 500, "the request failed: the endpoint's log has the cause"
    answer = private_json({"error": message}, status)
    if public:
        answer.headers.append(ANY_ORIGIN)
    if extra := {401: ("www-authenticate", "Bearer"), 503: ("retry-after", "1")}.get(status):
        answer.headers.append(extra)
    return answer


def _exit_if_failed(loops: "asyncio.Future[Any]") -> None:
    """A process whose mirror has stopped must not go on answering."""
    error = None if loops.cancelled() else loops.exception()
    if isinstance(error, Exception):
        log.error("%s", error, exc_info=None if isinstance(error, QuerygramError) else error)
        os._exit(1)
