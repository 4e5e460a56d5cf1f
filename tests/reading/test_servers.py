import json
import random
from itertools import permutations
from urllib.parse import quote_plus

import pytest

from stream.core.search import UNNAMED_USER, Reason, Search
from stream.core.settings import Settings
from stream.reading.messages import format_hint, message_reader
from tests.reading.server_lines import (
    BROWSER,
    EXAMPLES,
    TIME_MS,
    access,
    access_search,
    filebeat,
    fluent_bit,
    shop_query,
    slow_8,
    slow_request,
    slow_text,
    solr,
    ubi,
    vector,
)

SHOES = shop_query("red shoes")


def read_all(lines, named, **chosen):
    read = message_reader(Settings(format=named, **chosen))
    return [read(line.encode()) for line in lines]


def read(line, named, **chosen):
    return read_all([line], named, **chosen)[0]


def outcome(line, named, **chosen):
    row = read(line, named, **chosen)
    return row.query if isinstance(row, Search) else row.reason


def searches(lines, **chosen):
    return [row for row in read_all(lines, "elasticsearch", **chosen) if isinstance(row, Search)]


@pytest.mark.parametrize(
    "wrap", [str, filebeat, fluent_bit, vector, lambda x: vector(fluent_bit(x))]
)
@pytest.mark.parametrize("named", EXAMPLES)
def test_each_format_gives_text_time_and_hits_bare_or_shipped(named, wrap):
    for line in EXAMPLES[named]:
        search = read(wrap(line), named)
        assert (search.query, search.time_ms) == ("red shoes", TIME_MS)
        assert search.hits == (None if named == "access" else 3)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("café & crème", "café & crème"),
        (r"c\+\+ prim*", "c++ prim"),
        ("star wars: a new hope", "star wars: a new hope"),
        ("title:(red shoes)^2 OR body:(red shoes) AND type:product", "red shoes"),
        ("(red shoes) AND owner:jo AND price:[1 TO 5]", "red shoes"),
        ("{!edismax qf=title}red shoes", "red shoes"),
        ("{!dismax v='red shoes'}", "red shoes"),
        ("*:*", Reason.NOT_A_SEARCH),
        ("*:* AND -draft:true", Reason.NOT_A_SEARCH),
        ("customerId:4711", Reason.NOT_A_SEARCH),
        ("{!term f=sku}4711", Reason.NOT_A_SEARCH),
    ],
)
def test_solr_gives_the_typed_words(query, words):
    assert outcome(solr(f"q={quote_plus(query)}&fq=a:b"), "solr") == words


def test_expert_syntax_keeps_the_whole_lucene_query():
    assert outcome(solr("q=title:a+OR+b*"), "solr", syntax="expert") == "title:a OR b*"


@pytest.mark.parametrize(
    ("line", "result"),
    [
        (solr('json={"query":"a+b","limit":5}'), "a b"),
        (solr("q=a&isShard=true&distrib=false"), Reason.REPEATED_LINE),
        (solr("q=a", path="/admin/ping"), Reason.NOT_A_SEARCH),
        (solr("q=a", path="/suggest"), Reason.NOT_A_SEARCH),
        (solr("q=a&event=firstSearcher", path="null"), Reason.NOT_A_SEARCH),
        (solr("q=a", outcome="status=400"), Reason.NOT_A_SEARCH),
        ("2027-01-02 10:00:00.000 INFO  (main) [] o.e.j.s.Server Started", Reason.NOT_A_SEARCH),
    ],
)
def test_only_solrs_own_record_of_a_search_counts(line, result):
    assert outcome(line, "solr") == result


