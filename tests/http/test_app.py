"""The ASGI application, in this process."""

import asyncio
import gc
from functools import lru_cache
from types import SimpleNamespace

from consumers.http.app import application
from consumers.http.lookups import Lookups
from stream.core.settings import Settings


def caches_that_hold(text):
    caches = [found for found in gc.get_objects() if type(found) is type(lru_cache(len))]
    return [
        cache.__name__
        for cache in caches
        if cache.__module__.startswith("litestar") and text in repr(gc.get_referents(cache))
    ]


def test_litestar_keeps_nothing_that_was_typed():
    lookups = Lookups(SimpleNamespace(index=None), Settings())
    app = application(SimpleNamespace(settings=Settings(), lookups=lookups))
    scope = {"type": "http", "method": "GET", "path": "/suggest", "raw_path": b"/suggest"}
    scope |= {"query_string": b"q=shingles", "headers": [], "state": {}}
    sent = []

    async def send(message):
        sent.append(message)

    asyncio.run(app(scope, None, send))
    # The route was reached, and found no index.
    assert sent[0]["status"] == 503
    assert caches_that_hold("shingles") == []
