"""Telling a search from a click, or another event that repeats the text of its search."""

import re
from functools import lru_cache

from stream.core.search import Drop, Reason

# The first of these that a message fills names its event.
EVENT_FIELDS = ("event", "event_type", "eventType", "event_name", "eventName", "action", "type")
OTHER_EVENT = Drop(Reason.NOT_A_SEARCH, "a click or another event that follows a search")

_FOLLOWS = re.compile(
    r"\b(?:click(?:ed|s|through)?|tap(?:ped)?|impressions?|conversions?|convert(?:ed)?|cart|basket"
    r"|addtocart|wishlist|purchased?|checkout|hover(?:ed)?|scroll(?:ed)?|dwell)\b"
)
_LOOKS = re.compile(r"\b(?:view(?:ed)?|select(?:ed)?|open(?:ed)?)\b")
# A results page is viewed, and a search button or a suggestion is clicked, by searching.
_RESULTS_PAGE = re.compile(r"\b(?:results|page|search view(?:ed)?|view(?:ed)? search)\b")
_SUBMITS = re.compile(r"\b(?:submit(?:ted)?|search (?:button|icon)|suggestion|autocomplete)\b")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


def is_other_event(name: object) -> bool:
    """An unknown name is a search: `type` may as well say what was searched."""
    return isinstance(name, str) and _is_other_event(name[:100])


@lru_cache(maxsize=1024)
def _is_other_event(name: str) -> bool:
    words = " ".join(_WORD.findall(name)).lower()
    if _SUBMITS.search(words):
        return False
    return bool(
        _FOLLOWS.search(words) or (_LOOKS.search(words) and not _RESULTS_PAGE.search(words))
    )
