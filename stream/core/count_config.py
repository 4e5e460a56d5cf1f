"""The settings that shape the counts, and so are stored with them."""

import re
from typing import Literal

import msgspec

from stream.core.errors import QuerygramError

Syntax = Literal["plain", "expert"]

_UNIT_S = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}
_SHORTEST_S = 2
_LONGEST_S = 366 * _UNIT_S["d"]


class Dialect(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A segment's own language or syntax."""

    language: str | None = None
    syntax: Syntax | None = None


class CountConfig(msgspec.Struct, frozen=True):
    windows_s: tuple[int, ...] = (3_600, 86_400, 30 * 86_400)
    order: int = 3
    count: Literal["users", "searches"] = "users"
    syntax: Syntax = "plain"
    language: str = "en"
    segments: dict[str, Dialect] = {}

    def language_of(self, segment: str) -> str:
        return self.segments.get(segment, Dialect()).language or self.language

    def syntax_of(self, segment: str) -> Syntax:
        return self.segments.get(segment, Dialect()).syntax or self.syntax

    def window_number(self, name: str) -> int:
        """The place of a window such as `1h` in a gram's counts."""
        seconds = parse_duration_s(name)
        if seconds not in self.windows_s:
            raise QuerygramError(
                f"there is no window {name!r}: the windows are {format_windows(self.windows_s)}"
            )
        return self.windows_s.index(int(seconds))


def parse_duration_s(text: str) -> float:
    """Read `90s`, `15m`, `1h`, `30d`, `2w`, `1y`, `500ms` or a bare number of seconds."""
    match = re.fullmatch(r"(\d{1,9}(?:\.\d{1,9})?) ?(ms|[smhdwy])?", text.strip().lower())
    if not match:
        raise QuerygramError(f"{text!r} is not a length of time such as 90s, 15m, 1h or 30d")
    units_s = {**_UNIT_S, "ms": 0.001, "w": 7 * _UNIT_S["d"], "y": 365 * _UNIT_S["d"]}
    return float(match[1]) * units_s[match[2] or "s"]


def parse_windows(text: str) -> tuple[int, ...]:
    windows = sorted({parse_duration_s(name) for name in text.split(",")})
    if windows[0] < _SHORTEST_S or windows[-1] > _LONGEST_S or any(w % 1 for w in windows):
        raise QuerygramError(f"windows must be whole seconds from 2s to a year, not {text!r}")
    return tuple(map(int, windows))


def format_window(seconds: int) -> str:
    return next(f"{seconds // size}{unit}" for unit, size in _UNIT_S.items() if seconds % size == 0)


def format_windows(windows_s: tuple[int, ...]) -> str:
    return ",".join(map(format_window, windows_s))
