"""The page, the script for other sites, and the OpenSearch description."""

from functools import cache
from importlib.resources import files
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from consumers.http.exchange import PRIVATE, PUBLIC, Answer

_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_ONLY_OURSELVES = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


@cache
def page_files() -> dict[str, Answer]:
    """By path: every file in page/, with index.html at the root."""
    answers = {}
    for file in files("consumers.http").joinpath("page").iterdir():
        if kind := _TYPES.get(file.name.rpartition(".")[2]):
            headers = [
                ("content-type", f"{kind}; charset=utf-8"),
                ("content-security-policy", _ONLY_OURSELVES),
                *PUBLIC,
            ]
            path = "/" if file.name == "index.html" else f"/{file.name}"
            answers[path] = Answer(200, headers, file.read_bytes())
    return answers


def opensearch_description(scope: Any, results_url: str | None) -> Answer:
    scheme = "https" if scope.headers.get("x-forwarded-proto") == "https" else scope.scheme
    base = f"{scheme}://{scope.headers.get('host') or scope.authority or scope.server}"
    root = Element("OpenSearchDescription", xmlns="http://a9.com/-/spec/opensearch/1.1/")
    SubElement(root, "ShortName").text = "querygram"
    SubElement(root, "Description").text = "Search, with live suggestions"
    SubElement(root, "InputEncoding").text = "UTF-8"
    templates = {
        "text/html": results_url or base + "/?q={searchTerms}",
        "application/x-suggestions+json": base + "/opensearch?q={searchTerms}",
    }
    for kind, template in templates.items():
        SubElement(root, "Url", type=kind, method="get", template=template)
    # It repeats the request's host, so no cache may keep it for others.
    headers = [("content-type", "application/opensearchdescription+xml"), *PRIVATE]
    return Answer(200, headers, tostring(root, encoding="utf-8", xml_declaration=True))
