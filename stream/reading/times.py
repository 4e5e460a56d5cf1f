"""Times, however they are written, as epoch milliseconds. Nothing ambiguous is guessed."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from itertools import islice
from zoneinfo import ZoneInfo

from stream.core.errors import QuerygramError
from stream.core.settings import Settings
from stream.reading.describing import describe

# A date such as 03/04/2027, which doesn't say whether the day or the month comes first.
NUMERIC_DATE = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?![\d:])[ ,T]*(.*)")

_EPOCH = datetime(1970, 1, 1)
_MILLISECOND = timedelta(milliseconds=1)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?(?: ?([AP])M)?")
_LONGEST_CHARS = 64
_NO_DATE = datetime(1, 1, 1)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
# Where a time_format has no year, a fixed one keeps two loads of a file alike.
_YEAR_OF_UNDATED = 2000
_TIMES_TRIED = 50


def epoch_ms(number: float) -> int:
    """Epoch seconds, milliseconds, microseconds or nanoseconds, told apart by their size."""
    if 0 <= number < 10**11:
        return round(number * 1000)
    if 10**11 <= number < 10**14:
        return int(number)
    if 10**15 <= number < 4 * 10**15:
        return int(number // 1000)
    if 10**18 <= number < 4 * 10**18:
        return int(number // 1_000_000)
    raise ValueError("not a time")


class TimeReader:
    def __init__(self, settings: Settings, *, day_first: bool | None = None) -> None:
        self._format = settings.time_format
        self._day_first = day_first
        self._zone = _zone(settings.timezone)

    def read(self, value: object) -> int:
        """Raises ValueError, whose text may quote the value."""
        try:
            if isinstance(value, str):
                return self._read_text(value.strip())
            if isinstance(value, int | float) and not isinstance(value, bool):
                return self._read_text(str(value)) if self._format else epoch_ms(value)
        except (ArithmeticError, re.error) as error:
            raise ValueError("not a time") from error
        raise ValueError("not a time")

    def read_cell(self, text: str) -> int:
        """As `read`, for a table, where a small number is a spreadsheet's count of days."""
        if text[4:5] == "-" and not self._format:
            try:
                return self.moment_ms(datetime.fromisoformat(text))
            except ValueError:
                pass
        elif len(text) in (10, 13) and text.isdecimal() and not self._format:
            return epoch_ms(int(text))
        elif not self._format and _NUMBER.fullmatch(text):
            number = float(text.replace(",", "."))
            if 20_000 < number < 80_000:
                return self.moment_ms(_SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400)))
            if number < 1e7:
                raise ValueError("too small for a time")
        return self.read(text)

    def moment_ms(self, moment: datetime) -> int:
        if moment.tzinfo is None:
            if self._zone is UTC:
                return (moment - _EPOCH) // _MILLISECOND
            moment = moment.replace(tzinfo=self._zone)
        return round(moment.timestamp() * 1000)

    def _read_text(self, text: str) -> int:
        if len(text) > _LONGEST_CHARS:
            raise ValueError("too long for a time")
        if self._format and self._format != "%s":
            try:
                return self.moment_ms(_formatted(text, self._format))
            except ValueError:
                # Envelopes and spreadsheets' date cells give ISO times whatever the format.
                if text[4:5] != "-" or text[10:11] != "T":
                    raise
        if _NUMBER.fullmatch(text):
            return self._read_digits(text)
        try:
            return self.moment_ms(datetime.fromisoformat(text))
        except ValueError:
            return self.moment_ms(self._spelled(text))

    def _read_digits(self, text: str) -> int:
        if text.isdigit() and not self._format:
            if len(text) == 12:
                raise ValueError("could be YYMMDDhhmmss, YYYYMMDDhhmm or milliseconds")
            if len(text) in (8, 14):
                return self.moment_ms(datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}"))
        return epoch_ms(float(text.replace(",", ".")))

    def _spelled(self, text: str) -> datetime:
        numeric = NUMERIC_DATE.fullmatch(text)
        if not numeric:
            moment = _parsed(text)
            if moment.year == _NO_DATE.year:
                raise ValueError("no date")
            return moment
        first, mark, second, year, clock = numeric.groups()
        day_first = mark == "." if self._day_first is None else self._day_first
        if self._day_first is None and mark != "." and int(first) != int(second):
            raise ValueError("the order of day and month is unknown")
        day, month = (first, second) if day_first else (second, first)
        century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
        return datetime.combine(date(century + int(year), int(month), int(day)), _clock(clock))


