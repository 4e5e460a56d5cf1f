"""The products of a Google Merchant feed, or the items of any RSS or Atom feed."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

import msgspec

from stream.core.errors import QuerygramError
from stream.reading.input_file import InputFile

_ROOTS = ("rss", "feed", "RDF")
_ITEMS = ("item", "entry")
_MOST_DEPTH = 100


def feed_items(source: InputFile) -> Iterator[str]:
    """Each item as a JSON object of its fields, named without their namespace."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import ParseError, iterparse

    inside: list[Element] = []
    item = None
    try:
        with source.binary() as data:
            # An editor may leave a blank line before the declaration.
            data.read(source.leading_space)
            for event, element in iterparse(data, ("start", "end")):
                if event == "start":
                    _check_start(source.name, element, len(inside))
                    inside.append(element)
                    item = element if item is None and _name(element) in _ITEMS else item
                    continue
                inside.pop()
                if item is not None and element is item:
                    yield _as_json(element)
                    item = None
                if item is None and inside:
                    inside[-1].remove(element)
    except DefusedXmlException:
        raise QuerygramError(
            f"{source.name} declares XML entities, which aren't read: export it without a DOCTYPE"
        ) from None
    except (ParseError, ValueError, LookupError) as error:
        raise QuerygramError(f"{source.name} is not well-formed XML: {error}") from None


def _check_start(name: str, element: Element, depth: int) -> None:
    if depth == 0 and _name(element) not in _ROOTS:
        raise QuerygramError(
            f"{name} is XML or HTML, but no RSS or Atom feed: export it as CSV, xlsx or JSON"
        )
    if depth > _MOST_DEPTH:
        raise QuerygramError(f"{name} nests more than {_MOST_DEPTH} elements")


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _as_json(item: Element) -> str:
    """Of fields with one name, the first counts."""
    fields = {_name(field): "".join(field.itertext()).strip() for field in reversed(item)}
    return msgspec.json.encode({name: text for name, text in fields.items() if text}).decode()
