"""A search, and the reasons why a message may not become one."""

from enum import StrEnum
from typing import NamedTuple

import msgspec

DEFAULT_SEGMENT = "default"
UNNAMED_USER = ""

MAX_MESSAGE_BYTES = 1024 * 1024
MAX_QUERY_CHARS = 20_000
MAX_SEGMENTS = 1_000
MAX_SEGMENT_CHARS = 100
MAX_CATEGORY_CHARS = 200


class Search(msgspec.Struct, gc=False):
    """One search, as its source told it."""

    query: str
    # None: the source doesn't track users. UNNAMED_USER: it does, and couldn't name this one.
    user: str | None = None
    time_ms: int | None = None
    # Printable, and at most MAX_SEGMENT_CHARS long.
    segment: str = DEFAULT_SEGMENT
    hits: int | None = None
    id: str | None = None
    # Where it was made, such as a department. Printable, and at most MAX_CATEGORY_CHARS long.
    category: str | None = None
    # Whether the user took a suggestion.
    picked: bool = False


class SeedRow(NamedTuple):
    """A title or document, or a search with its count."""

    text: str
    count: int | None = None  # type: ignore[assignment]
    category: str | None = None
    hits: int | None = None
    # None: the segment that is being seeded.
    segment: str | None = None


class Reason(StrEnum):
    """Why a message wasn't counted. The values are metric labels and keys in `status`."""

    NULL = "null"
    TOO_LARGE = "too_large"
    NOT_UTF8 = "not_utf8"
    MALFORMED = "malformed"
    NO_QUERY = "no_query"
    QUERY_TOO_LONG = "query_too_long"
    BAD_TIME = "bad_time"
    BAD_SEGMENT = "bad_segment"
    NOT_A_SEARCH = "not_a_search"
    CRAWLER = "crawler"
    REPEATED_LINE = "repeated_line"
    NO_WORDS = "no_words"
    TOO_DEEP = "too_deep"
    TOO_OLD = "too_old"
    FUTURE = "future"
    KEYSTROKE = "keystroke"
    PERSONAL_DATA = "personal_data"
    FORGOTTEN = "forgotten"
    FLOOD = "flood"
    TOO_MANY_SEGMENTS = "too_many_segments"


class Drop(msgspec.Struct, frozen=True, gc=False):
    """A message or row that holds no search to count."""

    reason: Reason
    # Kept in Redis and shown to the operator, so it never holds a user's id or address.
    detail: str = ""
