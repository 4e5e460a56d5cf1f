"""The write path and the read path in one process, on a clock that the test moves."""

import asyncio
import tempfile
from collections import Counter
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path

from consumers.rules import add_rules
from stream.core.search import Search
from stream.core.settings import Settings
from stream.counting.analyzer import Analyzer
from stream.counting.intake import Intake
from stream.counting.mending import mend
from stream.counting.pipeline import Pipeline
from stream.counting.source_buffer import Batch
from stream.counting.voters import Voters
from stream.index.builder import Builder
from stream.index.reader import IndexReader
from stream.rules.rule import Rule
from stream.store.backups import FileBackup
from stream.store.clock import LEAP_MS, PROOF_MS
from stream.store.connection import Connection
from stream.store.store import Store

START_MS = 1_900_000_000_123
SOURCE = "kafka:test"


class ClockedCounter:
    """`log` plays the topic: `restart` reads it again from the checkpoint in Redis."""

    def __init__(self, connection, folder, settings):
        self.now_ms = START_MS
        self.log = []
        self.settings = settings
        self.voters = Voters("test key")
        self.store = Store(connection, FileBackup(folder / "rules"), lambda: self.now_ms)
        self.store.mend = mend
        folder.mkdir(parents=True, exist_ok=True)
        self.index_folder = Path(tempfile.mkdtemp(dir=folder))
        self.builder = Builder(self.store, settings, self.index_folder)
        self.reader = IndexReader(self.index_folder, settings)
        self.pipeline = None

    async def restart(self):
        await self.store.create(self.settings)
        if self.settings.min_users:
            await self.store.update(floor=self.settings.min_users)
        stored = self.store.stored
        self.intake = Intake(self.voters, stored.config, SOURCE)
        self.pipeline = await Pipeline.resume(
            self.store, stored, Analyzer(stored.config), self.settings.settle, [SOURCE]
        )

    async def send(self, searches, *, settle=True):
        self.log += [(search, self.now_ms) for search in searches]
        buffer = self.pipeline.buffers[SOURCE]
        unread = self.log[buffer.position :]
        rows, arrivals = [search for search, _ in unread], [ms for _, ms in unread]
        accepted = self.intake.accept_all(rows, count(buffer.position), arrivals, self.now_ms)
        buffer.add(Batch(*accepted, len(self.log), self.now_ms, self.now_ms))
        await self.pipeline.flush(everything=settle)

    async def wait(self, seconds):
        """A long wait comes in steps, since a clock that leaps isn't believed at once."""
        total_ms = round(seconds * 1000)
        last_ms = PROOF_MS if total_ms > LEAP_MS - 1000 else 0
        for step_ms in filter(None, (total_ms - last_ms, last_ms)) if total_ms else [0]:
            self.now_ms += step_ms
            await self.store.shards.sweep()

    async def forget(self, *, user=None, text=None):
        rule = (
            Rule("forget-user", self.voters.of_user(user).hex())
            if user
            else Rule("forget-text", text)
        )
        return await add_rules(self.store, [rule])

    async def counts(self, window=-1):
        """Straight from Redis, under the floor too."""
        counts = await self.store.shards.counts(1)
        return {name: own[window] for name, own in counts.items() if own[window]}

    async def queries(self, window=-1):
        return {g[1:]: n for g, n in (await self.counts(window)).items() if g[0] == "q"}

    async def lookup(self, segment="default"):
        caught_up = asyncio.create_task(self.reader.catch_up())
        while not caught_up.done():
            await self.builder.step()
            await asyncio.wait([caught_up], timeout=0.005)
        return caught_up.result().segment(segment)

    async def shown(self):
        return (await self.lookup()).live.all_counts()

    async def suggested(self, text):
        return [found.text for found in (await self.lookup()).suggest(text, 10)]

    async def tally(self):
        return +Counter((await self.store.shards.checkpoints())[SOURCE].tally)

    async def keys_with_votes(self):
        keys = self.store.shards.keys
        commands = [("EXISTS", own.grams, own.pages, own.feed) for own in keys]
        return sum(await self.store.connection.call_all(commands))


def searches_by(users, query, **fields):
    return [Search(query, f"{query} #{n}", **fields) for n in range(users)]


@asynccontextmanager
async def clocked_counter(url, folder, **settings):
    connection = await Connection.open(url)
    try:
        await connection.call("FLUSHALL")
        counter = ClockedCounter(connection, folder, Settings(**settings))
        await counter.restart()
        yield counter
    finally:
        await connection.close()
