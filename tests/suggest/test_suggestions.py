import random

import pytest

from stream.core.count_config import CountConfig
from stream.rules.rule import Rule
from stream.suggest.options import MODELS
from tests.support.lookups import DAY, crowd, later, lines, lookup_of, move_to, put, random_searches

WORDS = [start + end for start in ("hea", "car", "b") for end in ("rt", "rts", "lth", "ring", "d")]
WORDS += ["of", "the", *(f"b{n}x" for n in range(40))]
TYPED = ["", "h", "b", "hea", "heart", "heart ", "heart b", "haert", "haert he", "new of the c"]


@pytest.mark.parametrize("space", [" ", "\u3000"])
def test_a_trailing_space_asks_for_the_next_word(space):
    lookup = lookup_of({"redis": 9, "red wine": 3})
    assert lines(lookup, "red") == ["redis", "red wine"]
    assert lines(lookup, "red" + space) == ["red wine"]


def test_a_stop_word_is_a_prefix_like_any_other():
    assert lines(lookup_of({"the who": 3}), "the") == ["the who"]


@pytest.mark.parametrize("model", MODELS)
def test_a_search_that_nobody_made_is_completed_from_its_last_words(model):
    lookup = lookup_of({"running shoes": 3, "shirt": 30})
    first = lookup.suggest("buy cheap running sh", model=model)[0]
    assert (first.text, first.count, first.source) == ("buy cheap running shoes", 0, "ngram")


def test_backoff_goes_down_to_single_words():
    assert lines(lookup_of({"shirt": 3}), "Buy the sh") == ["Buy the shirt"]


def test_unrelated_words_are_offered_only_on_request_where_nothing_is_known_to_follow():
    searches = {"heart failure": 3, "journal": 50}
    assert lines(lookup_of(searches), "unheard ") == []
    every_guess = lookup_of(searches, guess_chance=0)
    assert lines(every_guess, "heart ") == ["heart failure"]
    assert lines(every_guess, "unheard ")[0] == "unheard journal"


def test_case_makes_no_second_suggestion():
    (found,) = lookup_of({"Paris": 1, "PARIS": 1, "paris": 1}).suggest("par")
    assert (found.text, found.count) == ("paris", 3)


@pytest.mark.parametrize(
    ("search", "typed", "expected"),
    [
        ("café crème", "cafe", "café crème"),
        ("café crème", "un cafe c", "un cafe crème"),
        ("北京天气", "北京", "北京天气"),
        ("한국어 공부", "한ㄱ", "한국어 공부"),
        ("한국어 공부", "한구", "한국어 공부"),
        ("straße", "STRASS", "straße"),
        ("שלום עולם", "שלום ע", "שלום עולם"),
    ],
)
def test_a_line_is_shown_as_it_was_written(search, typed, expected):
    assert lines(lookup_of({search: 3}), typed)[0] == expected


@pytest.mark.parametrize("word", ["c++", "c#", "node.js", "covid-19", "5.5mm", "o'neill"])
def test_a_word_with_signs_stays_one_word(word):
    lookup = lookup_of({f"{word} guide": 3, "c manual": 9})
    assert lines(lookup, f"{word} ") == [f"{word} guide"]
    assert f"{word} guide" in lines(lookup, word[:-1])


@pytest.mark.parametrize("typed", ["", " ", "?!"])
def test_without_words_the_most_popular_searches_are_offered(typed):
    assert lines(lookup_of({"a b c": 4, "gout": 9, "flu shot": 6}), typed) == [
        "gout",
        "flu shot",
        "a b c",
    ]


@pytest.mark.parametrize("model", MODELS)
def test_a_short_list_starts_the_long_one_and_scores_fall(model):
    lookup = lookup_of(random_searches(random.Random(0), WORDS, 3_000), guess_chance=0)
    for typed in TYPED:
        longest = lookup.suggest(typed, 100, model=model)
        scores = [found.score for found in longest]
        assert scores or model == "mle"
        assert scores == sorted(scores, reverse=True)
        assert len({found.text for found in longest}) == len(longest)
        for limit in (1, 5, 10, 20):
            assert lookup.suggest(typed, limit, model=model) == longest[:limit]


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_an_updated_lookup_answers_as_a_new_one(order):
    config, generator = CountConfig(order=order), random.Random(order)
    searches = random_searches(generator, WORDS, 600) + crowd({"card of the bring heart": 9})
    lookup = lookup_of(searches, config=config)
    for _ in range(4):
        fresh = lookup_of(searches, config=config)
        for typed in TYPED:
            for options in [{"model": model} for model in MODELS] + [{"window": 0}]:
                assert lookup.suggest(typed, **options) == fresh.suggest(typed, **options)
        searches = later(searches, 14 * DAY) + random_searches(generator, WORDS, 300)
        move_to(lookup, searches)


