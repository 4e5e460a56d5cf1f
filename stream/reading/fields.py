"""The one place where values from any source are checked and become a search."""

from fnmatch import fnmatchcase
from functools import lru_cache

from msgspec import UNSET, UnsetType

from stream.core.search import (
    DEFAULT_SEGMENT,
    MAX_CATEGORY_CHARS,
    MAX_MESSAGE_BYTES,
    MAX_QUERY_CHARS,
    MAX_SEGMENT_CHARS,
    MAX_SEGMENTS,
    UNNAMED_USER,
    Drop,
    Reason,
    Search,
)
from stream.core.settings import Settings
from stream.reading.describing import describe, json_type
from stream.reading.numbers import whole_number
from stream.reading.times import TimeReader

EMPTY_QUERY = Drop(Reason.NO_QUERY, "the query is empty")
TOO_LARGE = Drop(Reason.TOO_LARGE, f"over the limit of {MAX_MESSAGE_BYTES:,} bytes")
# How databases, R and spreadsheets export a missing value.
MISSING = frozenset({"", "-", "NULL", "null", "\\N", "NA", "N/A", "n/a", "#N/A", "NaN", "None"})
# What analytics tools write where they have no text.
_PLACEHOLDERS = (
    *("(not set)", "(other)", "(not provided)", "(none)", "(unknown)", "(blank)", "(empty)"),
    *("(entrance)", "(exit)", "(redacted)", "(data not available)", "(nicht festgelegt)"),
    *("(sonstige)", "(non défini)", "(autre)", "<empty search>", "__empty__"),
)
PLACEHOLDERS = frozenset(text.replace(" ", space) for text in _PLACEHOLDERS for space in " \xa0")
_NO_SEARCH = {
    "": EMPTY_QUERY,
    "*:*": Drop(Reason.NOT_A_SEARCH, "a request for every document"),
    **dict.fromkeys(PLACEHOLDERS, Drop(Reason.NOT_A_SEARCH, "a placeholder such as (not set)")),
}


class SearchMaker:
    def __init__(self, settings: Settings, times: TimeReader | None = None) -> None:
        self.times = times or TimeReader(settings)
        self._index_segments = settings.index_segments
        self.segment_of_index = lru_cache(maxsize=4 * MAX_SEGMENTS)(self._segment_of_index)

    def make(
        self,
        query: object,
        user: object = UNSET,
        time: object = None,
        segment: object = None,
        hits: object = None,
        search_id: object = None,
        category: object = None,
        picked: object = None,
    ) -> Search | Drop:
        """From values of any type, as JSON has them. `user` is UNSET if users aren't tracked."""
        if not isinstance(query, str):
            if query is None:
                return EMPTY_QUERY
            return Drop(Reason.MALFORMED, f"the query is {json_type(query)}, not text")
        for role, value in (("user", user), ("id", search_id), ("segment", segment)):
            if isinstance(value, bool | list | dict):
                reason = Reason.BAD_SEGMENT if role == "segment" else Reason.MALFORMED
                detail = f"the {role} is {json_type(value)}, not text or a number"
                return self.query_fault(query) or Drop(reason, detail)
        try:
            time_ms = None if time is None or time == "" else self.times.read(time)
        except ValueError:
            return self.query_fault(query) or bad_time(time)
        return self.checked(
            query,
            UNSET if user is UNSET else _as_text(user),
            time_ms,
            _as_text(segment),
            hit_count(hits),
            _as_text(search_id),
            category,
            picked,
        )

    def checked(
        self,
        query: str,
        user: str | int | UnsetType | None = UNSET,
        time_ms: int | None = None,
        segment: str | None = None,
        hits: int | None = None,
        search_id: str | int | None = None,
        category: object = None,
        picked: object = None,
    ) -> Search | Drop:
        """From values of known types. Every message passes here, so the usual one costs no call."""
        if len(query) > MAX_QUERY_CHARS:
            detail = f"{len(query):,} characters; the limit is {MAX_QUERY_CHARS:,}"
            return Drop(Reason.QUERY_TOO_LONG, detail)
        if query.strip() in _NO_SEARCH:
            return _NO_SEARCH[query.strip()]
        name = DEFAULT_SEGMENT if segment is None else self.segment(segment)
        if not isinstance(name, str):
            return name
        who = None if user is UNSET else UNNAMED_USER if user is None else f"{user}".strip()
        return Search(
            query,
            UNNAMED_USER if who == "-" else who,
            time_ms,
            name,
            None if hits is None or hits < 0 else hits,
            None if search_id is None else f"{search_id}" or None,
            None if category is None else category_named(category),
            is_yes(picked) if picked else False,
        )

    def query_fault(self, query: str) -> Drop | None:
        """A fault in the query is reported before any other."""
        search = self.checked(query)
        return search if isinstance(search, Drop) else None

    def segment(self, name: str) -> str | Drop:
        name = name.strip()
        if len(name) > MAX_SEGMENT_CHARS or not name.isprintable():
            return Drop(
                Reason.BAD_SEGMENT,
                f"a segment is at most {MAX_SEGMENT_CHARS} printable characters: {describe(name)}",
            )
        if self._index_segments:
            name = self.segment_of_index(name) or name
        return name or DEFAULT_SEGMENT

    def _segment_of_index(self, index: str) -> str | None:
        """The segment that `index_segments` gives: by exact name, else by the longest pattern."""
        patterns = [pattern for pattern in self._index_segments if fnmatchcase(index, pattern)]
        best = index if index in self._index_segments else max(patterns, key=len, default=None)
        return None if best is None else self._index_segments[best]


def bad_time(value: object) -> Drop:
    seen = describe(value) if isinstance(value, str) else json_type(value)
    return Drop(Reason.BAD_TIME, f"not a time that can be read (see time_format): {seen}")


def category_named(value: object) -> str | None:
    """A category is an extra, so one that can't be kept doesn't cost the search."""
    if isinstance(value, list):
        value = value[0] if value else None
    if isinstance(value, bool) or not isinstance(value, str | int):
        return None
    name = " ".join(str(value).split())
    fits = len(name) <= MAX_CATEGORY_CHARS and name.isprintable()
    return name if fits and name not in MISSING and name not in PLACEHOLDERS else None


def is_yes(value: object) -> bool:
    return value == 1 or (isinstance(value, str) and value.strip().lower() in ("1", "true", "yes"))


def hit_count(value: object) -> int | None:
    """Only zero matters to the counts, so a count that can't be read is unknown, not a fault."""
    if isinstance(value, dict):  # Elasticsearch's {"value": 12, "relation": "eq"}
        is_uncounted = value.get("relation") == "gte" and not value.get("value")
        value = None if is_uncounted else value.get("value")
    if isinstance(value, str):
        # Shopify only says whether there were results.
        return 0 if value in ("false", "FALSE", "False", "No", "no") else whole_number(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return int(value) if value >= 0 else None


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)