def _clock(text: str) -> time:
    """A time of day. The usual spellings are read here, since dateutil is slow."""
    usual = _CLOCK.fullmatch(text)
    if usual is None or (usual[4] and int(usual[1]) > 12):
        return _parsed(text or "0:00").timetz()
    hour = int(usual[1]) % 12 + 12 * (usual[4] == "P") if usual[4] else int(usual[1])
    return time(hour, int(usual[2]), int(usual[3] or 0))


def _zone(name: str) -> tzinfo:
    try:
        return UTC if name.upper() == "UTC" else ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise QuerygramError(f"timezone {name!r} is not a zone such as Europe/Paris") from None


@lru_cache(maxsize=1024)
def _formatted(text: str, time_format: str) -> datetime:
    moment = datetime.strptime(text, time_format)
    return moment.replace(year=_YEAR_OF_UNDATED) if moment.year == 1900 else moment


@lru_cache(maxsize=100_000)
def _parsed(text: str) -> datetime:
    from dateutil import parser

    # dateutil takes GMT+2 for two hours behind, as POSIX does; logs mean two hours ahead.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)| \([A-Za-z ]+\)$", "", text)
    text = re.sub(r"(?<=/\d{4}):", " ", text)
    return parser.parse(text, default=_NO_DATE, tzinfos=_named_zone)


def _named_zone(name: str | None, offset_s: int | None) -> tzinfo | None:
    if offset_s is not None:
        return timezone(timedelta(seconds=offset_s))
    if name:
        raise ValueError("an abbreviation such as CST names several zones")
    return None


def settled_times(
    name: str,
    numbered_times: Callable[[], Iterator[tuple[int, str]]],
    settings: Settings,
    day_first: bool | None,
    *,
    strict: bool = True,
) -> TimeReader:
    """Stops if the times can be read in two ways or, when `strict`, in none."""
    first = list(islice(numbered_times(), _TIMES_TRIED))
    undecided = day_first is None and not settings.time_format
    if undecided and any(NUMERIC_DATE.fullmatch(text) for _, text in first):
        day_first = _day_comes_first(name, numbered_times())
    times = TimeReader(settings, day_first=day_first)
    if strict and first and not any(_is_readable(text, times) for _, text in first):
        number, text = first[0]
        raise QuerygramError(
            f"{name}, row {number}: can't read the time, which is {describe(text)}: give its "
            "--time-format, such as '%y%m%d%H%M%S' or '%H:%M:%S', or give --time-field "
            "another column or none"
        )
    return times


def _is_readable(text: str, times: TimeReader) -> bool:
    try:
        times.read_cell(text)
    except ValueError:
        return False
    return True


def _day_comes_first(name: str, times: Iterator[tuple[int, str]]) -> bool | None:
    """What the first date with a number over 12 shows."""
    doubt = None
    for number, text in times:
        if date := NUMERIC_DATE.fullmatch(text):
            first, second = int(date[1]), int(date[3])
            if (first > 12) != (second > 12):
                return first > 12
            if first != second and date[2] != "." and not doubt:
                doubt = f"row {number}: {text[: date.end(4)]}"
    if doubt:
        raise QuerygramError(
            f"{name}, {doubt} could have the day or the month first: "
            "give --day-first or --month-first (or --time-format)"
        )
    return None
