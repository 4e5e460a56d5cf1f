"""The operator's rules, on every route, and through the loss of Redis."""

import json
import time

import pytest
import redis

from tests.support.server_process import wait_until
from tests.support.service import by_users, produce, querygram, running

PROMISED_S = 1


@pytest.fixture
def service(tmp_path):
    with running(tmp_path, "--processes", 2) as service:
        yield service


def send(service, searches):
    status = service.get("/status")
    produce(status["kafka"], searches)
    service.wait_until_read(status["read"] + len(searches))


def wipe_and_refill(service):
    status = service.get("/status")
    with redis.from_url(status["redis"]) as client:
        client.flushall()
    service.wait_until_read(status["read"])


def words_on_every_route(service):
    texts = [text for kind in ("query", "1", "2", "3") for text in service.top(kind)]
    for typed in ("", "a", "as", "ass", "asa", "wild ", "wild a", "other wild ", "cla"):
        texts += [
            text.removeprefix(typed) if typed[-1:] == " " else text for text in service.texts(typed)
        ]
        texts += service.texts(typed, "/trending") + service.get("/opensearch", q=typed)[1]
        texts += [word["text"] for word in service.get("/next", q=typed)["words"]]
    report = service.get("/reports/top", kind="query")
    texts += [row[report["columns"][0]] for row in report["rows"]]
    return {word for text in texts for word in text.split()}


def test_a_block_hides_a_whole_word_everywhere_until_it_is_lifted(tmp_path):
    with running(tmp_path, "--profanity", "off") as service:
        send(service, by_users("wild ass", 4) + by_users("assay") + by_users("class"))
        assert "ass" in words_on_every_route(service)

        service.querygram("block", "ass")
        time.sleep(PROMISED_S)
        assert "wild ass" not in service.texts("wild ")
        for _ in range(2):
            words = words_on_every_route(service)
            assert "ass" not in words
            assert {"assay", "class"} <= words
            wipe_and_refill(service)

        service.querygram("unblock", "ASS")
        assert service.top()["wild ass"] == 4


def test_a_forgotten_user_stays_gone_after_a_replay(service):
    searches = by_users("rare illness", 4)
    send(service, searches)
    assert service.post("/forget", {"user": searches[0]["user"]})["removed"] == 4
    assert service.top() == {"rare illness": 3}
    send(service, searches)
    wipe_and_refill(service)
    assert service.top() == {"rare illness": 3}
    assert searches[0]["user"] not in json.dumps(service.get("/rules"))


def test_a_forgotten_text_leaves_redis_and_stays_out(service):
    send(service, by_users("jane roe address") + by_users("home address"))
    service.querygram("forget", "--text", "Jane Roe")
    for _ in range(2):
        assert set(service.top()) == {"home address"}
        assert "jane roe" not in service.top("2")
        wipe_and_refill(service)


def test_a_pin_comes_first_and_can_be_removed(service):
    send(service, by_users("sofa bed"))
    pin = {"action": "pin", "text": "Sofa sale"}
    service.post("/rules", pin)
    first = service.get("/suggest", q="so")["suggestions"][0]
    assert (first["text"], first["source"]) == ("Sofa sale", "pinned")
    assert service.request("DELETE", "/rules", json=pin).is_success
    wait_until(lambda: service.texts("so")[0] == "sofa bed", "the pin to go", 5)


def test_rules_outlive_a_restart_with_an_empty_redis(service):
    service.querygram("block", "sofa")
    with redis.from_url(service.get("/status")["redis"]) as client:
        service._process.send_signal(15)
        client.flushall()
    service.restart()
    assert service.get("/rules") == {"rules": [{"action": "block", "text": "sofa"}]}


def test_rules_can_be_exported_and_imported(tmp_path):
    querygram(tmp_path, "block", "red sofa", "--segment", "shop")
    querygram(tmp_path, "pin", "lamp")
    exported = querygram(tmp_path, "rules", "export").stdout
    querygram(tmp_path, "rules", "import", "-", "--data-dir", "other", input=exported)
    assert querygram(tmp_path, "rules", "export", "--data-dir", "other").stdout == exported
    assert len(json.loads(exported)["rules"]) == 2
