"""Lines as the servers and shippers write them, for tests and as the fuzzers' first inputs."""

import json
from urllib.parse import quote_plus

BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0"
TIME_MS = 1_798_884_000_000  # 2027-01-02T10:00:00Z


def solr(params, *, path="/select", outcome="hits=3 status=0", core="books"):
    return (
        f"2027-01-02 10:00:00.000 INFO  (qtp1-20) [c: s: r: x:{core} t:null-5] o.a.s.c.S.Request "
        f"webapp=/solr path={path} params={{{params}}} {outcome} QTime=1"
    )


def access(target, *, client="203.0.113.9", agent=BROWSER, status=200, method="GET"):
    return (
        f'{client} - - [02/Jan/2027:11:00:00 +0100] "{method} {target} HTTP/1.1" {status} 512 '
        f'"-" "{agent}"'
    )


def access_search(text, **details):
    return access(f"/search?q={quote_plus(text)}", **details)


def shop_query(text):
    return {
        "query": {
            "bool": {
                "filter": [{"match": {"tenant": {"query": "acct-77"}}}, {"term": {"stock": True}}],
                "must": [
                    {"match": {"status": {"query": "active"}}},
                    {"multi_match": {"query": text, "fields": ["name^2.0", "description^1.0"]}},
                ],
            }
        }
    }


def slow_text(body, *, index="shop", shard=0, shards=1, hits=3, phase="query", ms=0):
    return (
        f"[2027-01-02T10:00:{ms // 1000:02},{ms % 1000:03}][TRACE][i.s.s.{phase}    ] [node-1] "
        f"[{index}][{shard}] took[310.2micros], took_millis[0], total_hits[{hits} hits], "
        f"stats[], search_type[QUERY_THEN_FETCH], total_shards[{shards}], "
        f"source[{json.dumps(body)}], id[],"
    )


def slow_7(body):
    return json.dumps(
        {
            "type": "index_search_slowlog",
            "timestamp": "2027-01-02T06:00:00,000-04:00",
            "component": "i.s.s.query",
            "message": "[shop][0]",
            "took": "1ms",
            "took_millis": "1",
            "total_hits": "3 hits",
            "total_shards": "1",
            "source": json.dumps(body),
        }
    )


def slow_8(
    body, *, index="shop", shard=0, shards=1, hits=3, phase="query", time=None, opaque_id=None
):
    fields = {
        "id": opaque_id,
        "message": f"[{index}][{shard}]",
        "source": json.dumps(json.dumps(body, ensure_ascii=False), ensure_ascii=False)[1:-1],
        "took": "946.6micros",
        "took_millis": 0,
        "total_hits": f"{hits} hits",
        "total_shards": shards,
    }
    return json.dumps(
        {
            "@timestamp": time or "2027-01-02T10:00:00.000Z",
            "log.logger": f"index.search.slowlog.{phase}",
            "user.name": "shop-service",
            **{f"elasticsearch.slowlog.{name}": value for name, value in fields.items()},
        }
    )


def slow_request(body, *, hits="3 hits", shards=1, ms=0):
    """OpenSearch's line for a whole request."""
    return (
        f"[2027-01-02T10:00:00,{ms:03}][TRACE][c.s.r.slowlog] [node-1] took[0.9ms], "
        f"took_millis[0], phase_took_millis[{{expand=0, query=0, fetch=0}}], total_hits[{hits}], "
        f"search_type[QUERY_THEN_FETCH], shards[{{total:{shards}, successful:{shards}, skipped:0, "
        f"failed:0}}], source[{json.dumps(body)}], id[]request_id[]"
    )


def ubi(**fields):
    usual = {"query_id": "q1", "client_id": "c1", "timestamp": "2027-01-02T10:00:00Z"}
    return json.dumps(usual | fields)


def filebeat(line, **fields):
    about = {"log": {"offset": 0, "file": {"path": "/var/log/x.log"}}, "host": {"name": "web1"}}
    return json.dumps(
        {"@timestamp": "2027-01-02T10:00:05.000Z", "message": line, **about, **fields}
    )


def fluent_bit(line):
    return json.dumps({"@timestamp": 1798884005.25, "log": line + "\n"})


def vector(line):
    about = {"file": "/var/log/x.log", "host": "web1", "source_type": "file"}
    return json.dumps({"message": line, "timestamp": "2027-01-02T10:00:05.123456789Z", **about})


# For each format, lines that hold a search for `red shoes`, with 3 hits if the format has hits.
EXAMPLES = {
    "solr": [solr("q=red+shoes&wt=json"), solr("q={!edismax+v%3D$qq}&qq=red+shoes")],
    "access": [access_search("red shoes"), "shop.example:443 " + access_search("red shoes")],
    "elasticsearch": [
        write(shop_query("red shoes")) for write in (slow_text, slow_7, slow_8, slow_request)
    ],
    "ubi": [ubi(user_query="red shoes", query="{}", query_response_hit_ids=["a", "b", "c"])],
}
