"""A segment's counts in one window, frozen, so that a report can run beside live updates."""

from functools import cached_property

import numpy as np

from stream.core.gram import ENTITY, WRITTEN
from stream.core.shape import format_window
from stream.lookup.corpus import Corpus
from stream.lookup.kinds import letter_of
from stream.lookup.segment import SegmentLookup
from stream.ranking.views import window_view


class Snapshot:
    def __init__(self, lookup: SegmentLookup, window: str | None = None) -> None:
        self.shape = lookup.shape
        self.segment = lookup.segment
        self.floor = lookup.floor
        self.tokenizer = lookup.tokenizer
        self.language = lookup.tokenizer.language
        self._screen = lookup.screen
        self._counts = lookup.index.all_counts()
        self._window = -1 if window is None else self.shape.window_number(window)
        self.window_s = self.shape.windows_s[self._window]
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
        return self._forms.written(self._letter(kind) + text)

    def floor_notes(self) -> list[str]:
        if self.floor == 1:
            return []
        return [
            f"The floor hides whatever has fewer than {self.floor} voters, from the totals too. "
            "To see everything, use --min-users 1."
        ]

    def _is_blocked(self, gram: str) -> bool:
        # An entity's type is not the user's text.
        text = gram[1:].partition("\t")[0] if gram[0] == ENTITY else gram[1:].replace("\t", " ")
        return self._screen.blocked(text)

    def _letter(self, kind: str) -> str:
        return letter_of(kind, self.shape.order, self.tokenizer)

    @cached_property
    def _forms(self) -> Corpus:
        forms = [gram for gram in self._counts if gram[0] == WRITTEN]
        grams = [*forms, *(form[1:].partition("\t")[0] for form in forms)]
        voters = {gram: self._counts[gram][-1] for gram in grams if gram in self._counts}
        corpus = Corpus([window_view(0, 1)], self.shape.order, self.tokenizer)
        corpus.put(list(voters), np.array([list(voters.values())], np.int64))
        return corpus
