import pytest

from stream.core.errors import QuerygramError
from tests.support.commands import cells, run, run_json, write_log
from tests.support.labelled import as_conll, sentences
from tests.support.service import by_users, running

TRAINING = sentences(200)
KNOWN = next(s.words[a] for s in TRAINING for a, _, label in s.spans if label == "Chemical")
SEARCHES = [
    *by_users("wuximab dose", 5),
    *by_users("Wuxison syndrome", 4),
    *by_users(f"{KNOWN} for children"),
    *by_users("privatitis", 1),
]
NEW = [("wuximab", "Chemical", 5), ("wuxison syndrome", "Disease", 4)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("entities")
    (folder / "train").write_text(as_conll(TRAINING))
    (folder / "test").write_text(as_conll(sentences(40, seed=1)))
    trained = run_json("entities", "train", folder / "train", "--out", folder / "model")
    assert trained["types"] == ["Chemical", "Disease"]
    return folder / "model"


def test_evaluate_prints_scores_and_a_confusion_matrix(model):
    command = ("entities", "evaluate", model, model.with_name("test"))
    scores = run_json(*command)
    assert 0.95 < scores["f1"] <= 1
    assert list(scores["confusion"]) == ["Chemical", "Disease", "O"]
    assert all(name in run(*command).stdout for name in ("recall", "token accuracy", "as Disease"))
    assert run(*command, "--csv").stdout.startswith('"report","type","precision"')


def test_tag_reads_an_argument_a_file_or_standard_input(model, tmp_path):
    text = "It rained.\nPatients took Wuximab for wuxitis every day."
    (tmp_path / "a.txt").write_text(text)
    for report in (
        run_json("entities", "tag", model, text),
        run_json("entities", "tag", model, tmp_path / "a.txt"),
        run_json("entities", "tag", model, input=text),
    ):
        found = cells(report, "start", "end", "type")
        assert [(text[a:b], label) for a, b, label in found] == [
            ("Wuximab", "Chemical"),
            ("wuxitis", "Disease"),
        ]
    searches = run_json("entities", "tag", model, "--searches", input="diet\nWuxitis diet")
    assert cells(searches, "text", "line") == [("wuxitis", 2)]
    assert run_json("entities", "tag", model, input="")["rows"] == []


def test_train_refuses_a_bad_destination_before_it_starts(model):
    training = model.with_name("train")
    for out, message in [(training, "would overwrite"), (model / "x", "can't write")]:
        with pytest.raises(QuerygramError, match=message):
            run("entities", "train", training, "--out", out)


def test_new_lists_what_training_lacked_in_a_file_and_in_the_store(model, tmp_path):
    log = write_log(tmp_path / "log.jsonl", SEARCHES)
    flags = ("--entity-model", model, "--data-dir", tmp_path / "data")
    run("load", log, *flags)
    assert cells(run_json("entities", "new", *flags), "text", "type", "count") == NEW
    in_file = cells(run_json("entities", "new", log, *flags), "text", "type", "count")
    assert in_file == [*NEW, ("privatitis", "Disease", 1)]


def test_suggestions_are_typed_filtered_and_whole(model, tmp_path):
    with running(tmp_path, "--entity-model", model) as service:
        service.post_searches(SEARCHES)
        typed = {s["text"]: s.get("type") for s in service.get("/suggest", q="wux")["suggestions"]}
        assert typed["wuximab dose"] == "Chemical"
        assert typed["wuxison syndrome"] == "Disease"
        assert "wuxison" not in typed
        assert service.texts("wux", type="Disease") == ["wuxison syndrome"]
        assert service.texts("risk of wux", type="Disease") == ["risk of wuxison syndrome"]
        listed = cells(service.get("/reports/entities"), "text", "type", "count")
        assert listed == [*NEW, (KNOWN, "Chemical", 3)]
