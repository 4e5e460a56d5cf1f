"""Merges a part's votes into the records and pages that Redis holds (see cells.py).

First `Merge` says which pages it needs, from the records. Given those, it returns the writes.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import msgspec
import numpy as np

from stream.core.compiling import (
    PLACE,
    Array,
    Struct,
    column,
    compiled,
    copy_bytes,
    entry,
    int64,
    new_record,
    place_of,
)
from stream.core.gram import PICK
from stream.store.batches import Part
from stream.store.measuring import (
    CELLS,
    SIZE,
    cells,
    count_in,
    end_to_end,
    horizons,
    is_large,
    tick_at,
    total_at,
    voter_at,
    votes_at,
)

MOST_SMALL_VOTES, VOTES_PER_PAGE = 96, 40
# Lua takes a field a third faster if all of its call fits in the processor's cache.
_BYTES_PER_WRITE = 64_000

_PLACES, _PLACE_SHIFT, _PICK = 1 << 24, 24, ord(PICK)
# MessagePack's tags, each followed by a length of four bytes. Lua reads bytes only as strings.
_STRING, _BYTES, _ARRAY, _HEAD = 0xDB, 0xC6, 0xDD, 5
# The output has a region for each of these. After them come the numbers of a write.
_RECORDS, _PAGES, _FEED_NAMES, _FEED_NUMBERS, _RECORD_COUNT, _PAGE_COUNT, _REMOVED = range(7)
# The numbers of a visit, which makes one page from the places `_LOW` to `_HIGH` of a held field.
_GRAM, _FIELD, _LOW, _HIGH, _IS_NEW = range(5)
_WRITE, _VISIT = _REMOVED + 1, _IS_NEW + 1

_ARRAYS = (
    *("names", "name_starts", "ends", "voters", "ticks", "moved_from", "steps", "starts"),
    *("page_counts", "visits", "arrivals", "tally_ticks", "tally_votes", "so_far", "writes"),
)
_NUMBERS = ("least", "floor", "visit_count", "tally_size", "write_count")
_WORK = np.dtype(
    [*((n, PLACE) for n in (*(CELLS.names or ()), *_ARRAYS)), *((n, np.int64) for n in _NUMBERS)]
)
_A_WORK = new_record(_WORK)

# The part's.
_names, _name_starts = column("names", np.uint8), column("name_starts", np.int64)
_ends, _voters, _ticks = (column(name, np.int64) for name in ("ends", "voters", "ticks"))
_moved_from, _steps = column("moved_from", np.int64), column("steps", np.int64)
# Where each held field starts in `cells`: each gram's record, and then the pages that were read.
_starts = column("starts", np.int64)
# For each gram, the pages that it will have: 0 if it stays small, and -1 if it gets no votes.
_page_counts, _visits = column("page_counts", np.int64), column("visits", np.int64)
# For each vote, the tick at which it is still to be added, or 0.
_arrivals = column("arrivals", np.int64)
# The votes of the large gram in hand, by rising tick.
_tally_ticks, _tally_votes = column("tally_ticks", np.int64), column("tally_votes", np.int64)
# Where each region of the output has got to, and the counts. And those before each write.
_so_far, _writes = column("so_far", np.int64), column("writes", np.int64)


class Write(NamedTuple):
    """What write.lua takes, whole grams at a time."""

    records: bytes
    pages: bytes
    feed_names: bytes
    feed_numbers: bytes
    # The votes that it takes back.
    removed: int = 0


class Merge:
    def __init__(
        self, part: Part, records: list[bytes], horizons: Sequence[int], steps: Sequence[int]
    ) -> None:
        self._records, self._votes = records, len(part.voters)
        self._work, self._arrays = new_record(_WORK), {}  # type: ignore[var-annotated]
        self._work["least"] = part.least
        is_cast = part.moved_from is None
        (held, starts), (names, name_starts) = end_to_end(records), end_to_end(part.names)
        self._give(cells=held, starts=starts, names=names, name_starts=name_starts)
        self._give(horizons=np.array(horizons), steps=np.array(steps))
        self._give(ends=part.ends, voters=part.voters, ticks=part.ticks)
        self._give(moved_from=part.ticks[:0] if part.moved_from is None else part.moved_from)
        self._give(arrivals=part.ticks * is_cast, page_counts=np.empty(len(records), np.int64))
        # A vote leads to one visit, and to at most one new page, which takes two more.
        self._give(visits=np.empty(3 * self._votes * _VISIT, np.int64))
        self._give(so_far=np.zeros(_WRITE, np.int64))
        self._page_name_bytes = 3 * int((np.diff(name_starts) + 4 + _HEAD) @ _sizes(part.ends))
        packed = np.empty(_HEAD + self._page_name_bytes, np.uint8)
        _plan(self._work, self._output(packed))
        self.page_names: list[bytes] = msgspec.msgpack.decode(
            packed[: self._arrays["so_far"][0]].data
        )

    def writes(self, pages: list[bytes], floor: int) -> Iterator[Write]:
        """Changed grams go into the feed if they are at that floor, or were."""
        held, starts = end_to_end(self._records + pages)
        grams, names, votes = len(self._records), len(self._arrays["names"]), self._votes
        room = [
            names + grams * (2 * _HEAD + SIZE) + starts[grams] + 2 * SIZE * votes,
            self._page_name_bytes + len(held) + (3 * _HEAD + SIZE) * votes,
            names + grams,
            grams * 8 * len(self._arrays["steps"]),
        ]
        output, so_far = np.empty(sum(room), np.uint8), np.zeros(_WRITE, np.int64)
        so_far[1 : len(room)] = np.cumsum(room[:-1])
        writes = np.empty((len(output) // _BYTES_PER_WRITE + 2, _WRITE), np.int64)
        tally = np.empty((2, starts[grams] // SIZE + 2 * votes), np.int64)
        self._give(cells=held, starts=starts, so_far=so_far, writes=writes)
        self._give(tally_ticks=tally[0], tally_votes=tally[1])
        self._work["floor"] = floor
        _merge(self._work, self._output(output))
        for before, after in pairwise(writes[: self._work["write_count"]].tolist()):
            records, pages_, *feed = (output[before[n] : after[n]].data for n in range(len(room)))
            record_count, page_count, removed = (
                after[n] - before[n] for n in (_RECORD_COUNT, _PAGE_COUNT, _REMOVED)
            )
            packed = _array(record_count, records), _array(page_count, pages_)
            yield Write(*packed, bytes(feed[0]), bytes(feed[1]), removed)

    def _give(self, **arrays: Array) -> None:
        self._arrays |= arrays
        for name, array in arrays.items():
            self._work[name] = place_of(array)

    def _output(self, array: Array) -> Struct:
        output = new_record(CELLS)
        output["cells"], output["horizons"] = place_of(array), self._work["horizons"]
        return output


def _sizes(ends: Array) -> Array:
    sizes = ends.copy()
    sizes[1:] -= ends[:-1]
    return sizes


def _array(fields: int, packed: memoryview) -> bytes:
    return (_ARRAY << 32 | 2 * fields).to_bytes(_HEAD) + packed if fields else b""


# ---- Which pages


@compiled
def _page_of(place: int, page_count: int) -> tuple[int, int]:
    """The first place of a place's page, and of the next page."""
    whole_pages = 1
    while 2 * whole_pages <= page_count:
        whole_pages *= 2
    width = _PLACES // whole_pages
    if place < (page_count - whole_pages) * width:
        width //= 2
    return place & -width, (place & -width) + width


