"""GET /openapi.json. Litestar describes the routes, and msgspec the bodies that they read."""

from importlib.metadata import version
from typing import Any, get_args

import msgspec
from litestar import Litestar, Request, Response, get
from litestar.openapi import OpenAPIConfig, ResponseSpec
from litestar.openapi.spec import Components, SecurityScheme

from consumers.http.exchange import JSON, PUBLIC, Problem

_MEANINGS = {
    400: "A parameter or the body is wrong.",
    401: "The token is missing or wrong.",
    403: "The segment isn't public, or the route is off because no token is set.",
    404: "There is no such report.",
    413: "The body is too large.",
    414: "The URL is too long.",
    415: "The body is compressed.",
    503: "Redis, Kafka or the index is unavailable. Try again.",
}


def problems(*statuses: int) -> dict[int, ResponseSpec]:
    return {
        status: ResponseSpec(Problem, description=_MEANINGS[status], generate_examples=False)
        for status in statuses
    }


def openapi_config() -> OpenAPIConfig:
    return OpenAPIConfig(
        title="querygram",
        version=version("querygram"),
        description="Live search suggestions from a search log.",
        components=Components(security_schemes={"token": SecurityScheme("http", scheme="bearer")}),
        use_handler_docstrings=True,
        operation_id_creator=lambda handler, *_: handler.handler_name,
        # Litestar's own pages would load scripts from other sites.
        enabled_endpoints=set(),
    )


@get("/openapi.json", tags=["Documents"])
async def openapi(request: Request[Any, Any, Any]) -> Response[dict[str, Any]]:
    """This description."""
    return Response(description_of(request.app), headers=PUBLIC)


def description_of(app: Litestar) -> dict[str, Any]:
    if "description" not in app.state:
        app.state.description = _describe(app)
    return dict(app.state.description)


def _describe(app: Litestar) -> dict[str, Any]:
    """A route's `opt` names the type of its `body`, and a media type that it is `also_as`."""
    description: dict[str, Any] = _mended(app.openapi_schema.to_schema())
    for path, operations in description["paths"].items():
        route = next(route for route in app.routes if (route.path_format or "/") == path)
        for method, operation in operations.items():
            opt = app.route_handler_method_map[route.path][method.upper()].opt
            if body := opt.get("body"):
                operation["requestBody"] = _request_body(body, description["components"]["schemas"])
            if media_type := opt.get("also_as"):
                operation["responses"]["200"]["content"][media_type] = {}
            operation["responses"].get("204", {}).pop("content", None)
            for parameter in operation.get("parameters", ()):
                parameter["allowEmptyValue"] = parameter["in"] == "query"
                _without_empty(parameter["schema"])
    return description


def _mended(part: Any) -> Any:
    """Litestar writes a union as `oneOf`, which an integer among numbers fails, and a pair of
    numbers without its length."""
    if isinstance(part, list):
        return list(map(_mended, part))
    if not isinstance(part, dict):
        return part
    if (items := part.get("prefixItems")) and all(item == items[0] for item in items):
        return {"type": "array", "items": items[0], "minItems": len(items), "maxItems": len(items)}
    return {"anyOf" if name == "oneOf" else name: _mended(value) for name, value in part.items()}


def _without_empty(schema: dict[str, Any]) -> None:
    """An empty parameter is one that isn't given."""
    if schema.get("default") == "":
        del schema["default"]
    if "" in schema.get("enum", ()):
        schema["enum"].remove("")


def _request_body(body: Any, components: dict[str, Any]) -> dict[str, Any]:
    schemas, named = msgspec.json.schema_components(
        get_args(body) or [body], ref_template="#/components/schemas/{name}"
    )
    components.update(named)
    schema = schemas[0] if len(schemas) == 1 else {"anyOf": list(schemas)}
    return {"required": True, "content": {JSON: {"schema": schema}}}