def test_a_lookup_between_two_updates_of_one_search_does_not_fail():
    generator = random.Random(5)
    lookup = lookup_of({"heart of the card bring": 9, "heart health": 3})
    grams = list(lookup.live.all_counts())
    for _ in range(400):
        put(lookup, {generator.choice(grams): (generator.choice([0, 3, 9]),) * 3})
        for typed in ("he", "heart ", "heart of t", "the c", "haert o", "heartof"):
            found = lookup.suggest(typed, model=generator.choice(MODELS))
            assert all(line.count not in (1, 2) for line in found)


def test_a_near_certain_continuation_is_added_at_once():
    lookup = lookup_of({"new york times square": 9, "new york times square hotel": 1})
    assert lines(lookup, "ne") == ["new york times square"]


def test_a_line_does_not_end_on_a_dangling_stop_word():
    lookup = lookup_of({f"university of {place}": 2 for place in ("ohio", "utah", "iowa")})
    assert lines(lookup, "the univ") == ["the university"]


def test_what_is_rising_ranks_higher_unless_one_window_is_asked_for():
    lookup = lookup_of(crowd({"flu shot": 12}) + crowd({"flu outbreak": 5}, age_s=60))
    assert lines(lookup, "flu ") == ["flu outbreak", "flu shot"]
    assert lines(lookup, "flu ", window=2) == ["flu shot", "flu outbreak"]
    assert lines(lookup, "flu ", window=0) == ["flu outbreak"]


@pytest.mark.parametrize(
    ("twins", "typed"),
    [
        (["wifi", "wi-fi", "wi fi"], "w"),
        (["wifi router", "wi-fi router", "wi fi routers"], "wi"),
        (["shoes", "shoe"], "sh"),
        (["red shoes", "red shoe"], "red s"),
        (["red shoes", "red shoe"], "buy red s"),
    ],
)
def test_of_near_twins_only_the_commonest_is_shown(twins, typed):
    found = lines(lookup_of({text: 6 - place for place, text in enumerate(twins)}), typed)
    assert [line.removeprefix("buy ") for line in found] == twins[:1]


def test_the_previous_search_raises_related_lines_and_is_not_kept():
    lookup = lookup_of({"diet pills": 11, "diet for gout": 8, "gout": 3})
    before = lookup.live.all_counts()
    assert lines(lookup, "diet ", previous="Gout symptoms")[0] == "diet for gout"
    assert lines(lookup, "diet ")[0] == "diet pills"
    assert lookup.live.all_counts() == before


def test_a_block_hides_words_that_only_meet_in_the_line():
    lookup = lookup_of({"hat": 3, "harp": 3})
    assert lines(lookup, "red ha") == ["red harp", "red hat"]
    lookup.set_rules([Rule("block", "red hat")])
    assert lines(lookup, "red ha") == ["red harp"]
    assert lines(lookup, "red hat ha") == []
    assert "hat" in lines(lookup, "ha")


def test_a_pin_comes_first_and_once():
    lookup = lookup_of({"heart rate": 9, "heart help": 3}, rules=[Rule("pin", "Heart help")])
    found = [(line.text, line.source) for line in lookup.suggest("heart ")]
    assert found == [("Heart help", "pinned"), ("heart rate", "query")]


def test_entities_are_typed_finished_and_can_be_asked_for():
    lookup = lookup_of({"acute heart failure": 3, "heparin": 4, "help": 9})
    put(lookup, {"eheart failure\tDisease": (0, 0, 3)})
    put(lookup, {"eheparin\tChemical": (0, 0, 4)})
    types = {line.text: line.type for line in lookup.suggest("he")}
    assert types == {"help": None, "heparin": "Chemical", "heart failure": "Disease"}
    assert lines(lookup, "he", entity_type="disease") == ["heart failure"]


def test_a_line_can_say_why_it_is_there():
    (found,) = lookup_of({"gout diet": 4}).suggest("gout d", explain=True)
    assert found.why == "4 people searched for exactly this."
