"""The slow-log recipes of docs/search-servers.md, against a real OpenSearch."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from tests.reading.test_recipes import DOC
from tests.support.commands import cells, run_json
from tests.support.opensearch import opensearch
from tests.support.server_process import wait_until

pytestmark = pytest.mark.servers

TITLES = ["red sofa", "AT&T phone", "205/55 r16 tyre", "café table"]
# The text, the number of visitors who search for it, and what their requests add.
SEARCHES = [
    ("red sofa", 5, {}),
    ("AT&T phone", 4, {"track_total_hits": False}),
    ("205/55 r16", 3, {"track_total_hits": 1}),
    ("zebra rug", 3, {}),
]
TOTAL = sum(visitors for _, visitors, _ in SEARCHES)


def recipe_request(path):
    found = re.search(rf"PUT ({re.escape(path)})\n(.*?)```", DOC.read_text("utf-8"), re.DOTALL)
    return {"url": found[1], "json": json.loads(found[2])}


def search_body(text):
    """The filter rules out January's shards, is kept by February's and dropped by March's."""
    typed = {"multi_match": {"query": text, "fields": ["name"], "operator": "and"}}
    dated = {"range": {"added": {"gte": "2026-02-10"}}}
    return {"query": {"bool": {"must": [typed], "filter": [dated]}}}


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    with opensearch() as (http, folder):
        for month in (1, 2, 3):
            index = f"/products-{month}"
            http.put(index, json={"settings": {"number_of_shards": 2}}).raise_for_status()
            for day, name in enumerate(TITLES * 2, 1):
                product = {"name": name, "added": f"2026-{month:02}-{3 * day:02}"}
                http.put(f"{index}/_doc/{day}", json=product).raise_for_status()
        http.post("/_refresh").raise_for_status()
        for path in ("/_cluster/settings", "/products-*/_settings"):
            http.put(**recipe_request(path)).raise_for_status()
        for text, visitors, more in SEARCHES:
            for visitor in range(visitors):
                headers = {"X-Opaque-Id": f"visitor-{visitor}"}
                body = search_body(text) | more
                http.post("/products-*/_search", json=body, headers=headers).raise_for_status()
        names = [f"opensearch_index_search_slowlog.{ending}" for ending in ("json", "log")]
        wait_until(
            lambda: all((folder / n).read_text().count("c.s.r.slowlog") == TOTAL for n in names),
            "the slow log",
        )
        kept = tmp_path_factory.mktemp("opensearch")
        return {name.partition(".")[2]: shutil.copy(folder / name, kept) for name in names}


@pytest.mark.parametrize("user", [["--user-field", "id"], []], ids=["users", "no users"])
@pytest.mark.parametrize("level", ["c.s.r.slowlog", "i.s.s.query", ""])
@pytest.mark.parametrize("ending", ["json", "log"])
def test_each_search_counts_once_from_either_log_or_both(logs, tmp_path, ending, level, user):
    with Path(logs[ending]).open(encoding="utf-8") as whole:
        (log := tmp_path / "slowlog").write_text("".join(x for x in whole if level in x), "utf-8")
    store = ["--data-dir", tmp_path / "data"]
    assert run_json("load", log, "--count", "searches", *user, *store)["counted"] == TOTAL
    suggested = Counter()
    for typed in ("r", "at&", "205/5", "z"):
        for line in run_json("suggest", typed, *store)["suggestions"]:
            suggested[line["text"]] = line["count"]
    assert [suggested[text.lower()] for text, _, _ in SEARCHES] == [5, 4, 3, 0]
    assert not any("zebra" in text for text in suggested)
    report = run_json("top", "--kind", "zero-hits", *store)
    assert cells(report, "text", "count") == [("zebra rug", 3)]
