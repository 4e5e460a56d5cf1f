"""Workers and endpoints while Redis is down, full, wiped, restored or locked."""

import shutil
import time

import pytest

from tests.support import redis_servers
from tests.support.deployment import Deployment, metric, wait_for_top
from tests.support.redis_servers import RedisServer
from tests.support.server_process import answers, wait_until
from tests.support.service import by_users

pytestmark = pytest.mark.servers


def test_an_outage_serves_stale_answers_then_503_and_loses_nothing(deployment, redis_server):
    worker, endpoint = deployment.worker(), deployment.endpoint("--stale-for", 6)
    deployment.send(by_users("sofa"))
    wait_for_top(endpoint, {"sofa": 3})
    redis_server.client.shutdown(save=True)
    deployment.send(by_users("lamp"))
    time.sleep(2)
    assert endpoint.texts("so") == ["sofa"]
    assert answers(f"{endpoint.url}/readyz")

    wait_until(lambda: endpoint.http.get("/suggest").status_code == 503, "the stale time to end")
    assert "stale_for" in endpoint.http.get("/suggest").json()["error"]
    assert answers(f"{endpoint.url}/healthz")
    assert answers(f"{worker.url}/healthz")
    assert not answers(f"{worker.url}/readyz")
    redis_server.restart()
    wait_for_top(endpoint, {"sofa": 3, "lamp": 3})


def test_a_full_redis_makes_the_worker_wait_while_expiry_goes_on(deployment, redis_server):
    deployment.flags += ["--windows", "8s,1h"]
    worker, endpoint = deployment.worker(), deployment.endpoint()
    deployment.send(by_users("sofa"))
    wait_for_top(endpoint, {"sofa": 3})
    redis_server.client.config_set("maxmemory", 1)
    deployment.send(by_users("lamp"))
    wait_until(lambda: "is full" in worker.log.read_text(), "the worker to say so")
    wait_until(lambda: endpoint.top(window="8s") == {}, "expiry")
    assert endpoint.texts("so") == ["sofa"]
    assert endpoint.top() == {"sofa": 3}
    wait_until(lambda: metric(worker, "querygram_consumer_lag") == 3, "the lag to show")
    # It must stand through each new try, or an alert would start over.
    rewinds = metric(worker, "querygram_rewinds_total")
    while metric(worker, "querygram_rewinds_total") < rewinds + 2:
        assert metric(worker, "querygram_consumer_lag") == 3
    assert not answers(f"{worker.url}/readyz")
    wait_until(lambda: endpoint.get("/status")["warnings"], "status to say so")

    redis_server.client.config_set("maxmemory", 0)
    wait_for_top(endpoint, {"sofa": 3, "lamp": 3})


def test_a_redis_that_evicts_is_refused(deployment, redis_server):
    redis_server.client.config_set("maxmemory-policy", "allkeys-lru")
    for command in ("worker", "serve"):
        assert "noeviction" in deployment.querygram(command, check=False).stderr


def test_rules_and_settings_come_back_from_kafka_after_a_cold_wipe(deployment, redis_server):
    worker = deployment.worker("--windows", "2h")
    searches = by_users("sofa", 4) + by_users("lamp")
    deployment.send(searches)
    deployment.querygram("block", "lamp")
    deployment.querygram("forget", "--user", searches[0]["user"])
    worker.stop()
    redis_server.client.flushall()

    endpoint = deployment.endpoint()
    assert len(endpoint.get("/rules")["rules"]) == 2
    deployment.worker()
    endpoint.wait_until_read(7)
    assert endpoint.top() == {"sofa": 3}
    assert endpoint.get("/status")["windows"] == ["2h"]


def test_a_restored_backup_catches_up_and_keeps_later_rules(deployment, redis_server, tmp_path):
    deployment.worker()
    endpoint = deployment.endpoint()
    deployment.querygram("load", "-", input="desk\n" * 3)
    deployment.querygram("seed", "-", "--name", "titles", input="salon chair\n")
    deployment.send(by_users("sofa") + by_users("lamp"))
    endpoint.wait_until_read(9)
    redis_server.client.save()
    shutil.copy(redis_server.directory / "dump.rdb", tmp_path / "backup.rdb")
    deployment.send(by_users("rug"))
    deployment.querygram("block", "lamp")
    deployment.close()

    redis_server.kill()
    shutil.copy(tmp_path / "backup.rdb", redis_server.directory / "dump.rdb")
    redis_server.start()
    deployment.worker()
    endpoint = deployment.endpoint()
    wait_for_top(endpoint, {"desk": 3, "sofa": 3, "rug": 3})
    assert endpoint.texts("salon ch")[0] == "salon chair"


def test_redis_with_tls_and_the_documented_acl(tmp_path, apache_kafka):
    acl = "~qg:* +@read +@write +@scripting +@connection -@dangerous +info +time +script|load"
    with (
        RedisServer(tmp_path / "redis", tls=True, acl=acl) as server,
        Deployment(tmp_path, apache_kafka, server.url, "--settle", 0) as deployment,
    ):
        worker, endpoint = deployment.worker(), deployment.endpoint()
        endpoint.post_searches([*by_users("sofa", 40), b"\xff"])
        endpoint.post("/forget", {"user": "sofa #0"})
        assert endpoint.top() == {"sofa": 39}
        assert server.client.acl_log() == []
        shown = worker.log.read_text() + endpoint.log.read_text() + str(endpoint.get("/status"))
        assert redis_servers.PASSWORD not in shown


def test_seeds_and_loaded_files_come_back_after_a_wipe_but_not_after_a_reset(
    deployment, redis_server
):
    deployment.querygram("load", "-", input="stool\n" * 3)
    deployment.querygram("reset", "--yes")
    deployment.querygram("load", "-", input="desk\n" * 3 + "jane zyxwood hiv\n" * 3)
    for name in ("kept", "removed"):
        deployment.querygram("seed", "-", "--name", name, input=f"salon {name}\n")
    deployment.querygram("seed", "--remove", "removed")
    deployment.querygram("forget", "zyxwood")
    redis_server.client.flushall()

    deployment.worker()
    endpoint = deployment.endpoint()
    wait_for_top(endpoint, {"desk": 3})
    wait_until(lambda: endpoint.texts("salon ") == ["salon kept"], "the seed")
    assert endpoint.top("1") == {"desk": 3}
