"""A hidden Markov model. Training is counting, and case is ignored."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import msgspec
import numpy as np

from stream.entities.chain import Chain, Scores, state_numbers, states_for
from stream.entities.corpus import Sentence, Span
from stream.entities.features import CACHED_WORDS, shape

# Unseen words behave like rare ones, not like common ones.
_RARE = 5
_AFFIX_CHARS = 6
# How many sightings an estimate needs to weigh as much as the cruder one behind it.
_FORM_SIGHTINGS = 5.0
_WORD_SIGHTINGS = 0.3


class HmmCounts(msgspec.Struct, tag="hmm"):
    # How often each state followed each other, and how often each word had each state.
    transitions: list[list[int]]
    words: dict[str, list[int]]


def count_hmm(sentences: Iterable[Sentence], types: Sequence[str]) -> HmmCounts:
    size = len(states_for(types))
    transitions = [[0] * size for _ in range(size)]
    words: dict[str, list[int]] = defaultdict(lambda: [0] * size)
    for sentence in sentences:
        states = state_numbers(sentence, types)
        for before, after in pairwise([0, *states, 0]):
            transitions[before][after] += 1
        for word, state in zip(sentence.words, states, strict=True):
            words[word.lower()][state] += 1
    return HmmCounts(transitions, dict(words))


class Hmm:
    def __init__(self, counts: HmmCounts, types: Sequence[str]) -> None:
        pairs = np.array(counts.transitions, dtype=float)
        self._prior = _shares(pairs.sum(axis=0) + 0.5)
        self._chain = Chain(types, np.log(_interpolated(pairs, self._prior)))
        rows = np.array(list(counts.words.values()), dtype=float).reshape(-1, len(pairs))
        self._words = dict(zip(counts.words, rows, strict=True))
        self._forms: dict[str, Scores] = {}
        for word, row in self._words.items():
            if row.sum() <= _RARE:
                for form in ("", *_endings(word), *_beginnings(word)):
                    self._forms[form] = self._forms.get(form, 0) + row / row.sum()
        self._rare_prior = self._refined(self._prior, [""])
        # Spreads a state's share over the four states of its type.
        type_of = (np.arange(len(pairs)) + 3) // 4
        self._within_type = _shares((type_of[:, None] == type_of) * self._prior)
        self._emission = lru_cache(CACHED_WORDS)(self._score)

    def tag_text(self, sentences: Sequence[list[str]]) -> list[list[Span]]:
        return [self.tag_search([word.lower() for word in words]) for words in sentences]

    def tag_search(self, words: list[str]) -> list[Span]:
        return self._chain.best_spans(list(map(self._emission, words)))

    def _score(self, word: str) -> list[float]:
        """log P(word | state) but for a constant, as P(state | word) / P(state) by Bayes's rule."""
        by_ending = self._refined(self._rare_prior, _endings(word))
        by_beginning = self._refined(self._rare_prior, _beginnings(word))
        shares = _shares(by_ending * by_beginning / self._rare_prior)
        if (seen := self._words.get(word)) is not None:
            shares = _shares(0.9 * seen + 0.1 * seen @ self._within_type + _WORD_SIGHTINGS * shares)
        scores: list[float] = np.log(shares / self._prior).tolist()
        return scores

    def _refined(self, shares: Scores, forms: Iterable[str]) -> Scores:
        """Interpolate with the rare words that share ever more of a word's form."""
        for form in forms:
            if (seen := self._forms.get(form)) is None:
                break
            shares = _shares(seen + _FORM_SIGHTINGS * shares)
        return shares


def _endings(word: str) -> Iterator[str]:
    kind = f"{shape(word)} {len(word) <= 4}"
    yield kind
    yield from (f"{kind} {word[-n:]}" for n in range(1, min(len(word), _AFFIX_CHARS) + 1))


def _beginnings(word: str) -> Iterator[str]:
    return (f"<{word[:n]}" for n in range(3, min(len(word), _AFFIX_CHARS) + 1))


def _shares(counts: Scores) -> Scores:
    shares: Scores = counts / counts.sum(axis=-1, keepdims=True)
    return shares


def _interpolated(pairs: Scores, prior: Scores) -> Scores:
    """P(state | state before), mixed with P(state) by deleted interpolation."""
    totals = pairs.sum(axis=1, keepdims=True)
    # With one sighting held out, which of the two estimates predicts it better?
    pair_wins = (pairs - 1) / np.maximum(totals - 1, 1) > prior
    weight = (pairs[pair_wins].sum() + 1) / (pairs.sum() + 2)
    mixed: Scores = weight * pairs / np.maximum(totals, 1) + (1 - weight) * prior
    return mixed