def test_solr_takes_the_user_from_a_parameter_and_the_segment_from_the_core():
    chosen = {"user_field": "uid", "index_segments": {"books_*": "books"}}
    lines = [
        solr("q=a&uid=7", core="books_v2"),
        solr("q=a", core="books_v2"),
        solr("q=a", core="hr"),
    ]
    named, unnamed, unlisted = read_all(lines, "solr", **chosen)
    assert (named.user, named.segment, unnamed.user) == ("7", "books", UNNAMED_USER)
    assert "index_segments" in unlisted.detail


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"match": {"name": "café"}}, "café"),
        ({"function_score": {"query": {"match_phrase": {"name": {"query": 'a "b"'}}}}}, 'a "b"'),
        ({"query_string": {"query": "name:(a b) AND stock:[1 TO *]"}}, "a b"),
        ({"dis_max": {"queries": [{"match": {f: t}} for f, t in ("sx", "ay", "by")]}}, "y"),
        ({"neural": {"embedding": {"query_text": "warm hat"}}}, "warm hat"),
        ({"match_all": {}}, Reason.NOT_A_SEARCH),
        ({"term": {"email": "jo"}}, Reason.NOT_A_SEARCH),
        ({"bool": {"filter": [{"match": {"owner": "jo"}}]}}, Reason.NOT_A_SEARCH),
        ({"bool": {"must_not": [{"match": {"name": "used"}}]}}, Reason.NOT_A_SEARCH),
    ],
)
@pytest.mark.parametrize("write", [slow_text, slow_8])
def test_a_slow_log_gives_the_typed_words(write, query, words):
    assert outcome(write({"query": query}), "opensearch") == words


def test_a_slow_logs_user_is_not_the_service_account():
    line = slow_8(SHOES, opaque_id="u17")
    assert read(line, "elasticsearch").user is None
    assert read(line, "elasticsearch", user_field="id").user == "u17"


def test_system_indexes_and_facet_requests_are_not_searches():
    assert searches([slow_8(SHOES, index=".kibana"), slow_8(SHOES | {"size": 0})]) == []


def shard_lines(hits, ms=0):
    """One search: a query phase on every shard, and a fetch phase on those with hits."""
    return [
        slow_text(SHOES, shard=shard, shards=len(hits), hits=found, phase=phase, ms=ms + shard)
        for phase in ("query", "fetch")
        for shard, found in enumerate(hits)
        if phase == "query" or found
    ]


@pytest.mark.parametrize("hits", [(1, 2, 3, 4, 5), (0, 0, 0, 0, 1), (1, 0, 0, 0, 0), (0,) * 5])
def test_five_shards_and_two_phases_count_once_in_any_order(hits):
    chance = random.Random(1)
    for _ in range(20):
        lines = shard_lines(hits)
        chance.shuffle(lines)
        rows = read_all(lines, "elasticsearch")
        (search,) = (row for row in rows if isinstance(row, Search))
        assert (search.hits == 0) == (not any(hits))
        assert {row.reason for row in rows if row is not search} == {Reason.REPEATED_LINE}


def test_equal_searches_stay_apart_though_each_node_ships_its_lines_in_one_go():
    lines = [line for ms in range(0, 30_000, 300) for line in shard_lines((1, 1, 1), ms)]
    lines.sort(key=lambda line: line.partition("[shop]")[2][:3])
    ids = [search.id for search in searches(lines)]
    assert len(set(ids)) == len(ids) == 100
    assert [search.id for search in searches(lines)] == ids


def test_one_text_sent_to_two_indexes_in_turn_is_two_searches():
    lines = [slow_text(SHOES, index="books", hits=0), slow_text(SHOES, index="shop", hits=2)]
    assert [search.hits for search in searches(lines)] == [0, 2]


def test_hits_that_were_not_counted_are_unknown():
    lines = [slow_text(SHOES, hits="0+", shard=shard, shards=2) for shard in (0, 1)]
    assert [search.hits for search in searches(lines)] == [None]
    assert read(slow_8(SHOES, hits="0+"), "elasticsearch").hits is None
    assert read(slow_request(SHOES, hits="-1"), "opensearch").hits is None


@pytest.mark.parametrize("whole_request_too", [False, True])
@pytest.mark.parametrize("hits", [0, 2])
def test_shards_that_rewrite_a_date_filter_in_three_ways_log_one_search(hits, whole_request_too):
    def since(day):
        dated = [{"range": {"added": {"from": day}}}]
        return {"query": {"bool": {"must": [{"match": {"name": "sofa"}}], "filter": dated}}}

    lines = [
        slow_text({"query": {"match_none": {"boost": 1.0}}}, index="jan", shards=3, hits=0),
        slow_text(since("2027-02-10"), index="feb", shards=3, hits=0),
        slow_text(since(None), index="mar", shards=3, hits=hits),
        *[slow_request(since("2027-02-10"), hits=f"{hits} hits", shards=3)] * whole_request_too,
    ]
    for order in permutations(lines):
        assert [(s.query, s.hits) for s in searches(order)] == [("sofa", hits)]
        assert len(searches(order * 2)) == 2


