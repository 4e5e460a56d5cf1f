"""One Apache Kafka broker in KRaft mode, from Maven Central."""

import os
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from confluent_kafka import KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic, OffsetSpec

from tests.support.certificates import Certificates
from tests.support.maven import JAVA, class_path
from tests.support.ports import HOST, free_port, is_listening
from tests.support.server_process import ServerProcess, wait_until

USERNAME = "querygram"
PASSWORD = "kafka-test-password"
SCRAM = ("SCRAM-SHA-256", "SCRAM-SHA-512")
QUIET = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
SMALL_AND_QUICK_TO_START = ("-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
_CLUSTER_ID = "cXVlcnlncmFtLXRlc3RzMQ"
_LOGIN = "org.apache.kafka.common.security"

_SETTINGS = {
    "node.id": 1,
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "log.dirs": "data",
    "auto.create.topics.enable": "false",
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 500,
    # After kill -9, the controller waits this long before it lets the broker register again.
    "broker.session.timeout.ms": 3000,
    "broker.heartbeat.interval.ms": 250,
    "log.cleaner.dedupe.buffer.size": 8 * 2**20,
}


class ApacheKafka(ServerProcess):
    """`address` is plain text. With `secure`, `addresses` has one for each security protocol.

    SASL takes USERNAME and PASSWORD by PLAIN or SCRAM. TLS uses `certificates`; a client
    certificate is checked if one is sent. `settings` adds to the broker's configuration.
    """

    def __init__(
        self,
        directory: Path | str,
        *,
        secure: bool = False,
        settings: dict[str, object] | None = None,
        extra_classes: Sequence[Path] = (),
        jvm: Sequence[str] = SMALL_AND_QUICK_TO_START,
    ) -> None:
        protocols = ["PLAINTEXT", *(["SSL", "SASL_PLAINTEXT", "SASL_SSL"] if secure else [])]
        self.port = free_port()
        self.addresses = {protocol: f"{HOST}:{free_port()}" for protocol in protocols}
        self.address = self.addresses["PLAINTEXT"] = f"{HOST}:{self.port}"
        classes = os.pathsep.join(map(class_path, [JAVA / "kafka", *extra_classes]))
        java = ["java", *jvm, QUIET, "-cp", classes]
        super().__init__(directory, [*java, "kafka.Kafka", "server.properties"], self._answers)

        controller = f"{HOST}:{free_port()}"
        listeners = ",".join(f"{name}://{address}" for name, address in self.addresses.items())
        properties = {
            **_SETTINGS,
            "controller.quorum.voters": f"1@{controller}",
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": ",".join(
                ["CONTROLLER:PLAINTEXT", *(f"{name}:{name}" for name in protocols)]
            ),
            **(self._security() if secure else {}),
            **(settings or {}),
        }
        lines = (f"{name}={value}\n" for name, value in properties.items())
        (self.directory / "server.properties").write_text("".join(lines))
        users = [f"--add-scram={kind}=[name={USERNAME},password={PASSWORD}]" for kind in SCRAM]
        storage = ["kafka.tools.StorageTool", "format", "--ignore-formatted", "-t", _CLUSTER_ID]
        subprocess.run(
            [*java, *storage, "-c", "server.properties", *(users if secure else [])],
            cwd=self.directory,
            check=True,
            stdout=subprocess.DEVNULL,
        )

    def _security(self) -> dict[str, object]:
        self.certificates = Certificates(self.directory / "tls")
        keystore = self.directory / "tls" / "keystore.pem"
        keystore.write_text(
            self.certificates.key_file.read_text() + self.certificates.cert_file.read_text()
        )
        logins = {
            "plain": f'{_LOGIN}.plain.PlainLoginModule required user_{USERNAME}="{PASSWORD}";',
            **{kind.lower(): f"{_LOGIN}.scram.ScramLoginModule required;" for kind in SCRAM},
        }
        return {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": keystore.resolve(),
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.certificates.ca_file.resolve(),
            "ssl.client.auth": "requested",
            "sasl.enabled.mechanisms": ",".join(logins).upper(),
            **{
                f"listener.name.{listener}.{mechanism}.sasl.jaas.config": login
                for listener in ("sasl_plaintext", "sasl_ssl")
                for mechanism, login in logins.items()
            },
        }

    @cached_property
    def admin(self) -> AdminClient:
        return AdminClient(
            {"bootstrap.servers": self.address, "log_level": 0, "reconnect.backoff.max.ms": 200}
        )

    def _answers(self) -> bool:
        try:
            return is_listening(self.port) and bool(self.admin.list_topics(timeout=1).brokers)
        except KafkaException:
            return False

    def create_topic(
        self, topic: str, partitions: int = 4, config: dict[str, str] | None = None
    ) -> None:
        """Returns once every partition can be written. Keeps records for ever unless told."""
        new = NewTopic(topic, partitions, 1, config={"retention.ms": "-1", **(config or {})})
        self.admin.create_topics([new])[topic].result()

        def is_led() -> bool:
            try:
                return len(self.end_offsets(topic)) == partitions
            except KafkaException:
                return False

        wait_until(is_led, f"the leaders of {topic}")

    def delete_topic(self, topic: str) -> None:
        self.admin.delete_topics([topic])[topic].result()
        wait_until(lambda: topic not in self.admin.list_topics(timeout=10).topics, "the deletion")

    def end_offsets(self, topic: str) -> dict[int, int]:
        partitions = self.admin.list_topics(topic, timeout=10).topics[topic].partitions
        wanted = {TopicPartition(topic, number): OffsetSpec.latest() for number in partitions}
        ends = self.admin.list_offsets(wanted) if wanted else {}
        return {place.partition: end.result().offset for place, end in ends.items()}

    def delete_records(self, topic: str, before: dict[int, int] | None = None) -> None:
        """As retention would: drops records before each partition's offset, or all of them."""
        offsets = self.end_offsets(topic) if before is None else before
        places = [TopicPartition(topic, number, offset) for number, offset in offsets.items()]
        for deletion in self.admin.delete_records(places).values():
            deletion.result()
