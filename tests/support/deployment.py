"""Workers and an endpoint, as in production, on a topic of their own."""

import secrets
from contextlib import ExitStack

from tests.support.server_process import wait_until
from tests.support.service import Service, WorkerProcess, produce, querygram


class Deployment(ExitStack):
    def __init__(self, directory, kafka, redis_url, *flags, partitions=4, topic_config=None):
        """With no partitions, the topic isn't made."""
        super().__init__()
        self.directory, self.kafka = directory, kafka
        self.topic = f"searches-{secrets.token_hex(4)}"
        self.flags = [
            *("--kafka", kafka.address, "--topic", self.topic, "--redis-url", redis_url),
            *("--voter-key", "test-voter-key", "--kafka-session-timeout", 3, *flags),
        ]
        self.sent = 0
        self._started = 0
        if partitions:
            kafka.create_topic(self.topic, partitions, topic_config)

    def worker(self, *flags, wait=True):
        folder = self._folder("worker")
        return self.enter_context(WorkerProcess(folder, *self.flags, *flags, wait=wait))

    def endpoint(self, *flags):
        folder = self._folder("endpoint")
        return self.enter_context(Service(folder, *self.flags, *flags, command="serve"))

    def querygram(self, command, *arguments, **options):
        return querygram(self.directory, command, *self.flags, *arguments, **options)

    def send(self, searches, **options):
        produce(self.kafka.address, searches, self.topic, **options)
        self.sent += len(searches)

    def _folder(self, role):
        self._started += 1
        return self.directory / f"{role}-{self._started}"


def metric(process, name):
    return process.metrics()[name]


def wait_for_top(endpoint, expected, timeout_s=60):
    def shows_it():
        answer = endpoint.request("GET", "/top", params={"limit": 100_000})
        return answer.is_success and expected == {
            gram["text"]: gram["count"] for gram in answer.json()["grams"]
        }

    wait_until(shows_it, f"/top to be {expected}", timeout_s)