@compiled
def _page_halved(page_count: int) -> int:
    """The first place of the page that is halved when a gram with this many gets another."""
    whole_pages = 1
    while 2 * whole_pages <= page_count:
        whole_pages *= 2
    return (page_count - whole_pages) * (_PLACES // whole_pages)


@compiled
def _first_vote(work: Struct, low: int, high: int, voter: int) -> int:
    """The first of these votes whose voter is at least this."""
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if _voters(work)[middle] < voter else (low, middle)
    return low


@compiled
def _votes_of(work: Struct, gram: int, low: int, high: int) -> tuple[int, int]:
    """A gram's votes in a range of places."""
    first, last = _ends(work)[gram - 1] if gram else 0, _ends(work)[gram]
    first = _first_vote(work, first, last, low << _PLACE_SHIFT)
    return first, _first_vote(work, first, last, high << _PLACE_SHIFT)


@compiled
def _plan_visits(work: Struct, gram: int, field: int, low: int, high: int) -> None:
    """One for each page that a held field's places fall into from now on."""
    place = low
    while place < high:
        end = _page_of(place, _page_counts(work)[gram])[1]
        visit, at = _visits(work), work.visit_count * _VISIT
        visit[at + _GRAM], visit[at + _FIELD] = gram, field
        visit[at + _LOW], visit[at + _HIGH] = place, end
        visit[at + _IS_NEW] = field == gram or end - place < high - low
        work.visit_count, place = work.visit_count + 1, end


@compiled
def _plan_page(work: Struct, output: Struct, gram: int, low: int, high: int) -> None:
    so_far = _so_far(work)
    _plan_visits(work, gram, len(_ends(work)) + so_far[_PAGE_COUNT], low, high)
    so_far[0] = _put_name(work, output, so_far[0], _BYTES, gram, low)
    so_far[_PAGE_COUNT] += 1


@compiled
def _plan_gram(work: Struct, output: Struct, gram: int) -> None:
    start, end = _starts(work)[gram], _starts(work)[gram + 1]
    first, last = _votes_of(work, gram, int64(0), int64(_PLACES))
    held = count_in(work, start, end, len(_steps(work)) - 1)[0]
    cast = 0 if len(_moved_from(work)) else last - first
    had = total_at(work, start) if is_large(work, start, end) else 0
    if held < work.least or not (had or held + cast > MOST_SMALL_VOTES):
        _page_counts(work)[gram] = -1 if held < work.least else 0
        return
    # Some of the voters may be there already, so this is the least that the gram will have.
    needed = min(-(-max(held, cast) // VOTES_PER_PAGE), had + cast, _PLACES)
    _page_counts(work)[gram] = max(1, had, needed)
    if not had:
        _plan_visits(work, gram, gram, int64(0), int64(_PLACES))
        return
    while first < last:
        low, high = _page_of(_voters(work)[first] >> _PLACE_SHIFT, had)
        _plan_page(work, output, gram, low, high)
        first = _first_vote(work, first, last, high << _PLACE_SHIFT)
    for page_count in range(had, min(needed, 2 * had)):
        low, high = _page_of(_page_halved(page_count), had)
        first, last = _votes_of(work, gram, low, high)
        if first == last:
            _plan_page(work, output, gram, low, high)


@entry(_A_WORK, new_record(CELLS), gil=False)
def _plan(work: Struct, output: Struct) -> None:
    """Lists the visits, and puts out the names of the pages that they read."""
    _so_far(work)[0] = _HEAD
    for gram in range(len(_ends(work))):
        _plan_gram(work, output, gram)
    _put_head(output, int64(0), int64(_ARRAY), _so_far(work)[_PAGE_COUNT])


# ---- Bytes


@compiled
def _put(output: Struct, at: int, number: int, size: int) -> int:
    for n in range(size):
        cells(output)[at + n] = number >> 8 * (size - 1 - n)
    return at + size


@compiled
def _put_head(output: Struct, at: int, tag: int, length: int) -> int:
    return _put(output, at, tag << 32 | length, int64(_HEAD))


@compiled
def _put_cell(output: Struct, at: int, tick: int, voter: int) -> int:
    return _put(output, _put(output, at, tick, int64(4)), voter, int64(SIZE - 4))


@compiled
def _put_name(work: Struct, output: Struct, at: int, tag: int, gram: int, place: int) -> int:
    """A gram's name, or with a place its page's."""
    start, end = _name_starts(work)[gram], _name_starts(work)[gram + 1]
    at = _put_head(output, at, tag, end - start + 4 * (place >= 0))
    at = copy_bytes(cells(output), at, _names(work), start, end - start)
    return _put(output, at, place, int64(4)) if place >= 0 else at


@compiled
def _differs(work: Struct, field: int, output: Struct, start: int, end: int) -> bool:
    held = _starts(work)[field]
    if _starts(work)[field + 1] - held != end - start:
        return True
    for at in range(0, end - start, SIZE):
        if tick_at(work, held + at) != tick_at(output, start + at):
            return True
        if voter_at(work, held + at) != voter_at(output, start + at):
            return True
    return False


# ---- The merge


@compiled
def _tally(work: Struct, tick: int, votes: int) -> None:
    """Votes that leave every window together share a tick: the one at the start of their step."""
    window = 0
    while window < len(_steps(work)) and tick < horizons(work)[window]:
        window += 1
    if window == len(_steps(work)):
        return
    tick -= tick % _steps(work)[window]
    ticks, counts, size = _tally_ticks(work), _tally_votes(work), work.tally_size
    at = size
    while at and ticks[at - 1] >= tick:
        at -= 1
    if at == size or ticks[at] != tick:
        for later in range(size, at, -1):
            ticks[later], counts[later] = ticks[later - 1], counts[later - 1]
        ticks[at], counts[at], work.tally_size = tick, 0, size + 1
    counts[at] += votes


@compiled
def _stays(work: Struct, vote: int, tick: int) -> bool:
    """Whether a voter's held cell outlasts their new vote, which is then not added."""
    if not len(_moved_from(work)):
        stays = tick >= _ticks(work)[vote]
    else:
        stays = _moved_from(work)[vote] != 0 and _moved_from(work)[vote] != tick
        _so_far(work)[_REMOVED] += not stays and _ticks(work)[vote] == 0
    _arrivals(work)[vote] = 0 if stays else _ticks(work)[vote]
    return bool(stays)


@compiled
def _put_votes(
    work: Struct, output: Struct, at: int, gram: int, field: int, low: int, high: int
) -> int:
    """A field's live cells in a range of places, and then the votes that are new there."""
    first, last = _votes_of(work, gram, low, high)
    oldest, is_tallied = horizons(work)[-1], _page_counts(work)[gram] > 0
    # Most cells' voters cast nothing, which a bit for each voter's end tells soonest.
    endings = 0
    for vote in range(first, last):
        endings |= 1 << (_voters(work)[vote] & 63)
    for cell in range(_starts(work)[field], _starts(work)[field + 1], SIZE):
        tick, voter = tick_at(work, cell), voter_at(work, cell)
        if not low <= voter >> _PLACE_SHIFT < high:
            continue
        if endings >> (voter & 63) & 1:
            vote = _first_vote(work, first, last, voter)
            if vote < last and _voters(work)[vote] == voter and not _stays(work, vote, tick):
                if is_tallied:
                    _tally(work, tick, int64(-1))
                continue
        if tick >= oldest:
            at = copy_bytes(cells(output), at, cells(work), cell, int64(SIZE))
    for vote in range(first, last):
        if _arrivals(work)[vote] >= oldest:
            at = _put_cell(output, at, _arrivals(work)[vote], _voters(work)[vote])
            if is_tallied:
                _tally(work, _arrivals(work)[vote], int64(1))
    return at


@compiled
def _put_page(work: Struct, output: Struct, visit: int) -> None:
    """A new page is written even if it is empty, over what an earlier life of its gram left."""
    about, so_far = _visits(work)[visit * _VISIT :], _so_far(work)
    gram, field, low = about[_GRAM], about[_FIELD], about[_LOW]
    head = _put_name(work, output, so_far[_PAGES], int64(_STRING), gram, low)
    end = _put_votes(work, output, head + _HEAD, gram, field, low, about[_HIGH])
    if about[_IS_NEW] or _differs(work, field, output, head + _HEAD, end):
        _put_head(output, head, int64(_STRING), end - head - _HEAD)
        so_far[_PAGES], so_far[_PAGE_COUNT] = end, so_far[_PAGE_COUNT] + 1


@compiled
def _put_large(work: Struct, output: Struct, at: int, gram: int, visit: int) -> tuple[int, int]:
    """A large gram's pages, and at `at` its record. Returns that one's end, and the next visit."""
    start, work.tally_size = _starts(work)[gram], 0
    for cell in range(start, _starts(work)[gram + 1], SIZE):
        _tally(work, tick_at(work, cell), votes_at(work, start, cell))
    while visit < work.visit_count and _visits(work)[visit * _VISIT + _GRAM] == gram:
        _put_page(work, output, visit)
        visit += 1
    at, total = _put_cell(output, at, int64(0), _page_counts(work)[gram]), 0
    for n in range(work.tally_size):
        if _tally_votes(work)[n]:
            total += _tally_votes(work)[n]
            at = _put_cell(output, at, _tally_ticks(work)[n], total & 0xFFFF_FFFF)
    return at, visit


@compiled
def _publish(work: Struct, output: Struct, gram: int, start: int, end: int) -> None:
    """Puts a changed record's counts into the feed, if readers show the gram or did."""
    so_far, windows = _so_far(work), len(_steps(work))
    name, name_end = _name_starts(work)[gram], _name_starts(work)[gram + 1]
    most = 0
    for window in range(windows):
        count, oldest = count_in(output, start, end, window)
        for n in range(4):
            at = so_far[_FEED_NUMBERS] + 4 * window + n
            cells(output)[at], cells(output)[at + 4 * windows] = count >> 8 * n, oldest >> 8 * n
        most = count
    if len(_moved_from(work)):
        most = count_in(work, _starts(work)[gram], _starts(work)[gram + 1], windows - 1)[0]
    if most >= work.floor and _names(work)[name] != _PICK:
        at = copy_bytes(cells(output), so_far[_FEED_NAMES], _names(work), name, name_end - name)
        so_far[_FEED_NAMES] = _put(output, at, int64(0), int64(1))
        so_far[_FEED_NUMBERS] += 8 * windows


@compiled
def _start_write(work: Struct) -> None:
    for n in range(_WRITE):
        _writes(work)[work.write_count * _WRITE + n] = _so_far(work)[n]
    work.write_count += 1


@entry(_A_WORK, new_record(CELLS), gil=False)
def _merge(work: Struct, output: Struct) -> None:
    so_far, visit = _so_far(work), int64(0)
    _start_write(work)
    for gram in range(len(_ends(work))):
        if _page_counts(work)[gram] < 0:
            continue
        head = _put_name(work, output, so_far[_RECORDS], int64(_STRING), gram, int64(-1))
        start = head + _HEAD
        if _page_counts(work)[gram]:
            end, visit = _put_large(work, output, start, gram, visit)
        else:
            end = _put_votes(work, output, start, gram, gram, int64(0), int64(_PLACES))
        if _differs(work, gram, output, start, end):
            _put_head(output, head, int64(_STRING), end - start)
            so_far[_RECORDS], so_far[_RECORD_COUNT] = end, so_far[_RECORD_COUNT] + 1
            _publish(work, output, gram, start, end)
        last = _writes(work)[(work.write_count - 1) * _WRITE :]
        if so_far[_RECORDS] + so_far[_PAGES] - last[_RECORDS] - last[_PAGES] > _BYTES_PER_WRITE:
            _start_write(work)
    _start_write(work)


def is_loaded() -> bool:
    return _plan.is_loaded and _merge.is_loaded


def load() -> None:
    _plan.load()
    _merge.load()
