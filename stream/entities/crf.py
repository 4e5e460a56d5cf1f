"""Tagging with a linear-chain CRF's weights. Only training needs the CRF library."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import msgspec
import numpy as np

from stream.entities.chain import Chain, Scores, states_for
from stream.entities.consistency import Chances, agreed, likeliest
from stream.entities.corpus import Span
from stream.entities.features import CACHED_WORDS, EDGE, Features, Rows
from stream.entities.lexicon import Lexicon

WEIGHT_TYPE = "<f4"
_BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}


class CrfWeights(msgspec.Struct, tag="crf"):
    lexicon: Lexicon
    features: list[str]
    # Matrices of WEIGHT_TYPE: feature by state, and state by next state.
    states: bytes
    transitions: bytes
    wide: bool
    # For running text: the probability that a span needs, and whether nearby mentions have a say.
    threshold: float = 0.4
    consistent: bool = True


class Crf:
    def __init__(self, weights: CrfWeights, types: Sequence[str]) -> None:
        size = len(states_for(types))
        self._features = Features(weights.lexicon, wide=weights.wide)
        self._threshold, self._consistent = weights.threshold, weights.consistent
        self._chain = Chain(types, _matrix(weights.transitions, size, size))
        # Row 0 stands for every feature that training didn't keep.
        self._rows = {feature: row for row, feature in enumerate(weights.features, 1)}
        self._weights = np.vstack([np.zeros(size), _matrix(weights.states, len(self._rows), size)])
        self._word_scores = lru_cache(CACHED_WORDS)(self._score_word)
        self._mark_scores = lru_cache(None)(self._score_mark)

    def chances(self, sentences: Sequence[list[str]]) -> list[Chances]:
        scores = map(self._scores, self._features.of_text(sentences))
        return [
            {span: p for span, p in chances.items() if _closes_brackets(words[span[0] : span[1]])}
            for words, chances in zip(
                sentences, map(self._chain.span_probabilities, scores), strict=True
            )
        ]

    def tag_text(self, sentences: Sequence[list[str]]) -> list[list[Span]]:
        chances = self.chances(sentences)
        if self._consistent:
            chances = agreed(sentences, chances)
        return [likeliest(of_sentence, self._threshold) for of_sentence in chances]

    def tag_search(self, words: list[str]) -> list[Span]:
        """Scores `Features.of_search`, by adding up parts that are cached by word."""
        for_next, own, for_previous = zip(
            *map(self._word_scores, (EDGE, *words, EDGE)), strict=True
        )
        marks = map(self._mark_scores, self._features.phrases.marks(words))
        # The parts are bytes, because joining bytes is much quicker than stacking arrays.
        packed = b"".join([*for_next[:-2], *own[1:-1], *for_previous[2:], *marks])
        scores = np.add.reduce(np.frombuffer(packed).reshape(4, len(words), -1))
        return self._chain.best_spans(scores.tolist())

    def _score_word(self, word: str) -> list[bytes]:
        """What a word adds to the next word's scores, to its own, and to the previous word's."""
        view = self._features
        scores = self._scores([view.beside(word, "-"), view.own(word), view.beside(word, "+")])
        packed, size = scores.tobytes(), scores.nbytes // 3
        return [packed[:size], packed[size:-size], packed[-size:]]

    def _score_mark(self, mark: str) -> bytes:
        return self._scores([[f"mark={mark}"]]).tobytes()

    def _scores(self, features: Rows) -> Scores:
        row_of = self._rows.get
        rows = [row_of(feature, 0) for of_word in features for feature in of_word]
        starts = [0, *accumulate(map(len, features[:-1]))]
        scores: Scores = np.add.reduceat(self._weights.take(rows, axis=0), starts)
        return scores


def _closes_brackets(words: list[str]) -> bool:
    """A chain can't see this, since a state knows only the one before it."""
    depths = [0, *accumulate(_BRACKETS.get(word, 0) for word in words)]
    return min(depths) == depths[-1] == 0


def _matrix(data: bytes, rows: int, columns: int) -> Scores:
    return np.frombuffer(data, WEIGHT_TYPE).reshape(rows, columns).astype(float)
