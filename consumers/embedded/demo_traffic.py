"""Made-up searches for the demo: a few weeks of history, then a steady flow with a trend."""

import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from confluent_kafka import Producer

_CONDITIONS = [
    "heart failure",
    "diabetes",
    "high blood pressure",
    "asthma",
    "migraine",
    "back pain",
    "heart attack",
    "breast cancer",
    "kidney stones",
    "heart murmur",
    "sleep apnea",
    "arthritis",
    "covid-19",
    "anemia",
    "hearing loss",
    "ménière's disease",
    "heartburn",
    "eczema",
    "depression",
    "vitamin d deficiency",
]
_ASPECTS = ("", "symptoms", "treatment", "diet", "in children", "causes", "and exercise")
_TRENDS = ("measles vaccine", "heat stroke symptoms", "tick bite rash")
_MISTAKES = ("diabeties", "astma inhaler", "hart failure")
_USERS = 5_000
_HISTORY = 8_000
_HISTORY_S = 28 * 86_400
_PER_SECOND = 20


@contextmanager
def demo_traffic(broker: str, topic: str) -> Iterator[None]:
    stop = threading.Event()
    sender = threading.Thread(target=_send, args=(broker, topic, stop), daemon=True)
    sender.start()
    try:
        yield
    finally:
        stop.set()
        sender.join()


def _send(broker: str, topic: str, stop: threading.Event) -> None:
    chance = random.Random(0)
    producer = Producer({"bootstrap.servers": broker, "log_level": 0})

    def send(query: str, age_s: float = 0, hits: int = 25) -> None:
        user = f"u{chance.randrange(_USERS)}"
        search = {"query": query, "user": user, "time": time.time() - age_s, "hits": hits}
        producer.produce(topic, msgspec.json.encode(search), key=user)

    for _ in range(_HISTORY):
        send(_ordinary_query(chance), chance.uniform(0, _HISTORY_S))
    while not stop.wait(1 / _PER_SECOND):
        draw = chance.random()
        if draw < 0.03:
            send(chance.choice(_MISTAKES), hits=0)
        else:
            send(chance.choice(_TRENDS) if draw < 0.25 else _ordinary_query(chance))
        producer.poll(0)
    producer.purge()


def _ordinary_query(chance: random.Random) -> str:
    def zipf(choices: list[str] | tuple[str, ...]) -> str:
        return chance.choices(choices, [1 / rank for rank in range(1, len(choices) + 1)])[0]

    return f"{zipf(_CONDITIONS)} {zipf(_ASPECTS)}".strip()