def test_a_search_does_not_wait_for_ever_for_a_shard_that_its_filter_ruled_out():
    body = {"query": {"bool": {"must": [{"match": {"a": "gnu"}}], "filter": [{"range": {}}]}}}
    empty = slow_text(body, shards=2, hits=0)
    assert [s.query for s in searches([empty, *shard_lines((1, 1), ms=5_000)])] == ["red shoes"]
    later = [empty, *shard_lines((1, 1), ms=15_000)]
    assert [(s.query, s.hits) for s in searches(later)] == [("red shoes", 1), ("gnu", 0)]
    late_hits = slow_text(body, shard=1, shards=2, hits=4)
    assert searches([*later, late_hits])[-1].hits == 4


def test_the_merger_forgets_old_lines(monkeypatch):
    monkeypatch.setattr("stream.reading.servers.shards._SEARCHES_REMEMBERED", 10)
    others = [slow_text(shop_query(f"other {number}")) for number in range(20)]
    first, second = (slow_text(SHOES, shard=shard, shards=2) for shard in (0, 1))
    assert len(searches([first, *others[:5], second])) == 6
    assert len(searches([first, *others, second])) == 22


def test_ubi_counts_queries_but_not_events_or_bulk_headers():
    query = ubi(user_query="a", query={"match_all": {}}, query_response_hit_ids=[])
    assert read(query, "ubi") == Search("a", "c1", TIME_MS, hits=0, id="q1")
    assert read(json.dumps({"_source": json.loads(query)}), "ubi").query == "a"
    assert outcome(ubi(user_query="a", action_name="click"), "ubi") == Reason.NOT_A_SEARCH
    assert outcome('{"index": {"_index": "ubi_queries"}}', "ubi") == Reason.NOT_A_SEARCH


def test_an_access_logs_user_is_the_address_and_agent():
    assert read(access_search("a"), "access").user == f"203.0.113.9 {BROWSER}"


@pytest.mark.parametrize(
    ("line", "result"),
    [
        (access("/search/?page=2&q=caf%C3%A9+c%2B%2B", client="2001:db8::1"), "café c++"),
        (access(r"/search?q=\x22caf\xC3\xA9\x22"), '"café"'),
        (access_search("a").rpartition(' "-"')[0], "a"),
        (access_search("a") + ' "10.0.0.1" 0.004', "a"),
        (access_search("a", agent="okhttp/4.12"), "a"),
        ('{"remote_addr":"::1","request":"GET /search?q=a HTTP/2.0","status":200}', "a"),
        (access("/search?q=caf%E9"), Reason.NOT_UTF8),
        (access("/search"), Reason.NO_QUERY),
        (access("/admin/users?q=jo"), Reason.NOT_A_SEARCH),
        (access_search("a", status=500), Reason.NOT_A_SEARCH),
        (access_search("a", method="HEAD"), Reason.NOT_A_SEARCH),
        (access_search("a", agent="kube-probe/1.31"), Reason.NOT_A_SEARCH),
        (access_search("a", agent="Mozilla/5.0 (compatible; bingbot/2.0)"), Reason.CRAWLER),
    ],
)
def test_an_access_log_counts_peoples_searches(line, result):
    assert outcome(line, "access") == result


def test_a_path_pattern_never_takes_in_the_boxs_own_lookups():
    chosen = {"search_path": "/shop/*", "search_param": "s"}
    assert outcome(access("/shop/fr?s=a"), "access", **chosen) == "a"
    assert outcome(access("/?s=a"), "access", **chosen | {"search_path": "/*"}) == "a"
    assert outcome(access("/shop/suggest?s=a"), "access", **chosen) == Reason.NOT_A_SEARCH


def test_a_search_at_another_path_gets_a_hint():
    assert "set search_path" in format_hint(access("/find?q=a").encode(), Settings(format="access"))
