"""Every lookup in one segment, over the grams that are at or over the floor."""

from collections.abc import Sequence

import numpy as np

from stream.core.floor import at_floor
from stream.core.gram import ENTITY, Gram, Numbers
from stream.core.shape import Shape, format_window
from stream.lookup.corpus import Corpus
from stream.lookup.kinds import folded_prefix, letter_of
from stream.lookup.listing import Lister
from stream.lookup.related import MOST_WORDS
from stream.lookup.results import GramCount, NextWord, Suggestion
from stream.lookup.seed import Seed, merged_counts
from stream.lookup.tiers import Tiers
from stream.lookup.trends import trends
from stream.ranking import models
from stream.ranking.index import DEEPEST
from stream.ranking.views import blended_view, burst_view, window_view
from stream.rules.screen import Screen
from stream.text.expert_kinds import EXPERT_KINDS
from stream.text.lexicon import twin_key
from stream.text.tokenizer import Tokenizer
from stream.text.words import close_up

_PREVIOUS_CHARS = 300


class SegmentLookup:
    """`window` is a place in a gram's counts. Every answer reflects every earlier `put`."""

    def __init__(self, shape: Shape, segment: str, floor: int, screen: Screen) -> None:
        self.shape = shape
        self.segment = segment
        self.floor = floor
        self.screen = screen
        self.tokenizer = Tokenizer(shape.language_of(segment), shape.syntax_of(segment))
        # A window's view has the window's number. The blend comes next, then the bursts.
        windows = range(len(shape.windows_s))
        self._longest, self._blend = windows[-1], len(windows)
        views = [
            *(window_view(window, floor) for window in windows),
            blended_view(shape.windows_s, floor),
            *(burst_view(window, floor) for window in windows[:-1]),
        ]
        self.live = Corpus(views, shape.order, self.tokenizer)
        self.index = self.live.index
        self.seeded: Corpus | None = None
        self._tiers = Tiers(self.live, self.tokenizer)
        self._lister = Lister(self.live, self.tokenizer, screen)

    def put(self, grams: Sequence[Gram], counts: Numbers) -> None:
        """Take the new counts of different grams. Those under the floor are removed."""
        self.live.put(grams, counts * at_floor(grams, counts, self.floor))

    def set_seeds(self, seeds: Sequence[Seed]) -> None:
        if counts := merged_counts(seeds, self.floor):
            self.seeded = Corpus(
                [window_view(0, 1)], self.shape.order, self.tokenizer, is_seed=True
            )
            self.seeded.put(list(counts), np.array([list(counts.values())]))
            self._tiers.set_seeded(self.seeded)

    def warm(self) -> None:
        """Do now what would otherwise hold up a first lookup. Call it before sharing the object."""
        for corpus in filter(None, (self.live, self.seeded)):
            corpus.vocabulary()

    def set_screen(self, screen: Screen) -> None:
        self.screen = screen
        self._lister.set_screen(screen)

    def suggest(
        self,
        text: str,
        limit: int = 10,
        *,
        window: int | None = None,
        model: str | None = None,
        previous: str | None = None,
        entity_type: str | None = None,
        explain: bool = False,
    ) -> list[Suggestion]:
        model = models.checked_model(model)
        if self.tokenizer.syntax == "expert":
            from stream.lookup.expert import expert_suggestions

            if (found := expert_suggestions(self, text, limit, window)) is not None:
                return found
        typed = self.tokenizer.typed(text)
        view = self._blend if window is None else window
        before = self.tokenizer.words(previous[:_PREVIOUS_CHARS])[:MOST_WORDS] if previous else []
        tiers = self._tiers.of(typed, model, view, before, entity_type)
        return self._lister.fill(
            typed, tiers, limit, view, previous=before, entity_type=entity_type, explain=explain
        )

    def next_words(
        self, text: str, limit: int = 10, *, window: int | None = None, model: str | None = None
    ) -> list[NextWord]:
        """The likeliest words after `text`, all of whose words are taken as finished."""
        view = self._longest if window is None else window
        words = self.tokenizer.words(text)
        context = words[max(0, len(words) - self.shape.order + 1) :]
        levels = models.levels_of(models.checked_model(model), self.index, view, context)
        if self.screen.blocked(" ".join(words)):
            return []
        found: list[NextWord] = []
        for depth in (limit, max(limit, DEEPEST - 2)):
            ranked = models.ranked_words(self.index, levels, depth)
            found = []
            for chance, word, gram in ranked[:depth]:
                if not self.screen.hidden(close_up(" ".join([*words[-MOST_WORDS:], word]))):
                    count = self.index.count(gram, view)
                    found.append(NextWord(self.live.written("1" + word), count, chance))
                    if len(found) == limit:
                        return found
            if len(ranked) < depth:
                break
        return found

    def trending(
        self, text: str = "", limit: int = 10, *, window: int | None = None, explain: bool = False
    ) -> list[Suggestion]:
        """Rising searches that start with `text`, in the shortest window that shows any."""
        prefix = self.tokenizer.typed(text).query_prefix
        for short in range(self._longest) if window is None else [window]:
            if short == self._longest:
                break
            shown: dict[str, Suggestion] = {}
            for trend in trends(self.index, prefix, short, self._blend + 1 + short):
                key = twin_key(trend.gram[1:], self.tokenizer.language)
                if key in shown or self.screen.hidden(trend.gram[1:]):
                    continue
                shown[key] = Suggestion(
                    self.live.written(trend.gram), trend.count, trend.g2, "query"
                )
                if explain:
                    recently = f"in the last {format_window(self.shape.windows_s[short])}"
                    shown[key].why = (
                        f"All its votes are {recently}."
                        if trend.count == self.live.voters(trend.gram)
                        else f"{2**trend.log_ratio:,.1f} times as common {recently} as before."
                    )
                if len(shown) == limit:
                    break
            if shown:
                return list(shown.values())
        return []

    def top(
        self, kind: str, prefix: str = "", limit: int = 10, *, window: int | None = None
    ) -> list[GramCount]:
        """The commonest grams of a kind, for the operator: blocks apply, but profanity shows."""
        letter = letter_of(kind, self.shape.order, self.tokenizer)
        view = self._longest if window is None else window
        start = letter + folded_prefix(kind, prefix, self.tokenizer)
        found: list[GramCount] = []
        for depth in (max(limit, DEEPEST), len(self.index)):
            ranked = self.index.top(start, view, depth)
            found = []
            for gram, count in ranked:
                if not self.screen.blocked(gram[1:]):
                    found.append(self._gram_count(gram, count))
                    if len(found) == limit:
                        return found
            if len(ranked) < depth:
                break
        return found

    def _gram_count(self, gram: Gram, count: int) -> GramCount:
        if gram[0] == ENTITY:
            text, _, entity_type = gram[1:].partition("\t")
            return GramCount(self.tokenizer.display(text), count, entity_type)
        if gram[0] in EXPERT_KINDS.values():
            return GramCount(gram[1:], count)
        return GramCount(self.live.written(gram), count)
