import random

from rapidfuzz.distance import OSA
from stream.ranking.typos import Vocabulary, is_misspelling_of


def test_every_word_one_edit_away_is_found_until_it_is_removed():
    generator = random.Random(1)
    texts = ["".join(generator.choices("abcd", k=generator.randint(3, 8))) for _ in range(1_500)]
    words = sorted(set(texts[:1_200]))
    vocabulary = Vocabulary(words)
    for word in words[::2]:
        vocabulary.remove(word)
    for typo in texts[1_200:]:
        expected = {word: 1 for word in words[1::2] if OSA.distance(typo, word) == 1}
        assert vocabulary.near_words(typo, 1) == expected


def test_only_a_long_word_may_hold_two_edits_and_they_may_be_anywhere():
    vocabulary = Vocabulary(["hypertension", "heart"])
    for typo in ["hypertensoim", "hipertention", "yhpretension", "hibertension"]:
        assert vocabulary.near_words(typo) == {"hypertension": 2}
    assert vocabulary.near_words("hxarx") == {}


def test_a_misspelling_is_much_rarer_than_its_word_and_no_form_of_it():
    assert is_misspelling_of("diabetis", "diabetes", 3, 30, "en")
    assert not is_misspelling_of("diabetis", "diabetes", 20, 30, "en")
    assert not is_misspelling_of("tablets", "tablet", 3, 30, "en")
