"""What a mistyped word probably means, in one corpus."""

from collections.abc import Sequence

from rapidfuzz.distance import OSA

from stream.core.gram import QUERY, Gram
from stream.lookup.candidates import Ask, Candidate, stem_of
from stream.lookup.corpus import Corpus
from stream.ranking import models
from stream.ranking.models import Level
from stream.ranking.neighbours import EMPTY
from stream.ranking.typos import LONGEST_TYPO, SHORTEST_MISSPELLING, is_misspelling_of, may_be_typo
from stream.text.tokenizer import Typed

# The chance of each slip, and of a slip in a word that is still unfinished.
EDIT = 0.01
UNFINISHED = 0.1
# A letter too many is a rarer slip than one left out or two swapped.
EXTRA_LETTER = 0.5
_WORDS_WITH_SEARCHES = 2
_REMEMBERED = 1 << 15


class Corrector:
    def __init__(self, corpus: Corpus, language: str) -> None:
        self._corpus = corpus
        self._index = corpus.index
        self._language = language
        self._remembered_guesses = corpus.index.remembering(self._guesses, _REMEMBERED)
        self._remembered_words = corpus.index.remembering(self._near_words, _REMEMBERED)

    def complete(
        self, typed: Typed, levels: list[Level], ask: Ask, share: float
    ) -> list[Candidate]:
        """Lines in which the unfinished word is corrected."""
        if not may_be_typo(typed.partial):
            return []
        corpus, view = self._corpus, ask.view
        stem = QUERY + stem_of(typed)
        found: list[Candidate] = []
        guesses = self._remembered_guesses(typed.partial, view, ask.depth)
        for odds, word in guesses:
            chance, gram = models.probability(self._index, levels, word)
            if gram:
                gram = stem + word if self._index.weight(stem + word, view) else gram
                found.append((-chance * odds * share, word, gram, corpus))
        for gram in self._run_together(typed.partial):
            if weight := self._index.weight(gram, view):
                chance = weight / max(weight, self._index.weight_after(EMPTY, view))
                found.append((-chance * EDIT * share, gram[1:], gram, corpus))
        found.sort()
        for score, word, _, _ in found[:_WORDS_WITH_SEARCHES]:
            for search, weight in self._index.top(f"{stem}{word} ", view, ask.depth // 3):
                part = 0.9 * weight / max(weight, self._index.weight("1" + word, view))
                found.append((score * part, search[len(stem) :], search, corpus))
        return found

    def meant(self, word: str, view: int) -> Sequence[str]:
        """What a finished word may stand for, likeliest first: if it's unknown or a misspelling."""
        if len(word) > LONGEST_TYPO:
            return ()
        return self._remembered_words(word, view)

    def misspelt(self, word: str, view: int) -> Sequence[str]:
        """As `meant`, but only for a word that was counted."""
        if len(word) < SHORTEST_MISSPELLING or "1" + word not in self._index:
            return ()
        return self.meant(word, view)

    def _run_together(self, partial: str) -> list[Gram]:
        """Counted pairs of words that it is, but for the space."""
        pairs = [f"2{partial[:cut]} {partial[cut:]}" for cut in range(1, len(partial))]
        return [gram for gram in pairs if gram in self._index]

    def _guesses(self, partial: str, view: int, depth: int) -> Sequence[tuple[float, str]]:
        """Words that the unfinished one may be meant to start, likeliest first, with the odds."""
        vocabulary, weight = self._corpus.vocabulary(), self._index.weight
        edits = vocabulary.near_completions(partial)
        for beginning in vocabulary.near_beginnings(partial):
            for gram, _weight in self._index.top("1" + beginning, view, depth // 4):
                if not gram.startswith(partial, 1):
                    edits[gram[1:]] = 1
        ranked = []
        for word, slips in edits.items():
            odds = EDIT**slips
            if len(word) < len(partial):
                odds *= EXTRA_LETTER
            elif OSA.distance(partial, word) > slips:
                odds *= UNFINISHED
            if score := odds * weight("1" + word, view):
                ranked.append((-score, word, odds))
        ranked.sort()
        return tuple((odds, word) for _score, word, odds in ranked[:depth])

    def _near_words(self, word: str, view: int) -> tuple[str, ...]:
        weight = self._index.weight
        known = weight("1" + word, view)
        if not may_be_typo(word) or (known and len(word) < SHORTEST_MISSPELLING):
            return ()
        near = self._corpus.vocabulary().near_words(word, 1 if known else None)
        ranked = sorted(
            (-(EDIT**edits) * weight("1" + other, view), other)
            for other, edits in near.items()
            if not known
            or is_misspelling_of(word, other, known, weight("1" + other, view), self._language)
        )
        return tuple(other for score, other in ranked[:8] if score)
