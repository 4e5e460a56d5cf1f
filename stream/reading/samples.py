"""Describing a bad message without repeating it: any part of it could name a person."""

import re
from collections.abc import Collection

_OUTLINE_CHARS = 120
_MOST_NAMES = 12
# Digits and an inner @ are left out, since objects are sometimes keyed by an id or an address.
_FIELD_NAME = re.compile(r"@?[A-Za-z_][A-Za-z_. -]{0,39}")
_RUNS = re.compile(r"(\d+)|([^ -~]+)|[A-Za-z]+")


def outline(text: str) -> str:
    """The start of a text, with each run of letters as `a` and each run of digits as `9`."""
    start = _RUNS.sub(lambda run: "9" if run[1] else "?" if run[2] else "a", text[:_OUTLINE_CHARS])
    return start + ("..." if len(text) > _OUTLINE_CHARS else "")


def shape_of(text: str) -> str:
    return f"{len(text):,} characters shaped like {outline(text)}"


def is_safe_name(name: str) -> bool:
    return bool(_FIELD_NAME.fullmatch(name))


def field_names(names: Collection[str]) -> str:
    shown = [n if is_safe_name(n) else "?" for n in list(names)[:_MOST_NAMES]]
    return (", ".join(shown) or "none") + (", ..." if len(names) > _MOST_NAMES else "")


def json_type(value: object) -> str:
    names = {dict: "an object", list: "a list", bool: "true or false", str: "text"}
    return "null" if value is None else names.get(type(value), "a number")
