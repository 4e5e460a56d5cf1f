"""The routes that need no token, besides the lookups: picks, probes, metrics and documents."""

from typing import Literal

import msgspec
from litestar import Response, get, post
from litestar.handlers import HTTPRouteHandler

from consumers.http import documents
from consumers.http import parameters as p
from consumers.http.bodies import json_body
from consumers.http.exchange import ANY_ORIGIN, PUBLIC
from consumers.http.openapi import problems
from consumers.http.picks import Pick
from consumers.metrics.page import CONTENT_TYPE, metrics_page

_MAX_PICK_BYTES = 2_048


class Health(msgspec.Struct):
    status: Literal["ok"]


@post(
    "/picks",
    status_code=204,
    tags=["Picks"],
    responses=problems(400, 413, 415),
    opt={"body": Pick},
)
async def post_pick(request: p.AnyRequest, given: p.Given) -> Response[None]:
    """Tell that a list was used or passed over. The body may have any content type."""
    given.picks.add(await json_body(request, Pick, "a pick", _MAX_PICK_BYTES))
    return Response(None, headers=ANY_ORIGIN)


@get("/healthz", tags=["Operations"])
async def healthz() -> Health:
    """Whether this process answers."""
    return Health("ok")


@get("/readyz", tags=["Operations"], responses=problems(503))
async def readyz(given: p.Given) -> Health:
    """Whether lookups can be answered."""
    given.lookups.index()
    return Health("ok")


@get("/metrics", tags=["Operations"], media_type="text/plain")
async def metrics(given: p.Given) -> Response[str]:
    """The metrics of all processes, for Prometheus."""
    given.lookups.publish_metrics()
    return Response(metrics_page().decode(), headers={"content-type": CONTENT_TYPE})


@get("/opensearch.xml", tags=["Documents"], media_type=documents.OPENSEARCH_XML)
async def opensearch_description(request: p.AnyRequest, given: p.Given) -> str:
    """What a browser needs to add this as a search engine."""
    # It repeats the request's host, so no cache may keep it for others.
    scheme = "https" if request.headers.get("x-forwarded-proto") == "https" else "http"
    host = request.headers.get("host") or f"{given.settings.host}:{given.settings.port}"
    return documents.opensearch_description(f"{scheme}://{host}", given.settings.results_url)


def _file_route(path: str, media_type: str, content: bytes) -> HTTPRouteHandler:
    about = {"/": "The operator's page.", "/querygram.js": "The box for your site."}.get(path)

    @get(
        path,
        tags=["Documents"],
        description=about,
        operation_id="page" if path == "/" else "box",
        media_type=media_type,
        include_in_schema=bool(about),
    )
    async def file() -> Response[bytes]:
        headers = {"content-type": f"{media_type}; charset=utf-8", **documents.ONLY_OURSELVES}
        return Response(content, headers={**headers, **PUBLIC})

    return file


ROUTES = [
    post_pick,
    healthz,
    readyz,
    metrics,
    opensearch_description,
    *(_file_route(*file) for file in documents.page_files()),
]
