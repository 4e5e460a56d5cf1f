"""Steady traffic that never repeats itself must not make any process grow.

python -m tests.chaos.soak --minutes 20
"""

import random
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import click
import psutil

from benchmarks.usage import memory_mb
from tests.support.apache_kafka import ApacheKafka
from tests.support.deployment import Deployment
from tests.support.redis_servers import RedisServer

_MOST_GROWTH = 1.1
_LOOKUPS_PER_SECOND = 30


def searches_of(second, number, chance):
    """New users all the time, and words that are popular for a while and then never again."""

    def word():
        if chance.random() < 0.2:
            return "".join(chance.choices("bcdfgklmnprstvz", k=8))
        return f"w{second + int(chance.paretovariate(0.4)) % 5_000}x"

    return [
        {
            "query": " ".join(word() for _ in range(chance.randint(1, 4))),
            "user": f"u{second * number // 4 + chance.randrange(20 * number)}",
        }
        for _ in range(number)
    ]


def soak(folder, seconds, rate):
    """Each program's memory in MB, as it goes."""
    chance, memory = random.Random(0), defaultdict(list)
    with (
        ApacheKafka(folder / "kafka") as kafka,
        RedisServer(folder / "redis") as redis,
        Deployment(folder, kafka, redis.url, "--windows", "20s,2m") as deployment,
    ):
        endpoint = deployment.endpoint()
        processes = {"worker": deployment.worker(), "Redis": redis}
        start = time.monotonic()
        for second in range(seconds):
            searches = searches_of(second, rate, chance)
            deployment.send(searches)
            for search in searches[:_LOOKUPS_PER_SECOND]:
                typed = search["query"][: chance.randrange(len(search["query"]) + 1)]
                endpoint.get(chance.choice(["/suggest", "/suggest", "/next", "/trending"]), q=typed)
            for name, process in processes.items():
                memory[name].append(psutil.Process(process.pid).memory_info().rss / 1e6)
            if second % 5 == 0:
                memory["builder and endpoint"].append(memory_mb(endpoint.pid))
            time.sleep(max(0, start + second + 1 - time.monotonic()))
        endpoint.wait_until_read(deployment.sent)
    return memory


@click.command(help=__doc__)
@click.option("--minutes", default=20)
@click.option("--rate", default=1_000, help="Searches a second.")
@click.option("--keep", type=Path, help="Keep the servers' logs and data in this folder.")
def main(minutes, rate, keep):
    with tempfile.TemporaryDirectory(prefix="querygram-soak-") as folder:
        memory = soak(keep or Path(folder), minutes * 60, rate)
    grown = []
    for name, samples in memory.items():
        size = len(samples) // 4
        quarters = [statistics.median(samples[n * size : (n + 1) * size]) for n in range(4)]
        print(f"{name}: median MB in each quarter:", *(f"{mb:.0f}" for mb in quarters))
        # In the first quarter, the window and the caches fill.
        if quarters[3] > _MOST_GROWTH * quarters[1]:
            grown.append(name)
    if grown:
        raise click.ClickException(f"memory grew in: {', '.join(grown)}")


if __name__ == "__main__":
    main()
