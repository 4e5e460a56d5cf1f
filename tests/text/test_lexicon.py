import pytest

from stream.text.lexicon import stem, stop_words, twin_key


def test_stop_words_are_function_words_only():
    assert {"the", "of", "and", "for"} <= stop_words("en-GB")
    assert not {"help", "research", "home", "d", "t"} & stop_words("en")
    assert "fur" in stop_words("de")


def test_a_language_without_lists_is_left_alone():
    assert stop_words("xx") == frozenset()
    assert stem("running", "xx") == "running"
    assert stem("running", "en") == "run"


@pytest.mark.parametrize(
    "twins",
    [
        "wi-fi router, wifi router, wi fi routers",
        "city, cities",
        "movie, movies",
        "box, boxes",
        "virus, viruses",
        "nurse, nurses",
        "women's shoes, womens shoe",
        "covid-19, covid 19, covid19",
    ],
)
def test_spellings_and_plurals_are_twins(twins):
    assert len({twin_key(text, "en") for text in twins.split(", ")}) == 1


@pytest.mark.parametrize(
    "pair", ["new, news", "organ, organization", "5.5mm, 55mm", "c, c++", "run, running"]
)
def test_different_words_are_not_twins(pair):
    assert len({twin_key(text, "en") for text in pair.split(", ")}) == 2


def test_other_languages_have_twins_too():
    assert twin_key("schuhe", "de") == twin_key("schuh", "de")
