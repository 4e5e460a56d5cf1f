import json

import pytest
from click.testing import CliRunner

from consumers.cli.evaluate import evaluate
from stream.core.errors import QuerygramError
from stream.core.search import Drop, Reason, Search
from stream.reports.evaluate import Trial, sampled, score, split_log
from stream.text.tokenizer import Tokenizer

TOKENIZER = Tokenizer()


def figures(lists, text):
    return score(lambda prefix, _: lists.get(prefix, []), [Trial(text)], TOKENIZER).figures()


def run(*arguments):
    result = CliRunner().invoke(evaluate, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_the_figures_match_those_worked_out_by_hand():
    # g, take `gout`, space, d, take `gout diet`: 5 keys for 9 characters.
    lists = {"g": ["gou", "Gout"], "go": ["x", "gout diet"], "gout d": ["gout diet"]}
    assert figures(lists, "gout diet") == pytest.approx([1.5 / 8, 4 / 9, 3 / 8], abs=1e-6)


def test_the_typist_takes_the_longest_line_but_sees_only_five():
    assert figures({"g": ["gout", "gout diet"]}, "gout diet")[1] == pytest.approx(7 / 9, abs=1e-6)
    assert figures({"g": [*"abcde", "gout"]}, "gout")[:2] == pytest.approx([1 / 18, 0], abs=1e-6)


def test_the_last_fifth_by_time_is_tested_with_each_users_previous_search():
    texts = [f"early {n}" for n in range(12)] + ["x" * 61, "Gout, diet!", "?"]
    rows = [Search(text, f"u{n % 2}", n) for n, text in enumerate(texts)]
    learnt, trials = split_log([Drop(Reason.NO_QUERY), *reversed(rows)], "default", TOKENIZER)
    assert learnt == rows[:12]
    assert trials == [Trial("gout diet", "early 11")]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [([], "too short"), ([Search("gout")], "too short"), ([Search("a", segment="fr")], "with fr")],
)
def test_a_log_with_nothing_to_test_is_refused(rows, cause):
    with pytest.raises(QuerygramError, match=cause):
        split_log(rows, "default", TOKENIZER)


def test_a_sample_depends_on_its_seed_alone():
    trials = [Trial(f"search {n}") for n in range(100)]
    assert sampled(trials, 10, 1) == sampled(trials, 10, 1) != sampled(trials, 10, 2)
    assert sampled(trials, 500, 1) == trials


def test_the_command_compares_models_with_popularity_and_never_learns_what_it_tests(tmp_path):
    texts = ["running shoes"] * 6 + ["gout diet"] * 6 + ["red running shoes"] * 3
    log, titles = tmp_path / "log.csv", tmp_path / "titles.txt"
    log.write_text("user,query\n" + "".join(f"u{n % 7},{t}\n" for n, t in enumerate(texts)))
    titles.write_text("Red running shoes\n")

    report = json.loads(run(log, "--json"))
    mrr = {row["model"]: row["mrr"] for row in report["rows"]}
    assert (report["summary"]["learnt"], report["summary"]["tested"]) == (12, 3)
    assert mrr["popularity"] == 0
    assert 0 < mrr["stupid-backoff"] <= mrr["stupid-backoff + previous"] < 1

    table = run(log, "--seed", titles, "--model", "kneser-ney", "--sample", 1).splitlines()
    assert [line.split()[0] for line in table] == ["model", "popularity", "kneser-ney"]
    assert float(table[2].split()[1]) > mrr["kneser-ney"]
