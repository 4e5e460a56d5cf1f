"""A segment's counts in one window, frozen, so that a report can run beside live updates."""

from stream.core.count_config import format_window
from stream.core.gram import ENTITY
from stream.suggest.kinds import letter_of
from stream.suggest.segment import SegmentLookup


class Snapshot:
    def __init__(self, lookup: SegmentLookup, window: str | None = None) -> None:
        self.config = lookup.config
        self.segment = lookup.segment
        self.floor = lookup.floor
        self.tokenizer = lookup.tokenizer
        self.language = lookup.tokenizer.language
        self._rule_filter = lookup.rule_filter
        self._written = lookup.written
        self._counts = lookup.live.all_counts()
        self._window = -1 if window is None else self.config.window_number(window)
        self.window_s = self.config.windows_s[self._window]
        self.window = format_window(self.window_s)

    def grams(self, kind: str, least: int | None = None) -> dict[str, int]:
        """The texts of one kind, with their counts, but for those under the floor or blocked.

        A lower `least` adds those that reach the floor only in a longer window.
        """
        letter, least = self._letter(kind), least or self.floor
        return {
            gram[1:]: counts[self._window]
            for gram, counts in self._counts.items()
            if gram[0] == letter and counts[self._window] >= least and not self._is_blocked(gram)
        }

    def written(self, kind: str, text: str) -> str:
        """A text as most of its voters wrote it."""
        return self._written(self._letter(kind) + text)

    def floor_notes(self) -> list[str]:
        if self.floor == 1:
            return []
        return [
            f"The floor hides whatever fewer than {self.floor} people searched for. "
            "To see everything, use --min-users 1."
        ]

    def _is_blocked(self, gram: str) -> bool:
        # An entity's type is not the user's text.
        text = gram[1:].partition("\t")[0] if gram[0] == ENTITY else gram[1:].replace("\t", " ")
        return self._rule_filter.blocked(text)

    def _letter(self, kind: str) -> str:
        return letter_of(kind, self.config.order, self.tokenizer)
