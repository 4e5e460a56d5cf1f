"""What may be suggested: real lines, assembled ones and guesses; in any order; by category."""

import msgspec
import pytest

from stream.suggest.options import Options
from tests.support.lookups import crowd, lines, lookup_of, put

CLINIC = {"aspirin dose": 3, "autism": 9, "journal": 90, "disease": 80, "surgery": 70, "sleep": 3}
ROOMS = {
    "sofa|Living room": 9,
    "sofa|Garden": 4,
    "sofa|Secret": 2,
    "soap dish|Bath": 30,
    "soil": 50,
}


def test_after_a_space_comes_only_what_is_known_to_follow():
    lookup = lookup_of(CLINIC)
    assert lines(lookup, "aspirin ") == ["aspirin dose"]
    assert lines(lookup, "autism ") == []


def test_a_guess_is_marked_has_no_count_and_needs_its_chance():
    every = lookup_of(CLINIC, guess_chance=0).suggest("autism s")
    assert [(s.text, s.guess, s.count) for s in every] == [
        ("autism surgery", True, 0),
        ("autism sleep", True, 0),
    ]
    between = (every[0].score + every[1].score) / 2
    assert lookup_of(CLINIC, guess_chance=between).suggest("autism s") == every[:1]
    assert lookup_of(CLINIC, guess_chance=1).suggest("autism surger") == []


def test_an_assembled_line_is_no_guess_and_has_no_count():
    (found,) = lookup_of({"oak table": 5}, guess_chance=1).suggest("round oak t", explain=True)
    assert (found.text, found.guess, found.count) == ("round oak table", False, 0)
    assert "5 people had searches with “oak table”" in found.why


@pytest.mark.parametrize(
    "typed", ["marble bu", "marble bunk ", "mar", "marble bunk bde", "bunk bed mar"]
)
def test_a_line_that_finds_nothing_is_never_shown(typed):
    lookup = lookup_of({"marble": 3, "bunk bed": 3, "marble bunk": 3}, guess_chance=0)
    put(lookup, {"zmarble bunk bed": (0, 0, 10), "qmarble bunk bed": (0, 0, 4)})
    assert "marble bunk bed" not in lines(lookup, typed)


def test_a_few_empty_searches_do_not_hide_a_popular_line():
    lookup = lookup_of({"bunk bed": 30})
    put(lookup, {"zbunk bed": (0, 0, 5)})
    assert lines(lookup, "bu") == ["bunk bed"]


@pytest.mark.parametrize(
    ("search", "typed"),
    [
        ("leather sofa", "sofa leather"),
        ("bunk bed with trundle", "with trun"),
        ("coffee table", "table coff"),
        ("kt-ins114-dre", "kt ins114"),
        ("avc-a1h", "a1h"),
        ("at&t phone", "att ph"),
        ("h&m dress", "hm dress"),
    ],
)
def test_words_are_found_in_any_order_and_inside_codes(search, typed):
    found = [(s.text, s.count) for s in lookup_of({search: 3}).suggest(typed)]
    assert found[-1] == (search, 3)
    assert all(text in search for text, _ in found)


def test_a_word_finds_the_search_that_holds_it_after_those_that_start_with_it():
    assert "bunk bed with trundle" in lines(lookup_of({"bunk bed with trundle": 3}), "trundle")
    found = lines(lookup_of({"bunk bed with trundle": 90, "trundle bed": 3}), "trundle ")
    assert found == ["trundle bed", "bunk bed with trundle"]


def test_a_line_that_searches_do_not_end_on_gives_way_to_its_longer_ones():
    searches = {"round dining table": 3, "round dining set": 3}
    assert sorted(lines(lookup_of(searches), "round d")) == sorted(searches)
    assert "round dining" in lines(lookup_of(searches | {"round dining": 3}), "round d")


def test_a_spelling_needs_the_floor_too():
    assert lines(lookup_of({"josé núñez": 2, "jose nunez": 1}), "jos") == ["jose nunez"]
    assert lines(lookup_of({"josé núñez": 3, "jose nunez": 1}), "jos") == ["josé núñez"]


def test_a_sign_ends_the_typed_word():
    assert lines(lookup_of({"50% off": 3, "500 pieces": 9}), "50%") == ["50% off"]


