"""Decoding, which both taggers share: from each word's score for each state to entities.

The states are BIOES: outside, and for each type the Beginning, Inside and End of an entity and
a Single word. Scores are logarithms.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from stream.entities.corpus import OUTSIDE, Sentence, Span, spans_of

type Scores = NDArray[np.float64]

# Far below any real score, and still safe to exponentiate.
IMPOSSIBLE = -200.0
_NEGLIGIBLE = 0.02


def states_for(types: Sequence[str]) -> list[str]:
    return [OUTSIDE] + [f"{prefix}-{entity_type}" for entity_type in types for prefix in "BIES"]


def state_numbers(sentence: Sentence, types: Sequence[str]) -> list[int]:
    numbers = [0] * len(sentence.words)
    for start, end, entity_type in sentence.spans:
        begin = 1 + 4 * types.index(entity_type)
        inside = [begin + 1] * (end - start - 2)
        numbers[start:end] = [begin, *inside, begin + 2] if end - start > 1 else [begin + 3]
    return numbers


def _may_follow(before: str, after: str) -> bool:
    if before[0] in "BI":
        return after[0] in "IE" and before[2:] == after[2:]
    return after[0] in "OBS"


class Chain:
    def __init__(self, types: Sequence[str], transitions: Scores) -> None:
        self._types = types
        self._states = states = states_for(types)
        allowed = np.array([[_may_follow(a, b) for b in states] for a in states])
        self._odds = np.exp(np.where(allowed, transitions, IMPOSSIBLE))
        # A text begins and ends as if it had an outside word on either side.
        self._first = np.where(allowed[0], 0.0, -np.inf)
        self._last = np.where(allowed[:, 0], 0.0, -np.inf)
        self._first_scores: list[float] = self._first.tolist()
        self._last_states: list[int] = np.flatnonzero(allowed[:, 0]).tolist()
        self._sources = [
            [(a, float(transitions[a, b])) for a in range(len(states)) if allowed[a, b]]
            for b in range(len(states))
        ]

    def best_spans(self, scores: list[list[float]]) -> list[Span]:
        """Viterbi, in plain lists: on a search's few words they are quicker than arrays."""
        best = [a + b for a, b in zip(self._first_scores, scores[0], strict=True)]
        trail = []
        for row in scores[1:]:
            came_from, reached = [], []
            for sources, score in zip(self._sources, row, strict=True):
                top, top_source = -1e300, 0
                for source, transition in sources:
                    if (total := best[source] + transition) > top:
                        top, top_source = total, source
                came_from.append(top_source)
                reached.append(top + score)
            trail.append(came_from)
            best = reached
        path = [max(self._last_states, key=best.__getitem__)]
        for came_from in reversed(trail):
            path.append(came_from[path[-1]])
        return spans_of([self._states[state] for state in reversed(path)]) if any(path) else []

    def span_probabilities(self, scores: Scores) -> dict[Span, float]:
        """The probability of every span that has a chance, summed over all paths."""
        odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), IMPOSSIBLE))
        odds[0] *= np.exp(self._first)
        odds[-1] *= np.exp(self._last)
        # ahead[i, s] is in proportion to the weight of all paths from state s at word i on.
        ahead = odds.copy()
        for place in range(len(odds) - 2, -1, -1):
            ahead[place + 1] /= ahead[place + 1].sum()
            ahead[place] *= self._odds @ ahead[place + 1]
        # steps[i, a, b] is the probability of state b at word i + 1, given state a at word i.
        steps = self._odds * ahead[1:, None, :]
        steps /= steps.sum(axis=2, keepdims=True)
        marginals = np.empty_like(odds)
        marginals[0] = ahead[0] / ahead[0].sum()
        for place, step in enumerate(steps):
            marginals[place + 1] = marginals[place] @ step

        spans: dict[Span, float] = {}
        for start, number in np.argwhere(marginals[:, 4::4] > _NEGLIGIBLE).tolist():
            spans[start, start + 1, self._types[number]] = float(marginals[start, 4 + 4 * number])
        for start, number in np.argwhere(marginals[:, 1::4] > _NEGLIGIBLE).tolist():
            state, inside, end = range(1 + 4 * number, 4 + 4 * number)
            alive = marginals[start, state]
            for place in range(start, len(steps)):
                if (ending := alive * steps[place, state, end]) > _NEGLIGIBLE:
                    spans[start, place + 2, self._types[number]] = float(ending)
                alive, state = alive * steps[place, state, inside], inside
                if alive < _NEGLIGIBLE:
                    break
        return spans
