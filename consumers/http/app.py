"""The ASGI application: every route, and what is done before and after any of them."""

import logging
from typing import Any
from urllib.parse import unquote_to_bytes

from litestar import Litestar, Response
from litestar._kwargs.extractors import create_query_default_dict
from litestar._parsers import parse_query_string
from litestar.datastructures import MutableScopeHeaders, State
from litestar.di import Provide
from litestar.exceptions import HTTPException, MethodNotAllowedException, ValidationException
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from consumers.http import lookup_routes, open_routes, private_routes
from consumers.http.exchange import ANY_ORIGIN, PRIVATE, Problem, RefusalError
from consumers.http.lookups import ROUTES
from consumers.http.openapi import description_of, openapi, openapi_config
from consumers.http.parameters import AnyRequest
from consumers.http.resources import Resources
from stream.core.errors import QuerygramError, UnavailableError

log = logging.getLogger(__name__)

_MAX_PARAMETERS = 32
# No route is nearly so long, and Litestar remembers the paths that it has seen.
_LONGEST_PATH = 200
# By path, the method that a page on any site may use.
_CROSS_ORIGIN = {**{f"/{route}": "GET" for route in ROUTES}, "/picks": "POST"}
_HEADERS_OF_STATUS = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "1"}}


def application(resources: Resources) -> ASGIApp:
    async def given() -> Resources:
        return resources

    routes = Litestar(
        [*lookup_routes.ROUTES, *open_routes.ROUTES, *private_routes.ROUTES, openapi],
        dependencies={"given": Provide(given)},
        state=State({"token": resources.settings.token}),
        before_request=_check_query,
        before_send=[_complete_headers],
        exception_handlers={Exception: _failure},
        openapi_config=openapi_config(),
        logging_config=None,
        debug=False,
        pdb_on_exception=False,
    )

    async def app(scope: Any, receive: Receive, send: Send) -> None:
        query = scope["query_string"]
        scope["state"]["target"] = scope["raw_path"] + b"?" * bool(query) + query
        # A form sends its empty fields too, and means that they weren't given.
        query = b"&".join(pair for pair in query.split(b"&") if pair.partition(b"=")[2])
        # uvicorn leaves out the body if its own scope says HEAD.
        method = "GET" if scope["method"] == "HEAD" else scope["method"]
        path = scope["path"][:_LONGEST_PATH]
        copy: Any = {**scope, "method": method, "path": path, "query_string": query}
        await routes(copy, receive, send)
        # Litestar would keep the last thousand, however long, with what people typed.
        parse_query_string.cache_clear()
        create_query_default_dict.cache_clear()

    return app


async def _check_query(request: AnyRequest) -> None:
    """Litestar would put a replacement character for what isn't UTF-8."""
    pairs = request.scope["query_string"].split(b"&", _MAX_PARAMETERS)
    if len(pairs) > _MAX_PARAMETERS:
        raise QuerygramError(f"a request has at most {_MAX_PARAMETERS} parameters")
    for pair in pairs:
        try:
            unquote_to_bytes(pair).decode()
        except UnicodeDecodeError:
            name = pair.partition(b"=")[0][:40].decode(errors="replace")
            raise QuerygramError(f"the parameter {name!r} isn't UTF-8") from None


async def _complete_headers(message: Message, scope: Scope) -> None:
    """An answer is private unless its route says otherwise."""
    if message["type"] != "http.response.start":
        return
    headers, defaults = MutableScopeHeaders.from_message(message), dict(PRIVATE)
    method, allowed = scope.get("method"), _CROSS_ORIGIN.get(scope["path"])
    if allowed and method in (allowed, "OPTIONS"):
        defaults |= ANY_ORIGIN
    if method == "OPTIONS" and "allow" in headers:
        # Litestar names only one of a path's handlers.
        headers["allow"] = ", ".join([*_methods_of(scope), "OPTIONS"])
    if allowed and method == "OPTIONS":
        defaults["access-control-allow-methods"] = allowed
        defaults["access-control-allow-headers"] = "authorization, content-type"
        defaults["access-control-max-age"] = "7200"
    for name, value in defaults.items():
        headers.setdefault(name, value)


def _failure(request: AnyRequest, error: Exception) -> Response[Problem]:
    status, cause, headers = 400, str(error), {}
    if isinstance(error, UnavailableError):
        status = 503
    elif isinstance(error, RefusalError):
        status = error.status
    elif isinstance(error, ValidationException):
        cause = _wrong_parameter(request, error)
    elif isinstance(error, MethodNotAllowedException):
        methods = _methods_of(request.scope)
        status, cause = 405, f"this route takes {' or '.join(methods)}"
        headers = {"allow": ", ".join([*methods, "OPTIONS"])}
    elif isinstance(error, HTTPException) and error.status_code < 500:
        status = error.status_code
        cause = "there is no such route" if status == 404 else error.detail
    elif not isinstance(error, QuerygramError):
        log.error("a request failed", exc_info=error)
        status, cause = 500, "the request failed: the endpoint's log has the cause"
    return Response(
        Problem(cause), status_code=status, headers=headers | _HEADERS_OF_STATUS.get(status, {})
    )


def _wrong_parameter(request: AnyRequest, error: ValidationException) -> str:
    name = error.extra[0].get("key") if isinstance(error.extra, list) and error.extra else None
    operation = description_of(request.app)["paths"][request.scope["path_template"]]
    for parameter in operation[request.method.lower()].get("parameters", ()):
        if parameter["name"] == name:
            return f"the parameter {name} is wrong. {parameter['description']}"
    return error.detail


def _methods_of(scope: Scope) -> list[str]:
    """Those of the route that a request asked for. Only the reports' paths vary, and take GET."""
    handlers = scope["litestar_app"].route_handler_method_map.get(scope["path"], ["GET"])
    return sorted(method for method in handlers if method != "OPTIONS")
