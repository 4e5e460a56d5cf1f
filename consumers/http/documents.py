"""The page, the script for other sites, and the OpenSearch description."""

from collections.abc import Iterator
from importlib.resources import files
from xml.etree.ElementTree import Element, SubElement, tostring

OPENSEARCH_XML = "application/opensearchdescription+xml"
ONLY_OURSELVES = {
    "content-security-policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    )
}
_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
# The parts of /querygram.js. They are sent as one script, so that a site pays for one request.
_BOX = ("rows", "memory", "style", "popup", "listbox", "form", "endpoint", "combobox", "start")


def page_files() -> Iterator[tuple[str, str, bytes]]:
    """The path, type and content of every file in page/, with index.html at the root."""
    folder = files("consumers.http").joinpath("page")
    parts = b"\n".join(folder.joinpath("box", f"{name}.js").read_bytes() for name in _BOX)
    yield "/querygram.js", _TYPES["js"], b'(() => {\n"use strict";\n%b})();\n' % parts
    for file in folder.iterdir():
        if media_type := _TYPES.get(file.name.rpartition(".")[2]):
            path = "/" if file.name == "index.html" else f"/{file.name}"
            yield path, media_type, file.read_bytes()


def opensearch_description(base_url: str, results_url: str | None) -> str:
    root = Element("OpenSearchDescription", xmlns="http://a9.com/-/spec/opensearch/1.1/")
    SubElement(root, "ShortName").text = "querygram"
    SubElement(root, "Description").text = "Search, with live suggestions"
    SubElement(root, "InputEncoding").text = "UTF-8"
    templates = {
        "text/html": results_url or base_url + "/?q={searchTerms}",
        "application/x-suggestions+json": base_url + "/opensearch?q={searchTerms}",
    }
    for kind, template in templates.items():
        SubElement(root, "Url", type=kind, method="get", template=template)
    return str(tostring(root, encoding="utf-8", xml_declaration=True), "utf-8")
