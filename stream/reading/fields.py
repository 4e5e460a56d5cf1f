"""The one place where values from any source are checked and become a search."""

from fnmatch import fnmatchcase
from functools import lru_cache

from msgspec import UNSET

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
from stream.reading.numbers import whole_number
from stream.reading.samples import config_of, json_type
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
NO_SEARCH = {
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
        """`user` is UNSET where the source doesn't track users."""
        if not isinstance(query, str):
            if query is None:
                return EMPTY_QUERY
            return Drop(Reason.MALFORMED, f"the query is {json_type(query)}, not text")
        if fault := query_fault(query):
            return fault
        for role, value in (("user", user), ("id", search_id), ("segment", segment)):
            if isinstance(value, bool | list | dict):
                reason = Reason.BAD_SEGMENT if role == "segment" else Reason.MALFORMED
                return Drop(reason, f"the {role} is {json_type(value)}, not text or a number")
        try:
            time_ms = None if time is None or time == "" else self.times.read(time)
        except ValueError:
            return bad_time(time)
        name = self.segment(_as_text(segment))
        if isinstance(name, Drop):
            return name
        who = None if user is UNSET else user_named(_as_text(user))
        search = Search(query, who, time_ms, name, hit_count(hits), _as_text(search_id) or None)
        if category is not None:
            search.category = category_named(category)
        if picked:
            search.picked = is_yes(picked)
        return search

    def segment(self, name: str) -> str | Drop:
        name = name.strip()
        if len(name) > MAX_SEGMENT_CHARS or not name.isprintable():
            return Drop(
                Reason.BAD_SEGMENT,
                f"a segment is at most {MAX_SEGMENT_CHARS} printable characters: {config_of(name)}",
            )
        if self._index_segments:
            name = self.segment_of_index(name) or name
        return name or DEFAULT_SEGMENT

    def _segment_of_index(self, index: str) -> str | None:
        """The segment that `index_segments` gives: by exact name, else by the longest pattern."""
        patterns = [pattern for pattern in self._index_segments if fnmatchcase(index, pattern)]
        best = index if index in self._index_segments else max(patterns, key=len, default=None)
        return None if best is None else self._index_segments[best]


def query_fault(query: str) -> Drop | None:
    if len(query) > MAX_QUERY_CHARS:
        detail = f"{len(query):,} characters; the limit is {MAX_QUERY_CHARS:,}"
        return Drop(Reason.QUERY_TOO_LONG, detail)
    return NO_SEARCH.get(query.strip())


def bad_time(value: object) -> Drop:
    seen = config_of(value) if isinstance(value, str) else json_type(value)
    return Drop(Reason.BAD_TIME, f"not a time that can be read (see time_format): {seen}")


def user_named(name: str) -> str:
    name = name.strip()
    return UNNAMED_USER if name == "-" else name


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
