"""The lookups' routes, which check a request's options the first time that they are seen."""

from typing import Any

import msgspec
from litestar import Response, get

from consumers.http import parameters as p
from consumers.http.lookups import SUGGESTIONS_JSON, Lookups
from consumers.http.openapi import problems
from stream.core.search import DEFAULT_SEGMENT
from stream.suggest.options import Options
from stream.suggest.results import NextWord, Suggestions

_LOOKUP: dict[str, Any] = {
    "tags": ["Lookups"],
    "responses": problems(400, 403, 414, 503),
    "security": [{}, {"token": []}],
}


class NextWords(msgspec.Struct):
    query: str
    words: list[NextWord]


@get("/suggest", **_LOOKUP)
async def suggest(
    request: p.AnyRequest,
    given: p.Given,
    q: p.Typed = "",
    limit: p.Limit = 10,
    segment: p.Segment = DEFAULT_SEGMENT,
    window: p.Window = "",
    model: p.Model = "",
    previous: p.Previous = "",
    entity_type: p.EntityType = "",
    category: p.Category = "",
    categories: p.Categories = False,
    highlight: p.Highlight = False,
    explain: p.Explain = False,
) -> Response[Suggestions]:
    """Complete a half-typed search."""
    options = Options(
        limit=limit,
        model=model or None,
        entity_type=entity_type or None,
        explain=explain,
        category=category or None,
        categories=categories,
        highlight=highlight,
    )
    return _answer("suggest", request, given.lookups, segment, window, options, q, previous)


@get("/next", **_LOOKUP)
async def next_words(
    request: p.AnyRequest,
    given: p.Given,
    q: p.Typed = "",
    limit: p.Limit = 10,
    segment: p.Segment = DEFAULT_SEGMENT,
    window: p.Window = "",
    model: p.Model = "",
) -> Response[NextWords]:
    """The likeliest next words, with their probabilities."""
    options = Options(limit=limit, model=model or None)
    return _answer("next", request, given.lookups, segment, window, options, q)


@get("/trending", **_LOOKUP)
async def trending(
    request: p.AnyRequest,
    given: p.Given,
    q: p.Typed = "",
    limit: p.Limit = 10,
    segment: p.Segment = DEFAULT_SEGMENT,
    window: p.Window = "",
    explain: p.Explain = False,
) -> Response[Suggestions]:
    """What is far more common in a short window than in the longest."""
    options = Options(limit=limit, explain=explain)
    return _answer("trending", request, given.lookups, segment, window, options, q)


@get("/opensearch", media_type=SUGGESTIONS_JSON, **_LOOKUP)
async def opensearch(
    request: p.AnyRequest,
    given: p.Given,
    q: p.Typed = "",
    limit: p.Limit = 10,
    segment: p.Segment = DEFAULT_SEGMENT,
    window: p.Window = "",
    category: p.Category = "",
) -> Response[list[str | list[str]]]:
    """For a browser's search bar: the typed text, and then a list of the suggestions."""
    options = Options(limit=limit, category=category or None)
    return _answer("opensearch", request, given.lookups, segment, window, options, q)


def _answer(
    route: str,
    request: p.AnyRequest,
    lookups: Lookups,
    segment: str,
    window: str,
    options: Options,
    text: str,
    previous: str = "",
) -> Response[Any]:
    index = lookups.index_for(route)
    if window:
        options = msgspec.structs.replace(options, window=index.config.window_number(window))
    question = lookups.question(route, segment, options, request.headers.get("authorization", ""))
    body = lookups.answer(index, question, text.encode(), previous.encode())
    lookups.remember(request.state.target, question)
    return Response(body, headers=question.headers, media_type=question.media_type)


ROUTES = [suggest, next_words, trending, opensearch]
