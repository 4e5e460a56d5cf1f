"""The part of a log that --since and --until choose."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from stream.core.errors import QuerygramError
from stream.core.search import Drop, Search
from stream.core.settings import Settings
from stream.reading.times import TimeReader

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Period:
    def __init__(self, since: str | None, until: str | None, settings: Settings) -> None:
        times = TimeReader(settings)
        self._start_ms = times.moment_ms(_moment("--since", since)) if since else -(1 << 62)
        self._end_ms = 1 << 62
        if until:
            # A day is included whole.
            end = _moment("--until", until)
            self._end_ms = times.moment_ms(end + timedelta(days=bool(_DAY.fullmatch(until))))
        if self._start_ms >= self._end_ms:
            raise QuerygramError(f"--since {since} is not before --until {until}")

    def rows(self, name: str, rows: Iterable[Search | Drop]) -> Iterator[Search | Drop]:
        """Searches at other times, or at none, are left out."""
        timed = untimed = False
        for row in rows:
            if isinstance(row, Drop):
                yield row
            elif row.time_ms is None:
                untimed = True
            else:
                timed = True
                if self._start_ms <= row.time_ms < self._end_ms:
                    yield row
        if untimed and not timed:
            raise QuerygramError(
                f"{name} has no times for --since or --until: name them with --time-field"
            )


def _moment(flag: str, text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = datetime.min
    if not 1900 < moment.year < 9000:
        raise QuerygramError(f"{flag} takes a day or time such as 2027-01-31 or '2027-01-31 18:00'")
    return moment
