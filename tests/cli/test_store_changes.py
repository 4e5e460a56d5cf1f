"""`rebuild` without Kafka, and what reports say of the live store."""

import pytest

from stream.core.errors import QuerygramError
from tests.support.commands import cells, run, run_json, write_log
from tests.support.service import by_users, running

SEARCHES = [
    *by_users("big red wool sofa", 4, category="Home"),
    *by_users("Müller ISPARTA halı"),
    *by_users("wdget", hits=0),
    *by_users("red lamp", segment="shop"),
]


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tables(*arguments):
    kinds = [("query",), ("1",), ("zero-hits",), ("2", "--segment", "shop")]
    return [cells(run_json("top", *arguments, "--kind", *kind), "text", "count") for kind in kinds]


@pytest.mark.parametrize("flags", [("--order", 4), ("--language", "de", "--windows", "2h,9d")])
def test_rebuild_gives_what_loading_under_the_new_settings_would(tmp_path, flags):
    log = write_log(tmp_path / "log.jsonl", SEARCHES)
    run("load", log)
    assert run_json("rebuild", *flags)["lost"] == []
    run("load", log, *flags, "--data-dir", "fresh")
    assert tables() == tables("--data-dir", "fresh")
    statuses = [run_json("status", *where) for where in ([], ["--data-dir", "fresh"])]
    assert len({(status["grams"], status["read"]) for status in statuses}) == 1


def test_rebuild_asks_before_it_drops_votes_that_it_cannot_carry(tmp_path):
    run("load", write_log(tmp_path / "log.jsonl", SEARCHES))
    before = tables()
    with pytest.raises(QuerygramError, match="--yes"):
        run("rebuild", "--voter-key", "another")
    assert tables() == before


def test_posts_go_on_through_rebuilds(tmp_path):
    with running(tmp_path) as service:
        for order in (2, 4):
            service.post_searches(by_users(f"sofa number {order}"))
            service.querygram("rebuild", "--order", order)
        service.post_searches(by_users("rug"))
        assert service.top() == {"sofa number 2": 3, "sofa number 4": 3, "rug": 3}
        assert service.get("/status")["read"] == 9
        assert service.get("/reports/zero-hits")["summary"]["share_of_searches"] == "unknown"
        service.post_searches([{"query": f"w{n}", "user": "u", "hits": 0} for n in range(9)])
        assert service.get("/reports/zero-hits")["summary"]["share_of_searches"] == 0.5


@pytest.mark.parametrize(
    ("fields", "expected"), [({"hits": 0}, 0.5), ({"hits": 3}, 0), ({}, "unknown")]
)
def test_shares_are_of_all_searches_live_as_on_files(tmp_path, fields, expected):
    once = [{"query": f"rare{n}", "user": f"u{n}", **fields} for n in range(10)]
    log = write_log(tmp_path / "log.jsonl", once + by_users("sofa", 10))
    run("load", log)
    for source in ([], [log]):
        report = run_json("top", *source, "--kind", "zero-hits")
        assert report["summary"]["share_of_searches"] == expected
        assert run_json("top", *source)["rows"][0]["relative"] == (1 if expected == 0.5 else 0.5)
