import pickle
import random

import pytest

from stream.core.errors import QuerygramError
from stream.entities.corpus import Sentence, lower_cased
from stream.entities.crf import Crf
from stream.entities.model import Tagger, load_tagger, save_model
from stream.entities.searches import fragments
from stream.entities.training import train
from tests.support.labelled import sentences

TRAINING, UNSEEN = sentences(200), sentences(60, seed=1)


@pytest.fixture(scope="module", params=["crf", "hmm"])
def model(request):
    return train([TRAINING], request.param)


def test_unseen_names_are_found_by_their_form_and_context(model):
    tagger = Tagger(model)
    assert tagger.evaluate([UNSEEN]).f1 > 0.95
    assert tagger.evaluate([lower_cased(UNSEEN)]).f1 > 0.95
    assert tagger.evaluate_searches([UNSEEN]).f1 > 0.9


def test_a_search_is_tagged_alone(model):
    entities = Tagger(model).entities
    assert entities(["wuximab", "for", "wuxison", "syndrome"]) == [
        (0, 1, "Chemical"),
        (2, 4, "Disease"),
    ]
    assert entities(["side", "effects"]) == entities([]) == entities(["+"]) == []
    assert entities(["the", "side-effects", "of", "wuximab"]) == [(3, 4, "Chemical")]


def test_a_saved_model_tags_the_same_and_knows_its_entities(model, tmp_path):
    save_model(model, tmp_path / "m")
    tagger = load_tagger(tmp_path / "m")
    assert tagger.evaluate([UNSEEN]) == Tagger(model).evaluate([UNSEEN])
    words, [(start, end, _), *_] = next(s for s in TRAINING if s.spans)
    assert tagger.knows(" ".join(words[start:end]).upper())
    assert not tagger.knows("wuximab")


def test_a_damaged_or_foreign_file_is_refused(model, tmp_path):
    path = tmp_path / "m"
    save_model(model, path)
    whole = path.read_bytes()
    for content, message in [
        (whole[:-50], "is damaged"),
        (whole.replace(b"entities 1", b"entities 0"), "another version"),
        (pickle.dumps({"types": []}), "is not a model"),
    ]:
        path.write_bytes(content)
        with pytest.raises(QuerygramError, match=message):
            load_tagger(path)


def test_the_cached_scores_of_a_search_are_those_of_its_features():
    model = train([TRAINING[:40]])
    crf = Crf(model.for_searches, model.types)
    for words, _ in fragments(TRAINING[:40] + UNSEEN):
        scores = crf._scores(crf._features.of_search(words))
        assert crf.tag_search(words) == crf._chain.best_spans(scores.tolist())


def test_a_word_list_finds_names_that_nothing_else_gives_away():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghijklmnop", k=6)) for _ in range(260)]
    names = words[::2]
    made = [Sentence(["about", w], [(1, 2, "Brand")] * (w in names)) for w in words]
    listed = Tagger(train([made[:200]], word_lists={"1": names}))
    assert listed.evaluate([made[200:]]).f1 > 0.95
    assert listed.evaluate_searches([made[200:]]).f1 > 0.95
    assert Tagger(train([made[:200]])).evaluate([made[200:]]).f1 < 0.8


@pytest.mark.parametrize("name", ["crf", "hmm"])
def test_one_sentence_is_enough_to_train_on(name):
    sentence = Sentence(["take", "aspirin", "now"], [(1, 2, "Drug")])
    assert Tagger(train([[sentence]], name)).tag([sentence.words]) == [sentence.spans]


def test_training_needs_an_entity():
    with pytest.raises(QuerygramError, match="hold no entity"):
        train([[Sentence(["a"], [])]])


def test_an_entity_of_the_crf_closes_the_brackets_that_it_opens():
    whole = ["mental", "state", "(", "MS", ")"]
    tagger = Tagger(train([[Sentence(["scored", *whole], [(1, 6, "Test")])] * 20]))
    assert tagger.tag([["scored", *whole]]) == [[(1, 6, "Test")]]
    unopened = ["scored", "mental", "state", "MS", ")"]
    assert all(end < 5 for _, end, _ in tagger.tag([unopened])[0])
