"""The worker on Apache Kafka."""

import json

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition

from tests.support import apache_kafka as broker
from tests.support.deployment import Deployment, metric, wait_for_top
from tests.support.server_process import wait_until
from tests.support.service import as_message, by_users, produce

pytestmark = pytest.mark.servers


def test_every_codec_is_read_and_offsets_reach_lag_tools(deployment):
    deployment.worker()
    codecs = ["none", "gzip", "snappy", "lz4", "zstd"]
    for codec in codecs:
        deployment.send(by_users(f"packed {codec}", 50), compression_type=codec, linger_ms=50)
    wait_for_top(deployment.endpoint(), {f"packed {codec}": 50 for codec in codecs})

    group = f"querygram-{deployment.topic}"
    tool = Consumer({"bootstrap.servers": deployment.kafka.address, "group.id": group})
    partitions = [TopicPartition(deployment.topic, number) for number in range(4)]
    wait_until(lambda: sum(p.offset for p in tool.committed(partitions)) == 250, "the commit")
    tool.close()


def test_aborted_records_do_not_count(deployment):
    worker, endpoint = deployment.worker(), deployment.endpoint()
    options = {"bootstrap.servers": deployment.kafka.address, "transactional.id": deployment.topic}
    producer = Producer(options)
    producer.init_transactions()
    for query in ("kept", "aborted", "kept too", "aborted too"):
        producer.begin_transaction()
        for search in by_users(query, 9):
            producer.produce(deployment.topic, as_message(search), search["user"])
        producer.flush()
        producer.abort_transaction() if "aborted" in query else producer.commit_transaction()
    wait_for_top(endpoint, {"kept": 9, "kept too": 9})
    wait_until(lambda: metric(worker, "querygram_consumer_lag") == 0, "no lag")
    assert endpoint.get("/status")["read"] == 18


@pytest.mark.parametrize(
    ("protocol", "mechanism"),
    [
        ("SSL", "PLAIN"),
        ("SASL_PLAINTEXT", "PLAIN"),
        ("SASL_PLAINTEXT", "SCRAM-SHA-256"),
        ("SASL_SSL", "SCRAM-SHA-512"),
    ],
)
def test_posts_searches_and_rules_go_over_tls_and_sasl(deployment, protocol, mechanism):
    kafka = deployment.kafka
    files = kafka.certificates
    deployment.flags += [
        *("--kafka", kafka.addresses[protocol], "--kafka-protocol", protocol),
        *("--kafka-mechanism", mechanism, "--kafka-ca-file", files.ca_file),
        *("--kafka-username", broker.USERNAME, "--kafka-password", broker.PASSWORD),
        *("--kafka-cert-file", files.cert_file, "--kafka-key-file", files.key_file),
    ]
    worker, endpoint = deployment.worker(), deployment.endpoint()
    endpoint.post("/rules", {"action": "block", "text": "lamp"})
    endpoint.post_searches(by_users("sofa") + by_users("lamp"))
    assert endpoint.top() == {"sofa": 3}
    assert sum(kafka.end_offsets(deployment.topic).values()) == 6
    shown = worker.log.read_text() + endpoint.log.read_text() + str(endpoint.get("/status"))
    assert broker.PASSWORD not in shown
    assert "test-voter-key" not in shown


def test_a_wrong_password_gives_one_line_without_it(deployment):
    flags = ("--kafka", deployment.kafka.addresses["SASL_PLAINTEXT"])
    flags += ("--kafka-protocol", "SASL_PLAINTEXT", "--kafka-username", broker.USERNAME)
    error = deployment.querygram(
        "worker", *flags, "--kafka-password", "hunter2", check=False
    ).stderr
    assert error.count("\n") == 1
    assert "uthentication" in error
    assert "hunter2" not in error


def test_unkeyed_searches_count_exactly_across_workers(deployment):
    workers = [deployment.worker(), deployment.worker()]
    endpoint = deployment.endpoint()

    def both_have_counted():
        deployment.send(by_users("sofa", 40), keyed=False, sticky_partitioning_linger_ms=0)
        endpoint.wait_until_read(deployment.sent)
        return all(metric(worker, "querygram_searches_counted_total") for worker in workers)

    wait_until(both_have_counted, "both workers to count")
    assert endpoint.top() == {"sofa": 40}


def test_a_topic_that_is_made_again_is_read_from_its_start(deployment):
    deployment.worker()
    endpoint = deployment.endpoint()
    deployment.send(by_users("sofa", 40))
    wait_for_top(endpoint, {"sofa": 40})
    deployment.kafka.delete_topic(deployment.topic)
    deployment.kafka.create_topic(deployment.topic, 6)
    deployment.send(by_users("lamp", 90))
    wait_for_top(endpoint, {"sofa": 40, "lamp": 90})


def test_deleted_records_and_a_short_retention_are_reported(tmp_path, apache_kafka, redis_server):
    config = {"retention.ms": "86400000"}
    with Deployment(
        tmp_path, apache_kafka, redis_server.url, partitions=1, topic_config=config
    ) as it:
        worker, endpoint = it.worker(), it.endpoint()
        it.send(by_users("sofa"))
        wait_for_top(endpoint, {"sofa": 3})
        worker.stop()
        it.send(by_users("gone", 7))
        apache_kafka.delete_records(it.topic)
        it.send(by_users("lamp"))
        worker.start()
        wait_for_top(endpoint, {"sofa": 3, "lamp": 3})
        assert metric(worker, "querygram_records_lost_total") == 7
        assert metric(worker, "querygram_kafka_retention_short") == 1


def test_sigterm_drains_what_is_settling(deployment):
    worker, endpoint = deployment.worker("--settle", 4), deployment.endpoint()
    deployment.send(by_users("sofa"))
    wait_until(lambda: metric(worker, "querygram_consumer_lag") == 3, "the searches to be read")
    worker.stop()
    assert endpoint.top() == {"sofa": 3}
    assert endpoint.get("/status")["workers"] == 0


def test_several_topics_count_together_and_one_can_be_added(deployment):
    worker, endpoint = deployment.worker(), deployment.endpoint()
    deployment.send(by_users("sofa", 30))
    wait_for_top(endpoint, {"sofa": 30})
    worker.stop()

    other = f"{deployment.topic}.app"
    deployment.kafka.create_topic(other, 3)
    produce(deployment.kafka.address, by_users("sofa", 40) + by_users("lamp", 9), other)
    deployment.flags += ["--topic", f"{deployment.topic}, {other}"]
    deployment.worker(), deployment.worker()
    deployment.endpoint().post_searches(by_users("desk"), wait=False)
    expected = {"sofa": 40, "lamp": 9, "desk": 3}
    wait_for_top(endpoint, expected)
    endpoint.wait_until_read(82)
    assert endpoint.get("/status")["read"] == 82
    assert sum(deployment.kafka.end_offsets(deployment.topic).values()) == 33
    assert json.loads(deployment.querygram("rebuild", "--json").stdout)["read"] == 82
    wait_for_top(endpoint, expected)
