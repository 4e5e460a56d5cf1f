import codecs
import csv
import json
import re
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import quote
from xml.etree import ElementTree

import httpx
import pytest

from stream.core.search import MAX_MESSAGE_BYTES, MAX_QUERY_CHARS
from tests.support.ports import HOST
from tests.support.server_process import wait_until
from tests.support.service import by_users


def test_suggest_gives_whole_lines_with_counts(service):
    answer = service.get("/suggest", q="heart fa")
    assert answer["query"] == "heart fa"
    first = answer["suggestions"][0]
    assert first.pop("score") > 0
    assert first == {"text": "heart failure", "count": 5, "source": "query"}


@pytest.mark.parametrize("model", ["mle", "stupid-backoff", "kneser-ney"])
def test_next_gives_words_with_probabilities(service, model):
    words = service.get("/next", q="heart", model=model, limit=2)["words"]
    assert [(word["text"], word["count"]) for word in words] == [("failure", 5), ("attack", 3)]
    assert 1 > words[0]["probability"] > words[1]["probability"] > 0


def test_top_stops_at_the_floor(service):
    assert service.top("2", prefix="heart") == {"heart failure": 5, "heart attack": 3}
    assert service.top("1", prefix="hear", window="1h") == {"heart": 10}


def test_opensearch_has_the_browsers_format_and_a_description(service):
    typed, texts = service.get("/opensearch", q="heart f")
    assert (typed, texts[0]) == ("heart f", "heart failure")
    description = ElementTree.fromstring(service.http.get("/opensearch.xml").content)
    templates = [url.get("template") for url in description]
    assert f"{service.url}/opensearch?q={{searchTerms}}" in templates


@pytest.mark.parametrize("path", ["/suggest", "/next", "/trending", "/opensearch"])
def test_lookups_are_open_to_any_site_and_barely_cached(service, path):
    answer = service.http.get(path, params={"q": "he"})
    assert answer.status_code == 200
    assert answer.headers["access-control-allow-origin"] == "*"
    assert answer.headers["cache-control"] == "public, max-age=1"


@pytest.mark.parametrize("token", [None, "wrong", "s3"])
@pytest.mark.parametrize(
    "route", ["GET /top", "GET /status", "POST /searches", "GET /rules", "GET /reports/top"]
)
def test_the_operators_routes_need_the_token(service, route, token):
    answer = service.request(*route.split(), token=token)
    assert answer.status_code == 401
    assert "token" in answer.json()["error"]


