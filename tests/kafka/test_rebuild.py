import json
import threading

import pytest

from tests.support.deployment import wait_for_top
from tests.support.service import by_users

pytestmark = pytest.mark.servers


def test_rebuild_switches_settings_with_no_gap_and_keeps_seeds_and_rules(deployment, redis_server):
    deployment.worker()
    endpoint = deployment.endpoint()
    deployment.send(by_users("big red wool sofa", 5) + by_users("lamp"))
    deployment.querygram("block", "lamp")
    deployment.querygram("seed", "-", "--name", "titles", input="salon chair\n")
    wait_for_top(endpoint, {"big red wool sofa": 5})

    answers, done = [], threading.Event()

    def keep_asking():
        while not done.wait(0.01):
            answers.append(endpoint.texts("big r")[:1])

    asker = threading.Thread(target=keep_asking)
    asker.start()
    result = deployment.querygram("rebuild", "--order", 4, "--windows", "2h", "--json")
    deployment.send(by_users("rug"))
    wait_for_top(endpoint, {"big red wool sofa": 5, "rug": 3})
    done.set()
    asker.join()

    assert json.loads(result.stdout) == {"read": 8, "lost": []}
    assert {tuple(texts) for texts in answers} == {("big red wool sofa",)}
    assert endpoint.top("4", window="2h") == {"big red wool sofa": 5}
    assert endpoint.texts("salon ch")[0] == "salon chair"
    assert redis_server.client.keys("qg:*}:0:*") == []


def test_rebuild_keeps_what_kafka_lacks_or_else_asks(deployment, tmp_path):
    deployment.worker()
    endpoint = deployment.endpoint()
    (tmp_path / "old.txt").write_text("desk\n" * 3)
    deployment.querygram("load", "old.txt")
    deployment.send(by_users("sofa"))
    wait_for_top(endpoint, {"desk": 3, "sofa": 3})
    deployment.kafka.delete_records(deployment.topic)
    deployment.send(by_users("rug"))

    deployment.querygram("rebuild", "--order", 2)
    wait_for_top(endpoint, {"desk": 3, "sofa": 3, "rug": 3})

    # Votes can't be carried over to voters of another kind.
    refusal = deployment.querygram("rebuild", "--count", "searches", check=False)
    assert refusal.returncode == 1
    assert all(part in refusal.stderr for part in ("old.txt", "Kafka can't give back", "--yes"))
    wait_for_top(endpoint, {"desk": 3, "sofa": 3, "rug": 3})
    deployment.querygram("rebuild", "--count", "searches", "--yes")
    wait_for_top(endpoint, {"rug": 3})


def test_rebuild_reads_as_the_workers_do_and_never_switches_unasked_to_far_less(deployment):
    deployment.worker("--query-field", "terms", "--user-field", "who")
    endpoint = deployment.endpoint()
    deployment.send([{"terms": "sofa", "who": who, "other": 1} for who in "abc"])
    wait_for_top(endpoint, {"sofa": 3})
    deployment.querygram("rebuild", "--order", 2)
    assert (endpoint.top(), endpoint.get("/status")["order"]) == ({"sofa": 3}, 2)

    refusal = deployment.querygram("rebuild", "--query-field", "missing", check=False)
    assert (refusal.returncode, "most searches" in refusal.stderr) == (1, True)
    assert endpoint.top() == {"sofa": 3}
