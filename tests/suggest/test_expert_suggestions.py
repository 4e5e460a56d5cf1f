import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream.core.count_config import CountConfig
from stream.core.errors import QuerygramError
from stream.reports.snapshot import Snapshot
from stream.reports.top import top_grams
from stream.rules.rule import Rule
from stream.text.tokenizer import TooDeepError
from tests.support import lookups

# Each search with its number of voters.
SEARCHES = {
    "xolair.prn and zeig.au": 3,
    "xolair.prn or omalizumab.tw.": 6,
    "xolair.prn and secretive.au": 2,
    "endometri$.tw. and exp Dementia/": 9,
    "endometri*[tiab]": 3,
    '"heart failure"[Mesh] AND diuretic*[tiab]': 4,
    "title:gout AND body:diet": 3,
    "oral cancer.ti.": 3,
    "北京天气.tw.": 3,
}


def lookup_of(searches=SEARCHES, rules=(), **settings):
    return lookups.lookup_of(searches, rules=rules, config=CountConfig(syntax="expert"), **settings)


def lines(text, limit=10, **options):
    return [found.text for found in lookup_of(**options).suggest(text, limit)]


def test_terms_combined_with_the_last_one_come_before_commoner_terms():
    assert lines("xolair.prn and ")[:2] == [
        *("xolair.prn and zeig.au", "xolair.prn and omalizumab.tw.")
    ]
    assert lines("xolair.prn or ")[0] == "xolair.prn or omalizumab.tw."


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("endometri$.tw. and ", "endometri$.tw. and exp Dementia/"),
        ("(#3 )  OR ( exp DEMENTIA/ And ", "(#3 )  OR ( exp DEMENTIA/ And endometri$.tw."),
        ("diuretic*[tiab] AND ", 'diuretic*[tiab] AND "heart failure"[Mesh]'),
        ("XOLAIR.prn and Ze", "XOLAIR.prn and Zeig.au"),
        ("deme", "exp Dementia/"),
        ("exp deme", "exp dementia/"),
        ("exp omal", "exp omalizumab/"),
        ('"oral c', '"oral cancer"'),
        ("1 and or", "1 and oral cancer.ti."),
        ("endometri*", "endometri*[tiab]"),
        ("title:", "title:gout"),
        ("北京", "北京天气.tw."),
        ("xolair.prn ", "xolair.prn or omalizumab.tw."),
        ("xolair.prn an", "xolair.prn and zeig.au"),
        ("xolair.prn AND", "xolair.prn AND zeig.au"),
        ("diuretic*[tiab]", 'diuretic*[tiab] AND "heart failure"[Mesh]'),
        ("(one or two) an", "(one or two) and"),
        ("11 and", "11 and"),
        ("Chronic Canc", "Chronic Cancer"),
        ("gout[ti] AND endo", "gout[ti] AND endometri*[tiab]"),
        ("gout.ti. and diur", "gout.ti. and diuretic*"),
        ("xolair.", "xolair.prn"),
        ("unheard.", "unheard.tw."),
        ("(one or two).a", "(one or two).au"),
        ("unheard[ti", "unheard[tiab]"),
        ("#1 and omalizmab", "#1 and omalizumab"),
    ],
)
def test_a_line_goes_on_as_searchers_wrote_it(typed, first):
    assert lines(typed)[0] == first


@pytest.mark.parametrize("typed", ["1 or 2", "52", "146 and 155 ", "#1", "limit 3 to ", "oral "])
def test_set_numbers_and_finished_words_stay_as_typed(typed):
    assert all(line.startswith(typed) for line in lines(typed))


def test_a_phrase_with_and_in_it_is_finished_from_every_keystroke():
    phrase = '"signs and symptoms"[Mesh]'
    lookup = lookup_of(SEARCHES | {phrase: 3})
    for end in range(len('"si'), phrase.index("[")):
        assert [found.text for found in lookup.suggest(phrase[:end], 10)][:1] == [phrase]


def test_after_exp_headings_come_first_and_a_stem_is_never_one():
    assert lines("exp ")[0] == "exp Dementia/"
    assert lines("exp dem", searches=SEARCHES | {"dement$.tw.": 20}) == ["exp dementia/"]


def test_a_list_of_sets_is_not_followed_by_an_operator():
    assert lines("or/") == []


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*'"“()[]./*#:, \n\u00ad北', "and", "exp ", "xol", "ti", "1"])))
def test_any_half_typed_line_gets_different_suggestions_or_none(pieces):
    found = lines("".join(pieces))
    assert len(set(found)) == len(found)
    assert not any("zzzz" in line or "secretive" in line for line in found)


