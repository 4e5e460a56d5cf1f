"""Tells the operator about dropped messages: samples in Redis, and a line when most are dropped."""

import logging
import time
from collections import Counter, deque
from collections.abc import Mapping

from stream.core.search import Drop, Reason
from stream.core.settings import Settings
from stream.reading.messages import format_hint
from stream.store import activity
from stream.store.checkpoint import COUNTED, Tally
from stream.store.connection import Connection

log = logging.getLogger(__name__)

# These are how logs normally look, not signs of a wrong setting.
_ROUTINE = frozenset({Reason.KEYSTROKE, Reason.REPEATED_LINE, Reason.CRAWLER})
_FEWEST_TO_JUDGE = 10
_WARN_EVERY_S = 300
_READING_ADVICE = "try the setting format or query_field"
_ADVICE: Mapping[str, str] = {
    Reason.TOO_OLD: "they are older than the longest window: try windows, or `load --shift`",
    Reason.FUTURE: "check the producer's clock, or try the setting timezone",
    Reason.BAD_TIME: "try the setting time_format or time_field",
    Reason.BAD_SEGMENT: "try the setting segment_field or index_segments",
    Reason.TOO_MANY_SEGMENTS: "try the setting segment_field or index_segments",
    Reason.FLOOD: "one user sends them all: try the setting user_field",
    Reason.NOT_A_SEARCH: "if they are searches, try format, or for an access log search_path",
    Reason.PERSONAL_DATA: "check that query_field names the search's text",
}


def is_routine(reason: Reason) -> bool:
    return reason in _ROUTINE


def why_most_are_dropped(tally: Mapping[str, int], samples: list[activity.Sample]) -> str | None:
    drops = Counter({r: n for r, n in tally.items() if r != COUNTED and r not in _ROUTINE})
    total = drops.total() + tally.get(COUNTED, 0)
    if total < _FEWEST_TO_JUDGE or 2 * drops.total() <= total:
        return None
    ((reason, _),) = drops.most_common(1)
    hints = (sample.hint for sample in samples if sample.reason == reason and sample.hint)
    advice = next(hints, _ADVICE.get(reason, _READING_ADVICE))
    return f"{drops.total():,} of {total:,} messages were dropped, most as {reason}: {advice}"


class DropLog:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._unsaved: deque[tuple[Drop, str, bytes | None]] = deque(maxlen=activity.SAMPLES_KEPT)
        self._samples: list[activity.Sample] = []
        self._tally: Tally = Counter()
        self._warned_at = -float("inf")

    def add(self, drop: Drop, where: str, message: bytes | None = None) -> None:
        if not is_routine(drop.reason):
            self._unsaved.append((drop, where, message))

    def count(self, tally: Tally) -> None:
        self._tally += tally

    async def save(self, connection: Connection) -> None:
        if self._unsaved:
            self._samples = [
                activity.Sample(
                    d.reason, d.detail, where, format_hint(message or b"", self._settings)
                )
                for d, where, message in self._unsaved
            ]
            self._unsaved.clear()
            await activity.add_samples(connection, self._samples)
        if self._tally.total() >= _FEWEST_TO_JUDGE:
            warning = why_most_are_dropped(self._tally, self._samples)
            self._tally = Counter()
            if warning and time.monotonic() - self._warned_at > _WARN_EVERY_S:
                self._warned_at = time.monotonic()
                log.warning("%s", warning)
