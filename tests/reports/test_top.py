import csv
import io
import random
from collections import defaultdict

import pytest

from stream.core.errors import QuerygramError
from tests.support.commands import cells, run, run_json, write_log
from tests.support.service import by_users


@pytest.fixture
def top(tmp_path):
    return lambda searches, *flags: run_json("top", write_log(tmp_path / "log", searches), *flags)


@pytest.mark.parametrize("kind", ["query", "1", "2", "5"])
def test_counts_equal_an_independent_count(top, kind):
    rng = random.Random(0)
    vocabulary = ["heart", "failure", "diet", "of", "covid-19"]
    searches = [
        {"query": " ".join(rng.choices(vocabulary, k=rng.randint(1, 6))), "user": n % 40}
        for n in range(400)
    ]
    voters = defaultdict(set)
    for search in searches:
        words = search["query"].split()
        length = len(words) if kind == "query" else int(kind)
        for start in range(len(words) - length + 1):
            voters[" ".join(words[start : start + length])].add(search["user"])
    expected = sorted(((text, len(v)) for text, v in voters.items()), key=lambda r: (-r[1], r[0]))

    report = top(searches, "--kind", kind, "--limit", 0, "--settle", 0)
    assert cells(report, "text", "count") == expected
    assert report["summary"] == {"types": len(expected), "tokens": sum(n for _, n in expected)}


def test_frequencies_are_relative_to_the_kind_and_conditional_on_the_words_before(top):
    searches = by_users("heart failure") + by_users("heart rate", 1) + by_users("dry eye", 4)
    report = top(searches, "--kind", 2, "--prefix", "Heart")
    assert cells(report, "text", "relative", "conditional") == [
        ("heart failure", 3 / 8, 3 / 4),
        ("heart rate", 1 / 8, 1 / 4),
    ]


def test_stop_words_go_only_from_the_ends(top):
    report = top(by_users("the quality of life"), "--kind", 3, "--stop-words", "drop")
    assert cells(report, "text") == [("quality of life",)]


@pytest.mark.parametrize(("group", "other"), [("stem", "infected"), ("lemma", "infections")])
def test_forms_of_a_word_are_grouped(top, group, other):
    report = top(by_users("infection") + by_users(other, 2), "--kind", 1, "--group", group)
    assert cells(report, "text", "count", "forms") == [("infection", 5, f"infection, {other}")]


def test_searches_that_found_nothing_are_listed_apart(top):
    report = top(by_users("teh wdget", 1, hits=0) + by_users("widget"), "--kind", "zero-hits")
    assert cells(report, "text", "count") == [("teh wdget", 1)]
    assert report["summary"]["share_of_searches"] == 1 / 4


def test_a_misspelling_has_a_correction_and_a_share_but_a_real_word_is_none(top):
    texts = {"disease": 10, "desease": 2, "health": 6, "healthy": 1, "diseases": 1}
    report = top([s for t, n in texts.items() for s in by_users(t, n)], "--kind", "misspellings")
    assert cells(report, "text", "correction", "count") == [("desease", "disease", 2)]
    assert report["summary"]["share_of_searches"] == 2 / 20


def test_strategy_lists_operators_fields_sequences_and_their_terms(top):
    searches = by_users("Xolair.prn and asthma.tw.") + by_users("cough.tw. or wheeze.tw.", 1)
    rows = cells(top(searches, "--kind", "strategy"), "text", "kind", "count", "terms")
    assert ("and", "operator", 3, "asthma, xolair") in rows
    assert ("tw", "field", 4, "asthma, cough, wheeze") in rows
    assert ("prn and tw", "sequence", 3, "") in rows
    assert cells(top(searches, "--kind", "field-term"), "field", "term")[0] == ("prn", "xolair")


def test_a_window_of_a_file_ends_at_its_newest_search(top):
    searches = by_users("old", time="2020-01-01") + by_users("new", time="2020-06-01")
    assert cells(top(searches), "text") == [("new",), ("old",)]
    assert cells(top(searches, "--window", "7d"), "text") == [("new",)]


def test_the_live_store_keeps_its_floor_and_its_blocks(tmp_path):
    searches = by_users("café crème") + by_users("rare", 2) + by_users("cheap pills")
    store = ("--data-dir", tmp_path / "data")
    run("load", write_log(tmp_path / "log", searches), *store)
    run("block", "pills", *store)
    report = run_json("top", *store)
    assert cells(report, "text", "count") == [("café crème", 3)]
    assert "--min-users 1" in report["notes"][0]
    assert cells(run_json("top", *store, "--min-users", 1), "count") == [(3,), (2,)]


def test_csv_holds_no_formula(tmp_path):
    (tmp_path / "a.txt").write_text("=cmd calc\n")
    (tmp_path / "=b.txt").write_text("other\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        printed = run("compare", "a.txt", "=b.txt", "--csv").stdout
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert {row["text"]: row["more_in"] for row in rows} == {
        "other": "'=b.txt",
        "calc": "a.txt",
        "cmd": "a.txt",
    }


def test_an_empty_report_says_why(tmp_path):
    log = write_log(tmp_path / "log", [*by_users("a", segment="fr"), {"user": "u"}])
    notes = run("top", log).stderr
    assert "--segment with fr" in notes
    assert "dropped: 1" in notes
    (tmp_path / "empty").write_text("")
    with pytest.raises(QuerygramError, match="empty"):
        run("top", tmp_path / "empty")