def test_each_field_is_offered_once():
    assert lines("xolair.") == ["xolair.prn", "xolair.tw.", "xolair.au", "xolair.ti."]


def test_a_term_in_the_line_is_not_offered_again():
    assert all(line.count("xolair") == 1 for line in lines("xolair.prn and ", 100))


def test_a_term_whose_voters_agree_on_no_form_is_offered_as_words():
    searches = {"gout.ti.": 1, "gout.ab.": 1, "gout[tw]": 1}
    assert lines("go", searches=searches) == ["gout"]


def test_no_prefix_reveals_a_term_under_the_floor_or_a_blocked_one():
    lookup = lookup_of(rules=[Rule("block", "zeig")])
    for search in ("xolair.prn and secreti", "xolair.prn and zei", "secreti", "zei"):
        for end in range(len(search) + 1):
            shown = " ".join(found.text for found in lookup.suggest(search[:end], 100))
            assert "secretive" not in shown
            assert "zeig" not in shown


def test_a_blocked_word_still_completes_to_longer_ones():
    assert lines("1 and omal", rules=[Rule("block", "omal")])[0] == "1 and omalizumab.tw."
    assert lines("omal.", rules=[Rule("block", "omal")]) == []


def test_a_short_list_is_the_start_of_a_long_one():
    found = lookup_of().suggest("xolair.prn and ", 100)
    assert found == sorted(found, key=lambda one: (-one.score, one.text))
    assert lines("xolair.prn and ", 3) == [one.text for one in found[:3]]
    assert found[0].count == 3


def test_a_pin_comes_first():
    assert lines("xol", rules=[Rule("pin", "Xolair.ti.")])[:2] == ["Xolair.ti.", "xolair.prn"]


def test_top_lists_the_fields():
    top = top_grams(Snapshot(lookup_of()), "field", "", 2)
    assert [(one.text, one.count) for one in top] == [("tw", 18), ("prn", 11)]


def test_deep_nesting_is_refused():
    with pytest.raises(TooDeepError):
        lines("(" * 500)


@pytest.mark.parametrize(
    "searches",
    [
        {"ultrasonogra*.ti,ab.": 3},
        {"ultrasonogra*.ti,ab.": 1, "ultrasonogra$.tw.": 1, "ultrasonogra*[tiab]": 1},
        {f"{word} ultrasonogra*.ti,ab.": 1 for word in ("fetal", "renal", "doppler")},
    ],
)
def test_a_stem_keeps_its_star(searches):
    found = lines("ultraso", searches=searches)
    assert found and all("ultrasonogra*" in line for line in found)


def test_after_or_come_only_terms_that_were_joined_by_it():
    searches = {
        '"heart failure"[Mesh] OR "cardiac failure"[tiab]': 3,
        '"heart failure"[Mesh] AND diuretic*[tiab]': 3,
        "groups[tiab] OR placebo[tiab]": 30,
    }
    typed = '"heart failure"[Mesh] OR '
    assert lines(typed, searches=searches) == [typed + '"cardiac failure"[tiab]']
    assert lines("gout[tiab] OR ", searches=searches) == []
    (guess,) = lookup_of(searches).suggest("gout[tiab] OR pla")
    assert (guess.text, guess.guess, guess.count) == ("gout[tiab] OR placebo[tiab]", True, 0)


def test_every_option_is_used_or_refused():
    lookup = lookup_of()
    assert "6 people" in lookup.suggest("xolair.prn or ", explain=True)[0].why
    assert lookup.suggest("#1 and ", previous="diuretic*[tiab]")[0].text.endswith("[Mesh]")
    assert len(lookup.suggest("xolair.prn and ", model="mle")) < len(
        lookup.suggest("xolair.prn and ")
    )
    for options in ({"model": "kneser-ney"}, {"entity_type": "Disease"}, {"category": "Books"}):
        with pytest.raises(QuerygramError, match="expert syntax"):
            lookup.suggest("xol", **options)


def test_the_end_of_a_long_strategy_is_completed():
    front = "gout.ti. or " * 1_500
    assert lines(front + "xolair.prn and ze")[0] == front + "xolair.prn and zeig.au"


@pytest.mark.parametrize(
    "typed", ["or/48-", "markers for the ", "Imaging, ", "gout.ti. or oral canser ox"]
)
def test_nothing_is_offered_where_no_term_or_operator_fits(typed):
    assert lines(typed) == []


def test_a_correction_does_not_run_on_into_other_terms():
    assert lines("(xolari") == ["(xolair"]
