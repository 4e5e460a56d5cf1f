"""Searches sent to real servers, and the suggestions from the logs that those servers wrote."""

import json
import shutil
import time

import httpx
import pytest

from stream.core.search import Reason, Search
from stream.core.settings import Settings
from stream.reading.files import LogFile
from tests.reading.server_lines import BROWSER
from tests.support.ports import HOST, free_port, is_listening
from tests.support.server_process import ServerProcess, wait_until
from tests.support.service import querygram
from tests.support.solr import Solr

pytestmark = pytest.mark.servers

TYPED = ["red shoes", "café crème", "100% wool & silk", '"oak desk" = small', "北京天气"]

NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
  uwsgi_temp_path .; scgi_temp_path .;
  log_format as_json escape=json '{{"time_iso8601":"$time_iso8601","remote_addr":"$remote_addr",'
    '"request":"$request","status":$status,"http_user_agent":"$http_user_agent"}}';
  access_log access.log combined;
  access_log access.json as_json;
  server {{ listen {host}:{port}; location / {{ return 200; }} }}
}}
"""


def rows_of(path, **chosen):
    with LogFile(str(path), Settings(**chosen)) as log:
        return list(log.rows())


def assert_suggested(log, *flags):
    """`load` and `suggest`, in a new store."""
    folder = log.with_name(f"store-of-{log.name}")
    folder.mkdir()
    querygram(folder, "load", log, *flags)
    found = json.loads(querygram(folder, "suggest", "--json", "").stdout)["suggestions"]
    assert {
        one["text"]: one["count"] for one in found if one["source"] == "query"
    } == dict.fromkeys(
        ["red shoes", "café crème", "100% wool & silk", "oak desk small", "北京天气"], 3
    )


def send_to_nginx(directory):
    port = free_port()
    (directory / "nginx.conf").write_text(NGINX.format(host=HOST, port=port))
    nginx = shutil.which("nginx") or "/usr/sbin/nginx"
    command = [nginx, "-p", directory, "-c", "nginx.conf", "-e", "error.log"]
    with (
        ServerProcess(directory, command, lambda: is_listening(port)),
        httpx.Client(base_url=f"http://{HOST}:{port}", trust_env=False) as http,
    ):
        for agent in (f"{BROWSER} 1", f"{BROWSER} 2", f'{BROWSER} "3"', "Googlebot/2.1"):
            for text in TYPED:
                http.get("/search", params={"q": text}, headers={"User-Agent": agent})
        http.get("/suggest?q=re")
        http.get("/healthz")


def send_to_solr(directory):
    with Solr(directory) as solr:
        solr.index(TYPED)
        for user in range(3):
            for text in [*TYPED, "zebra"]:
                solr.select(text, uid=user)
        solr.select("*:*")
        wait_until(lambda: "q=*:*" in solr.request_log.read_text(), "Solr's log")
    return solr.request_log


def test_nginx_logs_become_suggestions(tmp_path):
    send_to_nginx(tmp_path)
    for name in ("access.log", "access.json"):
        rows = rows_of(tmp_path / name)
        searches, drops = rows[:15], rows[15:]
        assert [search.query for search in searches] == TYPED * 3
        assert len({search.user for search in searches}) == 3
        assert abs(searches[0].time_ms / 1000 - time.time()) < 60
        assert [drop.reason for drop in drops] == [Reason.CRAWLER] * 5 + [Reason.NOT_A_SEARCH] * 2
        assert_suggested(tmp_path / name)


def test_solrs_log_becomes_suggestions_with_users_hits_and_core(tmp_path):
    log = send_to_solr(tmp_path)
    rows = rows_of(log, user_field="uid", index_segments={"products": "shop"})
    searches = [row for row in rows if isinstance(row, Search)]
    assert [(s.query, s.user, s.segment, s.hits > 0) for s in searches] == [
        (text, str(user), "shop", text != "zebra")
        for user in range(3)
        for text in [*TYPED, "zebra"]
    ]
    assert abs(searches[0].time_ms / 1000 - time.time()) < 300
    assert_suggested(log, "--user-field", "uid")
