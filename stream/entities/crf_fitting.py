"""From features and states to weights, by CRFsuite."""

import tempfile
from array import array
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stream.core.errors import QuerygramError
from stream.entities.chain import Scores
from stream.entities.features import Rows

# A sentence's features, and its words' true states.
type Example = tuple[Rows, list[int]]

_ITERATIONS = 60


class Fit(NamedTuple):
    features: list[str]
    states: Scores
    transitions: Scores


def fit(blocks: Iterable[Iterable[Example]], size: int, *, penalty: float, dense: bool) -> Fit:
    """`dense` lets a feature weigh against states that it was never seen with."""
    try:
        import pycrfsuite
    except ImportError:
        raise QuerygramError(
            "training a CRF needs an extra: pip install 'querygram[entities]'"
        ) from None

    numbers: dict[str, int] = {}
    examples = []
    spread: Counter[int] = Counter()
    for block in blocks:
        in_block: set[int] = set()
        for rows, states in block:
            numbered = [array("I", [numbers.setdefault(f, len(numbers)) for f in r]) for r in rows]
            in_block.update(*numbered)
            examples.append((numbered, states))
        spread.update(in_block)
    # A feature of one block alone would let the model learn that block's words by heart.
    needed = min(2, max(spread.values()))
    features = [feature for feature, number in numbers.items() if spread[number] >= needed]
    names = {numbers[feature]: str(row) for row, feature in enumerate(features)}

    trainer = pycrfsuite.Trainer(verbose=False)
    for numbered, states in examples:
        kept = [[names[number] for number in row if number in names] for row in numbered]
        trainer.append(kept, list(map(str, states)))
    trainer.set_params(
        {
            "c2": penalty,
            "max_iterations": _ITERATIONS,
            "feature.possible_transitions": True,
            "feature.possible_states": dense,
        }
    )
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "crf"))
        trainer.train(path)
        with pycrfsuite.Tagger().open(path) as tagger:
            learned = tagger.info()

    # CRFsuite knows nothing of a state that never occurred, so nothing may lead to it.
    weights, transitions = np.zeros((len(features), size)), np.zeros((size, size))
    unseen = sorted(set(range(size)) - set(map(int, learned.labels)))
    weights[features.index("bias"), unseen] = -20
    for (row, state), weight in learned.state_features.items():
        weights[int(row), int(state)] = weight
    for (before, after), weight in learned.transitions.items():
        transitions[int(before), int(after)] = weight
    return Fit(features, weights, transitions)
