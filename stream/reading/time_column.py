"""Settling one way to read all of a file's times, before any row counts."""

from collections.abc import Callable, Iterator
from itertools import islice

from stream.core.errors import QuerygramError
from stream.core.settings import Settings
from stream.reading.samples import shape_of
from stream.reading.times import NUMERIC_DATE, TimeReader

_TIMES_TRIED = 50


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
            f"{name}, row {number}: can't read the time, which is {shape_of(text)}: give its "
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
