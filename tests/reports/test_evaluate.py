import json

import pytest
from click.testing import CliRunner

from consumers.cli.evaluate import evaluate
from stream.core.errors import QuerygramError
from stream.core.search import Drop, Reason, Search
from stream.reports.evaluate import PlainCatalogue, Trial, sampled, score, split_log
from stream.suggest.results import Suggestion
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
    assert figures(lists, "gout diet") == pytest.approx([1.5 / 8, 4 / 9, 0, None, 3 / 8], abs=1e-6)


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


def test_wrong_guesses_dead_ends_and_chances_are_counted():
    def guess(text, chance):
        return Suggestion(text, 0, chance, "ngram", guess=True)

    lists = {"o": [guess("oak", 0.5)], "oak ": [guess("oak bed", 0.5), guess("oak sky", 0.3)]}
    catalogue = PlainCatalogue(["Beds of oak", "Sky lamp"], TOKENIZER)
    total = score(lambda prefix, _: lists.get(prefix, []), [Trial("oak bed")], TOKENIZER, catalogue)
    assert total.figures()[2:4] == pytest.approx([1 / 6, 1 / 2], abs=1e-6)
    assert [group for group in total.calibration if group[0]] == [[1, 0.3, 0], [2, 1.0, 2]]


def test_a_list_of_searches_is_tested_against_seeds_alone(tmp_path):
    searches, titles = tmp_path / "searches.txt", tmp_path / "titles.txt"
    searches.write_text("oak bed\nbed oak\npine bed\n")
    titles.write_text("Oak bed\nPine desk\nOak bench\n")
    as_catalogue, as_background = (
        json.loads(run(searches, flag, titles, "--seeds-only", "--json", "--model", "mle"))
        for flag in ("--seed", "--background")
    )
    assert [report["summary"]["tested"] for report in (as_catalogue, as_background)] == [2, 3]
    assert as_catalogue["summary"]["learnt"] == 0 < as_catalogue["rows"][1]["mrr"]
    assert [report["rows"][1]["dead_ends"] for report in (as_catalogue, as_background)] == [0, None]
