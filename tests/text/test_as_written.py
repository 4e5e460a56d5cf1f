"""From people's searches and a shop's files to the lines that are suggested."""

import time

import pytest
from hypothesis import given, settings

from stream.text.tokenizer import Tokenizer
from stream.text.words import close_up, is_unspaced
from tests.reading.exports import COUNTED, FEED
from tests.support.commands import run, run_json, write_log
from tests.support.lookups import lines, lookup_of
from tests.text.test_signs import texts

SIGNED = {
    "bohrer 5,5 mm": ["bohrer 5,", "bohrer 5 5"],
    "205/55 r16": ["205/5", "205 55 r", "20555"],
    "1/2 zoll": ["1/", "1 2 z"],
    "5' x 7'": ["5'", "5' x 7'", "5 x 7"],
    "50% off": ["50%", "50 o"],
    "h&m dress": ["h&", "h m d", "hm d"],
    "AT&T phone": ["at&t", "at t p", "att", "att ph"],
    "joss & main": ["joss &", "joss m"],
}
STEPS = [["t", "と", "とうk", "とうきょう", "東京"], ["beijing", "北京"]]


@pytest.fixture(scope="module")
def suggest(tmp_path_factory):
    folder, now = tmp_path_factory.mktemp("written"), time.time() - 600
    voters = dict.fromkeys([*SIGNED, "<b>red sofa</b>&nbsp;"], 3) | {"کتاب": 2, "كتاب": 2}
    searches = [{"query": q, "user": f"{q} {n}"} for q in voters for n in range(voters[q])]
    searches += [
        {"query": step, "user": f"{steps[0]} {n}", "time": now + 0.3 * place}
        for steps in STEPS
        for n in range(3)
        for place, step in enumerate(steps)
    ]
    store = ["--data-dir", folder / "data"]
    run("load", write_log(folder / "log", searches), *store)

    def counts(typed):
        found = run_json("suggest", typed, *store)["suggestions"]
        return {line["text"]: line["count"] for line in found}

    return counts


@pytest.mark.parametrize("text", SIGNED)
def test_a_search_is_suggested_as_written_and_found_without_its_signs(suggest, text):
    for typed in SIGNED[text]:
        assert suggest(typed).get(text.lower()) == 3, typed


def test_html_is_not_suggested(suggest):
    assert suggest("red")["red sofa"] == 3
    assert suggest("nbs") == {}


def test_two_keyboards_spellings_are_one_search(suggest):
    assert list(suggest("کت").values()) == list(suggest("كت").values()) == [4]


def test_only_an_input_methods_last_step_counts(suggest):
    assert (suggest("東"), suggest("北")) == ({"東京": 3}, {"北京": 3})
    assert suggest("と") == suggest("beij") == {}


def test_a_spelling_with_signs_needs_the_floor():
    assert lines(lookup_of({"at&t phone": 2, "at t phone": 1}), "at t p") == ["at t phone"]


@pytest.mark.parametrize(
    ("content", "flags", "typed", "expected"),
    [
        ("iPhone&#xAE; 4\n", "", "iphone ", ["iphone 4"]),
        (COUNTED["universal analytics"], "", "not", []),
        (COUNTED["algolia api"], "", "red s", ["red sofa"]),
        (FEED, "", "cafe table & c", ["café table & chairs"]),
        ("Search Query,Results,Uses\nsofa,0,40\nsocks,2,9\n", "", "so", ["socks"]),
        ("search,count,nbHits\nsofa,40,0\nsocks,9,2\n", "", "so", ["socks"]),
        ("title,category\nsofa,a\nsocks,default\n", "--segment-field category", "so", ["socks"]),
    ],
    ids=range(7),
)
def test_an_export_is_seeded(tmp_path, content, flags, typed, expected):
    (tmp_path / "export").write_text(content, encoding="utf-8")
    store = ["--data-dir", tmp_path / "data"]
    run("seed", tmp_path / "export", *flags.split(), *store)
    found = run_json("suggest", typed, *store)["suggestions"]
    assert [line["text"] for line in found] == expected


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(texts)
def test_every_line_shown_for_three_users_search_reads_back_to_its_words(text):
    tokenizer = Tokenizer()
    words = tokenizer.words(text)
    lookup = lookup_of({text: 3})
    whole = [close_up(" ".join(tokenizer.words(line))) for line in lines(lookup, "")]
    assert close_up(" ".join(words)) in whole or not words
    # A line may be put together from the words, in any order. Unspaced scripts go by the letter.
    units = set(_units(words))
    for typed in ("", *(word[0] for word in words), " ".join(words)):
        for line in lines(lookup, typed):
            assert units.issuperset(_units(tokenizer.words(line))), (typed, line)


def _units(words):
    return [unit for word in words for unit in (word if is_unspaced(word[0]) else [word])]
