import pytest

from tests.support.lookups import lines, lookup_of

SEARCHES = {"heart failure": 9, "heart": 5, "hypertension": 4, "gout diet": 3, "2018": 9, "who": 3}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("haert", "heart"),
        ("hae", "heart"),
        ("jeart", "heart"),
        ("hart", "heart"),
        ("heartt", "heart"),
        ("hipertention", "hypertension"),
        ("yhpretension", "hypertension"),
        ("hypret", "hypertension"),
        ("heart fial", "heart failure"),
        ("haert fa", "heart failure"),
        ("haert ", "heart failure"),
        ("haert fialure", "heart failure"),
        ("goutdiet", "gout diet"),
        ("woh", "who"),
    ],
)
def test_a_typo_in_any_word_is_corrected_and_marked(typed, meant):
    first = lookup_of(SEARCHES).suggest(typed)[0]
    assert (first.text, first.source) == (meant, "fuzzy")


@pytest.mark.parametrize("typed", ["ha", "hxaxt", "2019"])
def test_short_texts_far_words_and_numbers_are_not_corrected(typed):
    assert lines(lookup_of(SEARCHES), typed) == []


def test_a_correction_ranks_below_every_exact_match():
    found = lookup_of({"heart": 500, "haertel": 3}).suggest("haert")
    assert [(line.text, line.source) for line in found] == [
        ("haertel", "query"),
        ("heart", "fuzzy"),
    ]
    assert found[0].score > found[1].score


@pytest.mark.parametrize("typed", ["diab", "diabetis", "type 2 diabetis", "diabetis d"])
def test_a_shared_misspelling_ranks_below_the_right_spelling(typed):
    forms = ["{}", "type 2 {}", "{} diet"]
    users = {"diabetes": 40, "diabetis": 5}
    found = lines(lookup_of({f.format(w): n for f in forms for w, n in users.items()}), typed)
    assert "diabetes" in found[0]
    assert any("diabetis" in line for line in found[1:])


def test_a_correction_does_not_leave_a_stop_word_dangling():
    assert lines(lookup_of({"salt and pepper": 3}), "oil anf") == []
