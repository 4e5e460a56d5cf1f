import random

import pytest
from seqeval.metrics import accuracy_score, classification_report

from stream.entities.corpus import Sentence, iob_tags, spans_of
from stream.entities.scoring import evaluate


def test_scores_agree_with_seqeval():
    rng = random.Random(0)
    tags = ["O", "O", "B-X", "I-X", "B-Y", "I-Y"]
    true = [rng.choices(tags, k=rng.randint(1, 9)) for _ in range(300)]
    given = [[rng.choice(tags) if rng.random() < 0.2 else t for t in row] for row in true]
    scores = evaluate([Sentence(row, spans_of(row)) for row in true], map(spans_of, given))

    theirs = classification_report(true, given, output_dict=True)
    for name, ours in {**scores.types, "micro avg": scores}.items():
        expected = [theirs[name][key] for key in ("precision", "recall", "f1-score", "support")]
        assert [ours.precision, ours.recall, ours.f1, ours.support] == pytest.approx(expected)
    as_iob2 = ([iob_tags(len(row), spans_of(row)) for row in rows] for rows in (true, given))
    assert scores.token_accuracy == pytest.approx(accuracy_score(*as_iob2))


def test_a_partly_found_entity_is_wrong_but_its_words_count():
    scores = evaluate([Sentence(["a", "b", "c"], [(0, 2, "O")])], [[(0, 1, "O")]])
    assert scores.f1 == 0
    assert scores.confusion == {"O": {"O": 1, "(none)": 1}, "(none)": {"O": 0, "(none)": 1}}
