"""Writes released_store.json.gz: every key of a small store, as version 0.2 wrote it.

    git archive 673f984 | tar -x -C /tmp/released
    cd /tmp/released && python - THIS_FOLDER/released_store.json.gz < THIS_FOLDER/released_store.py

It uses the modules of that version, so it doesn't run on today's.
"""

import asyncio
import gzip
import json
import random
import sys
import tempfile
import time
from pathlib import Path

import redis

from stream.core.count_config import CountConfig
from stream.store.connection import Connection
from stream.store.shards import Shards
from tests.support.labelled import as_conll, sentences
from tests.support.service import by_users, querygram, running

WORDS = ["red", "wool", "sofa", "café", "lamp", "東京", "wuximab", "dose"]
GROWING_LIST = "desk\ndesk\ndesk\nstool\n"


def searches(chance, number):
    return [
        {
            "query": " ".join(chance.choices(WORDS, range(8, 0, -1), k=chance.randint(1, 3))),
            "user": f"u{chance.randrange(300)}",
            "time": time.time() - chance.choice([60, 5 * 3_600, 9 * 86_400]) - chance.random() * 99,
            "segment": chance.choice(["default"] * 5 + ["shop"]),
            "hits": chance.choice([0, *[7] * 9]),
        }
        for _ in range(number)
    ]


def fill(folder, service):
    chance = random.Random(0)
    (folder / "log.jsonl").write_text("\n".join(map(json.dumps, searches(chance, 400))))
    service.querygram("load", "log.jsonl", "--entity-model", "model", "--voter-key", "key")
    service.querygram("load", "-", "--voter-key", "key", input=GROWING_LIST)
    # The Persian and the Arabic kaf, which that version kept apart.
    service.post_searches(searches(chance, 400) + by_users("کتاب", 2) + by_users("كتاب", 2))
    service.querygram("seed", "-", "--name", "titles", input="salon chair\nsalon cart\n")
    for rule in (["block", "lamp"], ["block", "کیف"], ["pin", "Winter sale"], ["forget", "rug"]):
        service.querygram(*rule)
    service.querygram("forget", "--user", "u7", "--voter-key", "key")


async def counts_at(url, now_ms):
    connection = await Connection.open(url)
    counts = await Shards(connection, 0, CountConfig().windows_s, lambda: now_ms).counts(1)
    await connection.close()
    return counts


def commands_for(client):
    """Those that make every key again. Feeds are left out: they last for seconds."""
    for key in client.scan_iter():
        if client.type(key) == b"hash":
            yield ["HSET", key, *(part for pair in client.hgetall(key).items() for part in pair)]
        elif client.type(key) == b"zset":
            for member, score in client.zrange(key, 0, -1, withscores=True):
                yield ["ZADD", key, b"%d" % score, member]


def main(target):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "train").write_text(as_conll(sentences(200)))
        querygram(folder, "entities", "train", "train", "--out", "model")
        with running(folder, "--entity-model", "model", "--voter-key", "key") as service:
            fill(folder, service)
            status, now_ms = service.get("/status"), time.time_ns() // 1_000_000
            commands = commands_for(redis.Redis.from_url(status["redis"]))
            store = {
                "now_ms": now_ms,
                "read": status["read"],
                "rules": service.get("/rules")["rules"],
                "counts": asyncio.run(counts_at(status["redis"], now_ms)),
                "commands": [[c[0], *(part.decode("latin-1") for part in c[1:])] for c in commands],
            }
    Path(target).write_bytes(gzip.compress(json.dumps(store).encode()))


if __name__ == "__main__":
    main(sys.argv[1])
