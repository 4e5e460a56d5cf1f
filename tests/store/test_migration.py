"""A store that version 0.2 wrote (see released_store.py) opens whole."""

import gzip
import json
from contextlib import asynccontextmanager, suppress
from itertools import count
from pathlib import Path

import msgspec

from consumers.rules import listed, remove_rules
from consumers.status import tally_of
from stream.counting.mending import mend
from stream.rules.rule import Rule
from stream.store import keys
from stream.store.backups import FileBackup
from stream.store.connection import Connection
from stream.store.store import Store
from tests.support.mortal import Killed, MortalConnection
from tests.support.service import querygram

RELEASED = json.loads(
    gzip.decompress(Path(__file__).with_name("released_store.json.gz").read_bytes())
)
PERSIAN, ARABIC = "کتاب", "كتاب"


def expected_counts():
    """Every count as it was, but for the two spellings that are now one search."""
    counts = {name: tuple(own) for name, own in RELEASED["counts"].items()}
    for kind in "q1":
        assert counts.pop(kind + PERSIAN) == counts[kind + ARABIC] == (2, 2, 2)
        counts[kind + ARABIC] = (4, 4, 4)
        counts[f"w{kind}{ARABIC}\t{PERSIAN}"] = (2, 2, 2)
    return counts


@asynccontextmanager
async def released_redis(url):
    connection = await Connection.open(url)
    try:
        await connection.call("FLUSHALL")
        await connection.call_all(
            [
                (command, key, *(part.encode("latin-1") for part in parts))
                for command, key, *parts in RELEASED["commands"]
            ]
        )
        yield connection
    finally:
        await connection.close()


async def opened(connection, folder):
    store = Store(connection, FileBackup(folder / "rules"), lambda: RELEASED["now_ms"])
    await mend(store)
    return store


async def test_every_count_and_rule_is_there(any_redis_url, tmp_path):
    async with released_redis(any_redis_url) as connection:
        store = await opened(connection, tmp_path)
        counts = await store.shards.counts(1)
        assert counts == expected_counts()
        assert {name[0] for name in counts} == set("q123wze")
        assert max(own[-1] for own in counts.values()) > 96, "a gram that is kept in pages"
        assert (await tally_of(store)).total() == RELEASED["read"]
        assert msgspec.to_builtins(listed(store).rules) == RELEASED["rules"]
        await remove_rules(store, [Rule("block", "کیف")])
        assert len(store.rules) == len(RELEASED["rules"]) - 1


async def test_a_migration_can_be_killed_at_any_step(embedded_url, tmp_path):
    for calls in count():
        async with released_redis(embedded_url) as connection:
            has_ended = False
            with suppress(Killed):
                has_ended = await opened(MortalConnection(connection, calls), tmp_path)
            await connection.call("DEL", *map(keys.lease_key, ("migration", "forgetting:0")))
            assert await (await opened(connection, tmp_path)).shards.counts(1) == expected_counts()
        if has_ended:
            break
    assert calls > 20


async def test_its_seed_is_served_and_its_list_keeps_its_voters(embedded_url, tmp_path):
    flags = "--redis-url", embedded_url, "--voter-key", "key"
    async with released_redis(embedded_url):
        assert "salon chair" in querygram(tmp_path, "suggest", "salon ch", *flags).stdout
        querygram(tmp_path, "load", "-", *flags, input="desk\ndesk\ndesk\nstool\n")
        report = json.loads(querygram(tmp_path, "top", "--prefix", "desk", "--json", *flags).stdout)
    assert [row["count"] for row in report["rows"]] == [3]
