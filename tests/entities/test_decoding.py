from collections import Counter
from itertools import pairwise, product
from math import exp

import numpy as np
import pytest

from stream.entities.abbreviations import abbreviations
from stream.entities.chain import Chain, state_numbers, states_for
from stream.entities.consistency import agreed, likeliest
from stream.entities.corpus import Sentence, spans_of
from stream.entities.searches import entity_key, fragments, word_spans
from tests.support.labelled import sentences

TYPES = ["X", "Y"]
STATES = states_for(TYPES)


def every_labelling(scores, transitions):
    """The score of each set of entities, by trying all paths."""
    for path in product(range(len(STATES)), repeat=len(scores)):
        spans = spans_of([STATES[state] for state in path])
        if state_numbers(Sentence([""] * len(path), spans), TYPES) == list(path):
            own = sum(row[state] for row, state in zip(scores, path, strict=True))
            yield own + sum(transitions[a, b] for a, b in pairwise(path)), spans


@pytest.mark.parametrize("seed", range(12))
def test_decoding_equals_trying_every_path(seed):
    generator = np.random.default_rng(seed)
    transitions, scores = generator.normal(size=(9, 9)), generator.normal(size=(1 + seed % 4, 9))
    labellings = list(every_labelling(scores, transitions))
    chain = Chain(TYPES, transitions)
    assert chain.best_spans(scores.tolist()) == max(labellings)[1]

    total = sum(exp(score) for score, _ in labellings)
    chances = Counter()
    for score, spans in labellings:
        chances.update(dict.fromkeys(spans, exp(score) / total))
    expected = {span: chance for span, chance in chances.items() if chance > 0.02}
    assert chain.span_probabilities(scores) == pytest.approx(expected)


def test_of_two_overlapping_spans_the_likelier_is_kept():
    chances = {(0, 2, "X"): 0.5, (1, 3, "Y"): 0.45, (3, 4, "X"): 0.41, (4, 5, "X"): 0.3}
    assert likeliest(chances, 0.4) == [(0, 2, "X"), (3, 4, "X")]


def test_an_abbreviation_takes_the_type_of_its_long_form():
    text = [["heart", "failure", "(", "hf", ")"], ["hf", "is", "common"]]
    assert abbreviations(text)[1][0, 1] == (0, 2, ("hf",))
    assert likeliest(agreed(text, [{(0, 2, "X"): 0.99}, {}])[1], 0.4) == [(0, 1, "X")]


def test_text_is_cut_into_searches_between_entities():
    made = sentences(50)

    def names(of):
        return [words[a:b] for words, spans in of for a, b, _ in spans]

    searches = list(fragments(made))
    assert names(searches) == names(made)
    assert all(len(s.words) <= 7 and all(map(str.islower, s.words)) for s in searches)


def test_a_word_is_an_entity_only_if_nearly_all_of_it_is():
    assert word_spans([["cocaine", "induced"]], [(0, 1, "X")]) == []
    assert word_spans([["for"], ["covid", "19"]], [(1, 2, "X")]) == [(1, 2, "X")]


def test_an_entity_is_known_whatever_its_case_and_punctuation():
    assert entity_key("Parkinson ' s Disease") == entity_key("parkinson's disease")
