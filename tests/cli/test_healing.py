"""`run` keeps what it has acknowledged, and gets over the faults of what it has started."""

import os
import signal

import redis

from consumers.embedded.kafka_broker import development_broker
from tests.support.server_process import answers, wait_until
from tests.support.service import by_users, produce, querygram, running


def redis_of(service):
    return redis.Redis.from_url(service.get("/status")["redis"])


def test_the_development_broker_loses_nothing_of_a_burst_on_one_partition(tmp_path):
    # Twice what the broker keeps, from one user and so under one key.
    burst = [{"query": "sofa", "user": "u", "padding": f"{n:0300}"} for n in range(30_000)]
    with running(tmp_path) as service:
        wait_until(lambda: service.get("/status")["workers"], "the worker")
        produce(service.get("/status")["kafka"], burst)
        # Stopped at once, it counts the rest first.
        service.restart()
        status = service.get("/status")
    assert (status["counted"], status["lost"]) == (len(burst), 0)
    assert "Traceback" not in service.log.read_text()


def test_the_embedded_redis_is_started_again_and_a_refused_rule_stays_refused(tmp_path):
    with running(tmp_path, "--stale-for", 2) as service:
        service.post_searches(by_users("sofa"))
        # While it can't read its own files it can't start, as while the disk is full.
        (manifest,) = tmp_path.glob("*/redis/appendonlydir/*.manifest")
        kept = manifest.read_bytes()
        manifest.write_text("spoilt")
        os.kill(redis_of(service).info()["process_id"], signal.SIGKILL)
        refusal = service.request("POST", "/rules", json={"action": "block", "text": "sofa"})
        assert refusal.status_code == 503
        wait_until(lambda: not answers(f"{service.url}/readyz"), "the probe to fail")

        manifest.write_bytes(kept)
        wait_until(lambda: answers(f"{service.url}/readyz"), "Redis to be back", 20)
        service.post_searches(by_users("lamp"))
        service.restart()
        assert service.top() == {"sofa": 3, "lamp": 3}


def test_an_empty_segment_is_an_error(tmp_path):
    with running(tmp_path) as service:
        for path, body in [
            ("/rules", {"action": "block", "text": "sofa"}),
            ("/rules", {"action": "forget-user", "text": "0" * 12}),
            ("/forget", {"text": "sofa"}),
            ("/forget", {"user": "u"}),
        ]:
            for segment in ("", " "):
                answer = service.request("POST", path, json={**body, "segment": segment})
                assert answer.status_code == 400, (path, body)
        assert service.get("/rules") == {"rules": []}


def test_a_worker_on_shared_servers_needs_a_voter_key(tmp_path, embedded_url):
    redis.Redis.from_url(embedded_url).flushall()
    with development_broker(["searches"], "group") as broker:
        flags = "--kafka", broker.address, "--redis-url", embedded_url
        result = querygram(tmp_path, "worker", *flags, check=False)
    assert result.returncode == 1
    assert "set voter_key" in result.stderr
    assert not list(tmp_path.rglob("voter_key"))
