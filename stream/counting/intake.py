"""Gives each search its time and its voter. No user's id goes further than this."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable
from enum import IntEnum

import msgspec

from stream.core.count_config import CountConfig
from stream.core.search import Drop, Reason, Search
from stream.counting.voters import Voters
from stream.store.checkpoint import Tally

log = logging.getLogger(__name__)

HALF_HOUR_MS = 30 * 60 * 1000
_LATE_MS = 60_000
# How far a search's own time may run ahead of its arrival, and an arrival ahead of our clock.
_AHEAD_OF_ARRIVAL_MS = 1_000
AHEAD_OF_NOW_MS = 5 * 60 * 1000
_FROM_THE_FUTURE = Drop(Reason.FUTURE, "its time and its Kafka timestamp are both in the future")


class Shared(IntEnum):
    """The kinds of voter that stand for many people."""

    UNNAMED = 1
    HALF_HOUR = 2


class Accepted(msgspec.Struct, gc=False, array_like=True):
    query: str
    segment: str
    found: bool
    time_ms: int
    voter: bytes
    # The hash of a named user. It is the voter too, unless searches are counted.
    user: bytes | None
    # Whether the user typed on, which makes this a keystroke and not a search.
    continued: bool = False
    category: str | None = None
    picked: bool = False
    has_hits: bool = False
    shared: Shared | None = None


class Intake:
    _explained_half_hour = False

    def __init__(
        self, voters: Voters, config: CountConfig, source: str | None, shift_ms: int = 0
    ) -> None:
        """`source` is a partition's lasting name. A file has none; `shift_ms` moves its times."""
        self._next_row = voters.of_rows()
        self.late = self.future = 0
        self._voters = voters
        self._each_search_votes = config.count == "searches"
        self._source = source
        self._shift_ms = shift_ms

    def accept_all(
        self,
        rows: Iterable[Search | Drop],
        places: Iterable[int],
        arrivals_ms: Iterable[int | None],
        now_ms: int,
        on_drop: Callable[[int, Drop], None] = lambda place, drop: None,
    ) -> tuple[list[Accepted], Tally]:
        """The searches, and a tally of the other rows.

        A place is an offset or a row number. A file's rows have no time of arrival.
        """
        searches: list[Accepted] = []
        dropped: Tally = Counter()
        accept = self._accept
        for row, place, arrival_ms in zip(rows, places, arrivals_ms, strict=False):
            result = row if isinstance(row, Drop) else accept(row, place, arrival_ms, now_ms)
            if isinstance(result, Drop):
                dropped[result.reason] += 1
                on_drop(place, result)
            else:
                searches.append(result)
        return searches, dropped

    def _accept(
        self, search: Search, place: int, arrival_ms: int | None, now_ms: int
    ) -> Accepted | Drop:
        # Voters go by the unshifted time, so that loading a file again gives the same ones.
        told_ms = arrival_ms if search.time_ms is None else search.time_ms
        time_ms = now_ms if told_ms is None else told_ms + self._shift_ms
        if arrival_ms is None:
            if time_ms > now_ms + _AHEAD_OF_ARRIVAL_MS:
                self.future += 1
                time_ms = now_ms
        elif time_ms > arrival_ms + _AHEAD_OF_ARRIVAL_MS:
            self.future += 1
            time_ms = told_ms = arrival_ms
        elif time_ms < arrival_ms - _LATE_MS:
            self.late += 1
        if time_ms > now_ms + AHEAD_OF_NOW_MS:
            return _FROM_THE_FUTURE

        name, hits, shared = search.user, search.hits, None
        user = self._voters.of_user(name) if name else None
        if self._each_search_votes and search.id is not None:
            voter = self._voters.of("id", search.id)
        elif self._each_search_votes or (name is None and told_ms is None):
            if self._source is None:
                voter = self._next_row(f"{search.query}\t{name}\t{told_ms}")
            else:
                voter = self._voters.of(self._source, place)
        elif user:
            voter = user
        elif name is None and told_ms is not None:
            voter, shared = self._half_hour_voter(told_ms), Shared.HALF_HOUR
        else:
            voter, shared = self._voters.of("unnamed", ""), Shared.UNNAMED
        return Accepted(
            search.query,
            search.segment,
            hits != 0,
            time_ms,
            voter,
            user,
            False,
            search.category,
            search.picked,
            hits is not None,
            shared,
        )

    def _half_hour_voter(self, time_ms: int) -> bytes:
        if not Intake._explained_half_hour:
            Intake._explained_half_hour = True
            log.warning(
                "searches without a user count once for each half hour, so that one person isn't "
                'a crowd: send a user with each, or set count = "searches" to count them all'
            )
        return self._voters.of("half hour", time_ms // HALF_HOUR_MS)
