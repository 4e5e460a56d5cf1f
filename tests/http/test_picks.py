"""POST /picks, over two processes."""

import json
import re

import httpx
import pytest

from stream.store.picks import MAX_VARIANTS
from tests.support.server_process import wait_until


def send(service, **pick):
    """As sendBeacon does, and on a new connection, so that the processes take turns."""
    headers = {"content-type": "text/plain;charset=UTF-8", "origin": "https://shop.example"}
    url, body = f"{service.url}/picks", json.dumps(pick)
    return httpx.post(url, content=body, headers=headers, trust_env=False, verify=False)


def use_by_variant(service, lists, **parameters):
    def variants():
        return {use.pop("variant"): use for use in service.get("/picks", **parameters)["variants"]}

    wait_until(lambda: sum(use["lists"] for use in variants().values()) >= lists, "the picks", 10)
    return variants()


def test_picks_give_the_rate_position_and_keystrokes_of_each_variant(service):
    answer = send(service, position=1, source="query", typed=3, length=13, variant="a")
    assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (204, "*")
    send(service, position=4, source="history", typed=2, length=7, variant="a", segment="fr")
    send(service, position=None, typed=10, length=10, variant="a")
    send(service, typed=20, variant="a")
    send(service, variant="b")
    use = use_by_variant(service, 5)
    assert use["a"] == {
        "lists": 4,
        "picks": 2,
        "pick_rate": 0.5,
        "mean_position": 2.5,
        "keystrokes_saved": 15,
        "share_saved": 0.3,
        "sources": {"query": 1, "history": 1},
    }
    assert (use["b"]["pick_rate"], use["b"]["mean_position"]) == (0, None)
    assert use_by_variant(service, 1, segment="fr")["a"]["mean_position"] == 4
    expected = {
        'querygram_lists_total{variant="a"} 4.0',
        'querygram_picks_total{source="history",variant="a"} 1.0',
        'querygram_pick_positions_total{variant="a"} 5.0',
        'querygram_keystrokes_saved_total{variant="a"} 15.0',
        'querygram_search_characters_total{variant="a"} 50.0',
    }
    wait_until(
        lambda: expected <= set(service.http.get("/metrics").text.splitlines()), "the metrics", 10
    )


def test_strangers_can_make_few_labels_and_no_segments(service):
    before = sum(use["lists"] for use in use_by_variant(service, 0).values())
    for n in range(150):
        service.http.post("/picks", json={"variant": f"v{n}", "segment": f"s{n}"})
    use = use_by_variant(service, before + 150)
    assert sum(own["lists"] for own in use.values()) == before + 150
    assert use["other"]["lists"] >= 150 - MAX_VARIANTS
    assert len(set(re.findall(r'variant="(.*?)"', service.http.get("/metrics").text))) <= 22
    assert service.get("/picks", segment="s1")["variants"] == []


@pytest.mark.parametrize(
    ("pick", "status", "cause"),
    [
        ({"text": "sofa"}, 400, "text"),
        ({"position": 101}, 400, "position"),
        ({"typed": -1}, 400, "typed"),
        ({"source": "mine"}, 400, "source"),
        ({"variant": 'a"} 1'}, 400, "variant"),
        ({"variant": "a\n"}, 400, "variant"),
        ({"segment": "s" * 3_000}, 413, "2,048"),
    ],
)
def test_a_bad_pick_is_refused(service, pick, status, cause):
    answer = send(service, **pick)
    assert answer.status_code == status
    assert cause in answer.json()["error"]


def test_only_the_operator_reads_them(service):
    answer = service.request("GET", "/picks", token=None)
    assert answer.status_code == 401
    assert "access-control-allow-origin" not in answer.headers
    assert service.http.options("/picks").headers["access-control-allow-methods"] == "POST"
