"""`rebuild` without Kafka, commands that cross, and what reports say of the live store."""

import shutil

import pytest
import redis

from consumers import generations, rebuilding
from consumers.cli.stores import on_store
from stream.core.errors import QuerygramError
from stream.core.settings import Settings
from stream.reading.files import LogFile
from tests.support.commands import cells, run, run_json, write_log
from tests.support.service import by_users, querygram, running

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


@pytest.mark.parametrize("command", ["reset", "rebuild"])
def test_a_load_that_a_switch_overtakes_fails_and_leaves_no_stray_key(
    tmp_path, monkeypatch, embedded_url, command
):
    client, rows = redis.Redis.from_url(embedded_url), LogFile.rows

    def overtaken(*arguments):
        yield from rows(*arguments)
        querygram(tmp_path, command, "--yes", "--redis-url", embedded_url)

    client.flushall()
    monkeypatch.setattr(LogFile, "rows", overtaken)
    with pytest.raises(QuerygramError, match="run this command again"):
        run("load", write_log(tmp_path / "log.jsonl", SEARCHES), "--redis-url", embedded_url)
    assert client.keys("*}:0:*") == []


def test_a_reset_is_refused_while_a_rebuild_runs(tmp_path, monkeypatch):
    def reset_meanwhile(*_):
        with pytest.raises(QuerygramError, match="is running"):
            on_store(Settings(), lambda store: generations.reset(store, Settings()))

    run("load", write_log(tmp_path / "log.jsonl", SEARCHES))
    before = tables()
    monkeypatch.setattr(generations, "WAIT_S", 0.1)
    on_store(Settings(), lambda store: rebuilding.rebuild(store, Settings(), reset_meanwhile))
    assert tables() == before


def test_what_was_forgotten_stays_so_after_a_restore(tmp_path):
    run("load", write_log(tmp_path / "log.jsonl", by_users("sofa", 4) + by_users("jane roe hiv")))
    folder = tmp_path / "querygram-data" / "redis"
    shutil.copytree(folder, tmp_path / "snapshot")
    run("forget", "--user", "sofa #0")
    run("forget", "jane")
    shutil.rmtree(folder)
    shutil.copytree(tmp_path / "snapshot", folder)
    assert cells(run_json("top", "--kind", 1), "text", "count") == [("sofa", 3)]
    assert [rule["finished"] for rule in run_json("rules", "list")["rules"]] == [True, True]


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
