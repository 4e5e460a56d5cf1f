"""Counted grams and what follows from them. Live counts are one corpus, the seeds another."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeVar

from stream.core.gram import ENTITY, QUERY, WRITTEN, Counts, Gram
from stream.ranking import models
from stream.ranking.index import GramIndex
from stream.ranking.models import Level
from stream.ranking.neighbours import Neighbours
from stream.ranking.predecessors import Predecessors
from stream.ranking.typos import Vocabulary
from stream.ranking.views import View
from stream.text.tokenizer import Tokenizer

_MOSTLY = 0.9

Answer = TypeVar("Answer")


class Corpus:
    def __init__(
        self,
        counts: dict[Gram, Counts],
        views: Sequence[View],
        order: int,
        floor: int,
        tokenizer: Tokenizer,
        *,
        is_seed: bool = False,
    ) -> None:
        self.is_seed = is_seed
        self.counts = counts
        self.index = GramIndex(counts, views)
        self.order = order
        self.neighbours = Neighbours(counts)
        # A window's view has the window's number.
        self.longest_view = max(view.window for view in views)
        self._floor = floor
        self._tokenizer = tokenizer
        self._forgetters: list[Callable[[], None]] = []
        self._has_changed = False
        self._vocabulary: Vocabulary | None = None
        self._predecessors: Predecessors | None = None
        # For a gram, the WRITTEN grams that name it; for an entity's words, its ENTITY grams.
        self.forms: dict[Gram, list[Gram]] = {}
        self.types: dict[str, list[Gram]] = {}
        for kind in (WRITTEN, ENTITY):
            for gram in self.index.grams.starting(kind):
                self._file(gram, added=True)

    def __lt__(self, other: "Corpus") -> bool:
        """Settles a tie between two candidates: the live one comes first."""
        return self.is_seed < other.is_seed

    def warm(self, ngram_views: Sequence[int], query_views: Sequence[int]) -> None:
        self.vocabulary  # noqa: B018 - built on first use
        self.index.warm(QUERY, query_views)
        for kind in (ENTITY, *map(str, range(1, self.order + 1))):
            self.index.warm(kind, ngram_views)
        if not self.is_seed:
            for kind in map(str, range(1, self.order)):
                self.predecessors.warm(kind, ngram_views)

    @property
    def vocabulary(self) -> Vocabulary:
        if self._vocabulary is None:
            self._vocabulary = Vocabulary(gram[1:] for gram in self.index.grams.starting("1"))
        return self._vocabulary

    @property
    def predecessors(self) -> GramIndex:
        if self._predecessors is None:
            self._predecessors = Predecessors(
                self.counts, self.index.views, self.order, self._floor
            )
        return self._predecessors.index

    def put(self, gram: Gram, new: Counts | None) -> None:
        old = self.index.put(gram, new)
        self._has_changed = True
        before, after = old[-1] if old else 0, new[-1] if new else 0
        if before != after:
            self.neighbours.change(gram, before, after)
        if old is not None and new is not None:
            # The usual case: no window crosses the floor, since counts grow with the window.
            if old[0] >= self._floor <= new[0]:
                return
        elif old is not new:
            self._file(gram, added=new is not None)
        if self._predecessors is not None:
            self._predecessors.change(gram, old, new)

    def remembering(self, work: Callable[..., Answer], most: int) -> Callable[..., Answer]:
        """`work`, with its answers kept until `forget_if_changed` finds a change."""
        remembered = lru_cache(most)(work)
        self._forgetters.append(remembered.cache_clear)
        return remembered

    def forget_if_changed(self) -> None:
        if self._has_changed:
            self._has_changed = False
            for forget in self._forgetters:
                forget()

    def levels(self, model: str, view: int, context: Sequence[str]) -> list[Level]:
        if model == models.KNESER_NEY:
            return models.kneser_ney_levels(self.index, self.predecessors, view, context)
        if model == models.MLE:
            return models.mle_levels(self.index, view, context)
        return models.backoff_levels(self.index, view, context)

    def weight(self, gram: Gram, view: int) -> int:
        counts = self.counts.get(gram)
        return self.index.views[view].weigh(counts) if counts else 0

    def count(self, gram: Gram, view: int) -> int:
        counts = self.counts.get(gram)
        return counts[self.index.views[view].window] if counts else 0

    def mostly_ends_searches(self, word: str) -> bool:
        voters = self.counts.get("1" + word, (0,))[-1]
        return self.neighbours.ended.get(word, 0) >= _MOSTLY * voters

    def written(self, gram: Gram) -> str:
        """A gram's text as most of its voters wrote it."""
        forms = self.forms.get(gram)
        if forms and gram in self.counts:
            voters = [self.counts[form][-1] for form in forms]
            if max(voters) >= self.counts[gram][-1] - sum(voters):
                return self._commonest(forms)
        return self._tokenizer.display(gram[1:])

    def entity_type(self, folded_text: str) -> str | None:
        """The type that these words were most often tagged with."""
        grams = self.types.get(folded_text)
        return self._commonest(grams) if grams else None

    def _commonest(self, grams: list[Gram]) -> str:
        return min(grams, key=lambda gram: (-self.counts[gram][-1], gram)).partition("\t")[2]

    def _file(self, gram: Gram, *, added: bool) -> None:
        if gram[0] == "1" and self._vocabulary is not None:
            (self._vocabulary.add if added else self._vocabulary.remove)(gram[1:])
        elif gram[0] in (WRITTEN, ENTITY):
            labels = self.forms if gram[0] == WRITTEN else self.types
            labelled = gram[1:].partition("\t")[0]
            if added:
                labels.setdefault(labelled, []).append(gram)
            else:
                labels[labelled].remove(gram)
                if not labels[labelled]:
                    del labels[labelled]