def test_categories_name_where_enough_people_searched_and_keep_a_box_to_one():
    lookup = lookup_of(ROOMS)
    found = {s.text: (s.count, s.categories) for s in lookup.suggest("so", categories=True)}
    assert found == {
        "soil": (50, []),
        "soap dish": (30, ["Bath"]),
        "sofa": (15, ["Living room", "Garden"]),
    }
    assert (
        lines(lookup, "so", category="Garden") == lines(lookup, "", category="Garden") == ["sofa"]
    )
    assert (
        lines(lookup, "dish ", category="Bath")
        == lines(lookup, "saop", category="Bath")
        == ["soap dish"]
    )
    assert lines(lookup, "so", category="Secret") == lines(lookup, "so", category="Gard") == []


def test_a_seeded_row_gives_its_category():
    lookup = lookup_of(
        {}, seed=[("Oak sofa, green", None, "Living room"), ("Oak bench, grey", None, "Garden")]
    )
    assert [s.categories for s in lookup.suggest("oak s", categories=True)] == [["Living room"]]
    assert lines(lookup, "oak gr", category="Garden") == ["oak grey"]


@pytest.mark.parametrize(
    ("search", "typed", "marked"),
    [
        ("heart failure", "heart fa", ["heart fa"]),
        ("café crème", "CAFE cr", ["café cr"]),
        ("heart failure", "haert fail", ["heart fail"]),
        ("coffee table", "table coff", ["coff", "table"]),
        ("한국어 공부", "한구", ["한국"]),
        ("𠮷野家 menu", "𠮷野", ["𠮷野"]),
        ("avc-a1h", "a1h", ["a1h"]),
    ],
)
def test_the_typed_parts_are_told_through_folding_and_typos(search, typed, marked):
    (found,) = (
        s for s in lookup_of({search: 3}).suggest(typed, highlight=True) if s.text == search
    )
    assert [found.text[start:end] for start, end in found.matches] == marked


@pytest.mark.parametrize(
    "front", ["a " * 9_990, "x" * 19_000 + " ", "\ufdfa " * 7_000, 'a"\\\x01 ' * 90]
)
def test_the_end_of_a_long_text_is_completed(front):
    found = lookup_of({"heart failure": 3}).suggest(front + "heart f", 100, highlight=True)
    assert [(s.text, s.count) for s in found] == [(front + "heart failure", 0)]


def test_the_json_is_the_same_whether_or_not_the_tokenizer_reads_the_text():
    lookup = lookup_of(crowd({"heart failure": 9, "heart rate": 5, '5" nail': 3, "porn film": 9}))
    for typed in (
        "",
        "he",
        "HEART ",
        "My heart f",
        "heart  r",
        " he",
        "5",
        "hé",
        '"5\\',
        "po",
        "haert",
    ):
        for previous in ("", "Rate", "é rate"):
            expected = {
                "query": typed,
                "suggestions": msgspec.to_builtins(lookup.suggest(typed, previous=previous)),
            }
            assert (
                msgspec.json.decode(
                    lookup.suggest_json(typed.encode(), previous.encode(), Options())
                )
                == expected
            )


@pytest.mark.parametrize(
    ("search", "typed"), [("bohrer 5,5 mm", "5"), ("at&t phone", "t"), ("205/55 r16", "55")]
)
def test_no_line_starts_inside_a_size_or_a_name(search, typed):
    assert lines(lookup_of({search: 3}), typed) == []


def test_after_a_sign_inside_a_name_only_lines_with_it_fit():
    assert lines(lookup_of({"at&t phone": 3, "at home": 9}), "at&") == ["at&t phone"]


def test_one_singular_may_stand_beside_its_plural_if_it_begins_other_searches():
    searches = {f"{word} {n}": 1 for word in ("school", "scheme") for n in range(6)}
    found = lines(lookup_of(searches | {"schools": 5, "schemes": 4}), "sch")
    assert sorted(found) in (["schemes", "school", "schools"], ["scheme", "schemes", "schools"])


def test_a_stop_word_alone_leads_to_nothing_until_a_letter_is_typed():
    lookup = lookup_of({"history of nursing": 5})
    assert lines(lookup, "attributes of ") == []
    assert lines(lookup, "attributes of n") == ["attributes of nursing"]