def test_a_segment_is_private_unless_listed(service):
    def ask(segment, token=None):
        return service.request("GET", "/suggest", params={"segment": segment}, token=token)

    assert ask("fr").json()["suggestions"][0]["text"] == "coeur battant"
    assert ask("staff", "s3").json()["suggestions"][0]["text"] == "payroll dates"
    assert ask("staff", "s3").headers["cache-control"] == "no-store"
    assert ask("other", "s3").status_code == ask("staff").status_code == 403
    assert "public_segments" in ask("staff").json()["error"]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("/suggest?limit=0", "limit"),
        ("/suggest?limit=101", "limit"),
        ("/suggest?limit=ten", "limit"),
        ("/suggest?window=2h", "1h,1d,30d"),
        ("/suggest?q=%ff", "UTF-8"),
        ("/suggest?q=" + "a" * (MAX_QUERY_CHARS + 1), "20,000"),
        ("/next?model=magic", "kneser-ney"),
        ("/top?kind=9", "kind"),
        ("/top?limit=100001", "100,000"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_request_gets_json_that_names_the_cause(service, url, cause):
    answer = service.request("GET", url)
    assert answer.status_code == 400
    assert cause in answer.json()["error"]


def test_the_longest_text_may_be_in_any_script(service):
    typed = "\N{GOTHIC LETTER AHSA}" * MAX_QUERY_CHARS
    # httpx refuses so long a URL.
    with closing(HTTPConnection(HOST, service.port)) as connection:
        connection.request("GET", f"/suggest?q={quote(typed)}")
        assert json.load(connection.getresponse())["query"] == typed


def test_categories_and_highlights_are_given_when_asked_for(service):
    service.post_searches(
        by_users("velvet sofa", category="Living") + by_users("velvet dress", category="Clothes")
    )
    # The second time, it is answered without the route.
    for _ in range(2):
        asked = {"q": "velv", "category": "Living", "categories": 1, "highlight": 1}
        first = service.get("/suggest", **asked)["suggestions"][0]
        assert (first["text"], first["categories"]) == ("velvet sofa", ["Living"])
        assert first["matches"] == [[0, 4]]
        assert service.get("/opensearch", q="velvet ", category="Clothes")[1] == ["velvet dress"]


def test_an_empty_parameter_is_one_not_given(service):
    empty = dict.fromkeys(["limit", "segment", "window", "model", "type", "explain"], "")
    assert service.get("/suggest", q="heart", **empty) == service.get("/suggest", q="heart")


def test_a_report_comes_as_csv_that_a_spreadsheet_can_open(service):
    service.post_searches(by_users("crème brûlée"))
    answer = service.request("GET", "/reports/top", params={"prefix": "crem", "format": "csv"})
    assert answer.headers["content-type"] == "text/csv; charset=utf-8"
    assert answer.headers["content-disposition"] == 'attachment; filename="top.csv"'
    assert answer.content.startswith(codecs.BOM_UTF8)
    rows = list(csv.reader(answer.content.decode("utf-8-sig").splitlines()))
    assert [row[:2] for row in rows] == [["text", "count"], ["crème brûlée", "3"]]


def test_only_the_reports_that_suit_a_segment_are_listed(service):
    names = service.get("/reports")["reports"]
    assert "top" in names
    assert "strategy" not in names


def test_unknown_routes_and_methods_get_json(service):
    assert service.request("GET", "/nothing").json() == {"error": "there is no such route"}
    assert service.request("POST", "/suggest").status_code == 405
    assert service.request("GET", "/searches").status_code == 405


def test_bad_lines_cost_their_neighbours_nothing(service):
    good = by_users("walnut desk")
    bad = [b'{"query": 5', b"\xff\xfe", b'{"user":"a"}', b"x" * (MAX_MESSAGE_BYTES + 1)]
    receipt = service.post_searches([bad[0], good[0], bad[1], good[1], *bad[2:], good[2]])
    reasons = {"malformed", "not_utf8", "no_query", "too_large"}
    assert receipt == {"accepted": 3, "dropped": dict.fromkeys(reasons, 1)}
    assert service.top(prefix="walnut") == {"walnut desk": 3}
    assert reasons <= {sample["reason"] for sample in service.get("/status")["bad_messages"]}


def test_metrics_add_up_over_processes_and_hold_no_search_text(service):
    def metric(name):
        lines = re.findall(rf"^{re.escape(name)} (\S+)$", service.http.get("/metrics").text, re.M)
        return sum(map(float, lines))

    name = 'querygram_lookups_empty_total{route="opensearch"}'
    before = metric(name)
    for _ in range(20):
        httpx.get(f"{service.url}/opensearch?q=zzqqzz", trust_env=False, verify=False)
    wait_until(lambda: metric(name) == before + 20, "every process's lookups", 10)
    assert metric('querygram_lookup_seconds_count{route="opensearch"}') == metric(
        'querygram_lookup_seconds_bucket{le="1.0",route="opensearch"}'
    )
    assert metric('querygram_lookup_seconds_count{route="opensearch"}') >= before + 20
    assert metric("querygram_searches_counted_total") == service.get("/status")["counted"]
    assert metric("querygram_redis_memory_bytes") > 0
    assert not re.search("heart|zzqq", service.http.get("/metrics").text)
