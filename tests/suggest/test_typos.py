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
def test_a_shared_misspelling_is_never_offered(typed):
    forms = ["{}", "type 2 {}", "{} diet"]
    users = {"diabetes": 40, "diabetis": 5}
    found = lines(lookup_of({f.format(w): n for f in forms for w, n in users.items()}), typed)
    assert "diabetes" in found[0]
    assert not any("diabetis" in line for line in found)


def test_a_correction_does_not_leave_a_stop_word_dangling():
    assert lines(lookup_of({"salt and pepper": 3}), "oil anf") == []


@pytest.mark.parametrize(
    ("counted", "typed"), [("5x6 rug", "5x7"), ("rtx4070", "rtx4090"), ("rtx4070 ti", "rtx4090 t")]
)
def test_a_word_with_a_digit_is_not_corrected(counted, typed):
    assert not any(found.source == "fuzzy" for found in lookup_of({counted: 30}).suggest(typed))


@pytest.mark.parametrize(
    ("word", "other"), [("gout", "gut"), ("couch", "touch"), ("red", "bed"), ("battle", "bottle")]
)
def test_a_known_word_is_not_corrected(word, other):
    lookup = lookup_of({word: 3, other: 90, f"{other} feeling": 90})
    assert lines(lookup, word) == [word]
    assert not any(other in line for line in lines(lookup, f"{word} fe"))


def test_a_corrected_word_is_not_also_offered_as_typed():
    lookup = lookup_of(
        {"heart failure": 9, "kidney failure": 20, "failure to thrive": 9, "fail": 5}
    )
    assert [(s.text, s.source) for s in lookup.suggest("haert fail")] == [
        ("heart failure", "fuzzy")
    ]


def test_the_start_of_a_known_slip_leads_to_the_right_word():
    assert lines(lookup_of({"disease": 40, "desease": 4}), "desea") == ["disease"]


@pytest.mark.parametrize(
    ("search", "typed"),
    [("岳云鹏相声", "云岳鹏相声"), ("岳云鹏相声", "岳云朋相声"), ("красный диван", "дивна")],
)
def test_other_scripts_are_corrected_by_their_letters(search, typed):
    found = lookup_of({search: 3}).suggest(typed)
    assert found and all(s.text in search and s.source == "fuzzy" and s.count == 3 for s in found)


@pytest.mark.parametrize("typed", ["acco", "pocu", "pam", "inp"])
def test_a_short_unknown_text_is_not_taken_for_the_start_of_another_word(typed):
    assert lines(lookup_of({"alcohol": 9, "population": 9, "damage": 9, "infant": 9}), typed) == []
