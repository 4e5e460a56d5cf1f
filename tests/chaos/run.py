"""Three workers count through faults, and must end equal to the reference.

python -m tests.chaos.run [--redis sentinel] --searches 1000000 --faults 104 --rounds 4 --seed 1
"""

import asyncio
import itertools
import random
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from stream.core.count_config import parse_windows
from stream.store.connection import Connection
from stream.store.shards import Shards
from tests.chaos.failovers import FAILOVERS
from tests.chaos.faults import BuilderFaults, ClusterFaults, OneRedisFaults, WorkerFaults
from tests.chaos.operations import Operations
from tests.chaos.traffic import WINDOWS, Traffic
from tests.support.apache_kafka import ApacheKafka
from tests.support.deployment import Deployment
from tests.support.redis_servers import RedisCluster, RedisServer
from tests.support.server_process import wait_until

_CATCH_UP_S = 900
_SHORTEST_WINDOW_EMPTY_S = 22
DEPLOYMENTS = {
    "one": (RedisServer, OneRedisFaults),
    "cluster": (partial(RedisCluster, replicas=True), ClusterFaults),
    **FAILOVERS,
}


def run_chaos(folder, *, redis, searches, faults, rounds, seed):
    """Returns how often each fault struck.

    A wipe makes the workers count everything again, which would hide any harm done before it.
    So does a clock that stays wrong. Each round starts with one of them, and ends with a
    comparison. Before each fault, the operator does something.
    """
    chance, traffic, struck = random.Random(seed), Traffic(seed, searches), Counter()
    with ExitStack() as stack:
        kafka = stack.enter_context(ApacheKafka(folder / "kafka"))
        start_redis, redis_faults = DEPLOYMENTS[redis]
        redis = stack.enter_context(start_redis(folder / "redis"))
        deployment = stack.enter_context(
            Deployment(folder, kafka, redis.url, "--windows", WINDOWS, partitions=6)
        )
        on_workers = WorkerFaults(deployment, chance)
        on_redis = redis_faults(redis, chance)
        endpoint = deployment.endpoint()
        kinds = [on_workers.kill_9, on_workers.freeze, on_workers.join_and_leave]
        kinds += [on_workers.restart_broker, *on_redis.kinds]
        on_builder = BuilderFaults(endpoint)
        kinds += [on_builder.kill_builder, on_builder.freeze_builder]
        plan = itertools.chain.from_iterable(
            chance.sample(kinds, len(kinds)) for _ in itertools.count()
        )
        operations = Operations(
            deployment, endpoint, traffic, chance, redis.url, parse_windows(WINDOWS)
        )
        to_do = itertools.cycle(operations.kinds)
        per_round = faults // rounds
        portion = -(-searches // (per_round * rounds * 2))

        def meanwhile():
            deployment.send(traffic.searches(portion))
            time.sleep(chance.uniform(0, 1))

        def wipe(meanwhile):
            meanwhile()
            on_redis.wipe()

        for number in range(1, rounds + 1):
            first = wipe if number % 2 else operations.long_leap
            for fault in [first, *itertools.islice(plan, per_round - 1)]:
                meanwhile()
                next(to_do)()
                fault(meanwhile)
                struck[fault.__name__] += 1
                assert all(w.running for w in [*on_workers.workers, endpoint]), fault.__name__
            grams = _compare(deployment, endpoint, operations, redis.url, traffic.expected())
            print(
                f"round {number}: {deployment.sent:,} messages, {grams:,} grams equal", flush=True
            )
    return struck


def _compare(deployment, endpoint, operations, redis_url, expected):
    sent = deployment.sent + operations.rows_loaded
    quiet_at = time.monotonic() + _SHORTEST_WINDOW_EMPTY_S
    endpoint.wait_until_read(sent, _CATCH_UP_S)
    wait_until(lambda: time.monotonic() > quiet_at, "the shortest window to empty")
    stored = asyncio.run(_stored_counts(redis_url))
    wrong = [g for g in {*stored, *expected} if stored.get(g) != expected.get(g)]
    assert not wrong, (len(wrong), [(g, stored.get(g), expected.get(g)) for g in wrong[:5]])
    status = endpoint.get("/status")
    assert (status["read"], status["forgetting"]) == (sent, 0), status
    assert set(status["dropped"]) <= {"keystroke", "forgotten"}, status
    for title in operations.titles:
        assert title in endpoint.texts(title[:-2])
    for kind, letter in [("query", "q"), *zip("123", "123", strict=True)]:
        over_floor = {g[1:]: c[-1] for g, c in expected.items() if g[0] == letter and c[-1] >= 3}
        differing = endpoint.top(kind).items() ^ over_floor.items()
        assert not differing, (f"/top for {kind}", len(differing), sorted(differing)[:10])
    return len(stored)


async def _stored_counts(redis_url):
    connection = await Connection.open(redis_url)
    try:
        return await Shards(connection, 0, parse_windows(WINDOWS)).counts(1)
    finally:
        await connection.close()


@click.command(help=__doc__)
@click.option("--redis", type=click.Choice(list(DEPLOYMENTS)), default="one")
@click.option("--searches", default=1_000_000)
@click.option("--faults", default=104)
@click.option("--rounds", default=4)
@click.option("--seed", default=1)
@click.option("--keep", type=Path, help="Keep the servers' logs and data in this folder.")
def main(keep, **options):
    with tempfile.TemporaryDirectory(prefix="querygram-chaos-") as folder:
        struck = run_chaos(keep or Path(folder), **options)
    print(f"Equal to the reference after {struck.total()} faults: {dict(struck)}")


if __name__ == "__main__":
    main()
