"""A broker with an authorizer and stock auto-creation, and the permissions that the docs list."""

import re
from pathlib import Path

import pytest

from tests.support.apache_kafka import PASSWORD, USERNAME
from tests.support.deployment import Deployment, metric, wait_for_top
from tests.support.server_process import wait_until
from tests.support.service import by_users

pytestmark = pytest.mark.servers

DOC = (Path(__file__).parents[2] / "docs" / "kafka.md").read_text()


def documented(topic):
    return {
        (kind.lower(), name.replace("TOPIC", topic), operation)
        for kind, name, operations in re.findall(
            r"^\| (Topic|Group) \| `(.+?)` \| (.+?) \|", DOC, re.M
        )
        for operation in operations.split(", ")
    }


@pytest.fixture
def it(tmp_path, company_kafka, redis_server):
    """A deployment whose topics don't exist yet."""
    flags = ["--kafka", company_kafka.addresses["SASL_PLAINTEXT"], "--settle", 0]
    flags += ["--kafka-protocol", "SASL_PLAINTEXT"]
    flags += ["--kafka-username", USERNAME, "--kafka-password", PASSWORD]
    with Deployment(tmp_path, company_kafka, redis_server.url, *flags, partitions=0) as it:
        company_kafka.grant(documented(it.topic))
        yield it


def test_the_documented_permissions_carry_a_post_a_start_a_wipe_and_a_rebuild(it, redis_server):
    endpoint = it.endpoint()
    endpoint.post_searches(by_users("sofa") + by_users("lamp"), wait=False)
    assert it.kafka.describe(it.topic) == (12, 31)
    endpoint.post("/rules", {"action": "block", "text": "lamp"})
    (it.directory / "titles.txt").write_text("oak table\n")
    it.querygram("seed", "titles.txt")
    worker = it.worker()
    wait_for_top(endpoint, {"sofa": 3})

    # With no process left to remember the rule, it can come only from the backup.
    worker.stop(), endpoint.stop()
    redis_server.client.flushall()
    worker.start(), endpoint.start()
    endpoint.post_searches(by_users("desk"), wait=False)
    endpoint.wait_until_read(9)
    wait_for_top(endpoint, {"sofa": 3, "desk": 3})

    it.querygram("rebuild", "--order", 2)
    wait_until(lambda: endpoint.request("GET", "/status").json().get("order") == 2, "the switch")
    wait_for_top(endpoint, {"sofa": 3, "desk": 3})
    assert metric(worker, "querygram_kafka_retention_short") == 0
    assert "refuses" not in worker.log.read_text() + endpoint.log.read_text()


def without(it, kind, name, operation):
    permission = (kind, name.replace("TOPIC", it.topic), operation)
    assert permission in documented(it.topic)
    it.kafka.grant(documented(it.topic) - {permission})
    return f"Kafka refuses us {operation} on the {kind} {permission[1].replace('*', 'rules')}"


@pytest.mark.long
def test_a_refusal_at_the_start_names_the_resource_and_the_permission(it, redis_server):
    # In the order in which a first start needs them.
    for permission in [
        ("topic", "TOPIC-querygram-*", "Create"),
        ("topic", "TOPIC-querygram-*", "Write"),
        ("topic", "TOPIC", "Create"),
        ("topic", "TOPIC", "Read"),
        ("group", "querygram-TOPIC", "Read"),
        ("topic", "TOPIC-querygram-*", "Read"),
    ]:
        refusal = without(it, *permission)
        if permission == ("topic", "TOPIC-querygram-*", "Read"):
            redis_server.client.flushall()
        error = it.querygram("worker", check=False).stderr
        assert refusal in error.splitlines()[-1], error
        assert "Traceback" not in error


@pytest.mark.long
def test_a_refusal_at_work_is_named_and_waited_out(it):
    refusal = without(it, "topic", "TOPIC", "DescribeConfigs")
    worker, endpoint = it.worker(), it.endpoint()
    wait_until(lambda: metric(worker, "querygram_kafka_retention_short") == 1, "the alert")
    assert refusal in worker.log.read_text()

    refusal = without(it, "topic", "TOPIC-querygram-*", "DescribeConfigs")
    endpoint.post("/rules", {"action": "block", "text": "lamp"})
    assert refusal in endpoint.log.read_text()

    refusal = without(it, "topic", "TOPIC", "Write")
    answer = endpoint.request("POST", "/searches", json={"query": "sofa"})
    assert (answer.status_code, refusal in answer.text) == (503, True), answer.text
    it.kafka.grant(documented(it.topic))
    endpoint.post_searches(by_users("sofa"))

    refusal = without(it, "topic", "TOPIC", "Read")
    it.send(by_users("desk"))
    wait_until(lambda: refusal in worker.log.read_text(), "the refusal")
    assert refusal in it.querygram("rebuild", check=False).stderr
    it.kafka.grant(documented(it.topic))
    wait_for_top(endpoint, {"sofa": 3, "desk": 3})


@pytest.mark.long
def test_a_topic_that_is_deleted_under_a_worker_is_made_as_at_first(it):
    worker, endpoint = it.worker(), it.endpoint()
    endpoint.post_searches(by_users("sofa"))
    it.kafka.delete_topic(it.topic)
    wait_until(lambda: it.kafka.describe(it.topic), "the topic")
    assert it.kafka.describe(it.topic) == (12, 31)
    endpoint.post_searches(by_users("lamp"))
    assert endpoint.top() == {"sofa": 3, "lamp": 3}
    assert endpoint.get("/status")["read"] == 6
    assert "Traceback" not in worker.log.read_text()


@pytest.mark.parametrize("policy", ["delete", "compact,delete"])
def test_a_rules_topic_whose_records_would_expire_is_refused(it, policy):
    config = {"cleanup.policy": policy, "retention.ms": "604800000"}
    it.kafka.create_topic(f"{it.topic}-querygram-rules", 1, config)
    error = it.querygram("worker", check=False).stderr
    assert f"{it.topic}-querygram-rules has cleanup.policy={policy}" in error
