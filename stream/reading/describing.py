"""Describing a bad message without repeating it: any part of it could name a person."""

import re
import string
from collections.abc import Callable, Collection

_DESCRIBED_CHARS = 120
_MOST_SIGNS = 8
_MOST_NAMES = 12
# Digits and an inner @ are left out, since objects are sometimes keyed by an id or an address.
_FIELD_NAME = re.compile(r"@?[A-Za-z_][A-Za-z_. -]{0,39}")
_KINDS: dict[str, Callable[[str], bool]] = {
    "letters": str.isalpha,
    "digits": str.isdecimal,
    "control characters": lambda character: not character.isprintable(),
}


def describe(text: str) -> str:
    """What a text is made of, in words: `2 words`, `a number of 12 digits`."""
    text = text.strip()
    if not text:
        return "no text"
    if text.isdecimal():
        return f"a number of {_several(len(text), 'digit')}"
    start = text[:_DESCRIBED_CHARS]
    if len(text) == len(start) and all(map(str.isalpha, start.split())) and start.isprintable():
        return _several(len(start.split()), "word")
    parts = [name for name, test in _KINDS.items() if any(map(test, start))]
    signs = list(dict.fromkeys(c for c in start if c in string.punctuation))[:_MOST_SIGNS]
    parts += [f"the sign{'s' * (len(signs) > 1)} {' '.join(signs)}"] if signs else []
    listed = " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]])) or "symbols"
    return f"{_several(len(text), 'character')} with {listed}"


def _several(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def is_safe_name(name: str) -> bool:
    return bool(_FIELD_NAME.fullmatch(name))


def field_names(names: Collection[str]) -> str:
    shown = [n if is_safe_name(n) else "?" for n in list(names)[:_MOST_NAMES]]
    return (", ".join(shown) or "none") + (", ..." if len(names) > _MOST_NAMES else "")


def json_type(value: object) -> str:
    names = {dict: "an object", list: "a list", bool: "true or false", str: "text"}
    return "null" if value is None else names.get(type(value), "a number")
