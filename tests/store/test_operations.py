"""Random runs of every operation, some at once and some killed, against a plain model."""

import asyncio
import random
import re
import shutil
import time
from functools import partial

import pytest
from msgspec.structs import replace

from consumers import generations, rebuilding, rules
from consumers.embedded.redis_server import server_program
from consumers.opening import set_up, voters_of
from stream.core.errors import UnavailableError
from stream.core.search import Search
from stream.core.settings import Settings
from stream.counting.analyzer import Analyzer
from stream.counting.intake import Intake
from stream.counting.loading import load_file, load_rows
from stream.counting.mending import mend, tidy
from stream.counting.posts import PostCounter, encode_post, new_intake
from stream.rules.rule import Rule
from stream.store import keys, seeds
from stream.store.inbox import Inbox
from tests.support import reference
from tests.support.mortal import Killed, mortal_store
from tests.support.redis_servers import RedisServer

WORDS = ["red", "blue", "shoe", "hat", "wool"]
SECRETS = [f"secret{letter}" for letter in "abcdefgh"]
AGES_S = [60, 5 * 3_600, 9 * 86_400]
USERS = 150


class Run:
    def __init__(self, chance, server, folder):
        self.chance, self.server, self.folder = chance, server, folder
        self.settings = Settings(redis_url=server.url, data_dir=str(folder), voter_key="k")
        # The model. Rules and resets outlive a restore.
        self.batches, self.seeds, self.rules, self.resets = [], {}, set(), 0
        self.snapshot = None
        self.number = 0

    async def do(self, work, calls=float("inf")):
        """Whether it was acknowledged."""
        try:
            async with mortal_store(self.settings, calls) as store:
                await work(store)
        except Killed, UnavailableError:
            return False
        return True

    async def step(self):
        chance = self.chance
        kinds = [self.load, self.post, self.forget, self.rebuild] * 3
        kinds += [self.seed, self.block, self.reset]
        chosen = list(dict.fromkeys(chance.choices(kinds, k=chance.choice([1, 2, 3]))))
        plans = [kind() for kind in chosen]
        lives = [chance.choice([float("inf"), chance.randrange(60)]) for _ in plans]
        done = await asyncio.gather(
            *(self.do(work, calls) for (work, _), calls in zip(plans, lives, strict=True))
        )
        # What a running service does by itself. No command is given again.
        assert await self.do(self.keep)
        outcomes = sorted(zip(chosen, plans, done, strict=True), key=lambda o: o[0] != self.reset)
        for _, (work, note), was_done in outcomes:
            async with mortal_store(self.settings) as store:
                await note(store, work, was_done, self.reset in chosen)

    async def keep(self, store):
        await mend(store)
        await tidy(store)
        await self.count_posts(store)

    async def count_posts(self, store):
        self.server.client.delete(keys.INBOX_LEASE)
        counter = PostCounter(store, 0, None, lambda written: None)
        while await Inbox(store.connection).waiting():
            await counter.step(1_000)

    def searches(self):
        """The first is like no other, and tells whether they are there."""
        chance, now_ms = self.chance, time.time_ns() // 1_000_000
        self.number += 1
        searches = [Search(f"marker{self.number}", "marker", now_ms)]
        for _ in range(chance.choice([5, 40, 300])):
            words = chance.choices(WORDS, [8, 4, 2, 1, 1], k=chance.randint(1, 4))
            if chance.random() < 0.3:
                words.insert(chance.randint(0, len(words)), chance.choice(SECRETS))
            time_ms = now_ms - chance.choice(AGES_S) * 1000 - chance.randrange(600_000)
            user = f"u{chance.randrange(chance.choice([5, USERS]))}"
            searches.append(Search(" ".join(words), user, time_ms))
        return searches

    def load(self):
        searches = self.searches()

        async def work(store):
            config = store.stored.config
            intake = Intake(await voters_of(store, self.settings), config, None)

            async def count(keep):
                return await load_rows(store, searches, intake, Analyzer(config), 0)

            await load_file(store, searches[0].query, "file", True, count)

        async def note(store, work, was_done, beside_reset):
            if not was_done:
                await work(store)
            elif beside_reset and not await self.has(store, searches):
                return
            self.batches.append(searches)

        return work, note

    def post(self):
        searches, acknowledged = self.searches(), []

        async def work(store):
            intake = new_intake(store, await voters_of(store, self.settings))
            await Inbox(store.connection).add(encode_post(searches, 0, intake, store.clock_ms()))
            acknowledged.append(True)
            await self.count_posts(store)

        async def note(store, work, was_done, beside_reset):
            if (acknowledged and not beside_reset) or await self.has(store, searches):
                self.batches.append(searches)

        return work, note

    def forget(self):
        user = f"u{self.chance.randrange(5)}"
        if self.chance.random() < 0.4:
            rule = partial(rules.rule_to_forget, settings=self.settings, user=user)
            return self.rule(rule, ("user", user))
        text = self.chance.choice([*SECRETS, "red hat", "blue blue"])
        return self.rule(partial(_given, Rule("forget-text", text)), ("text", text))

    def block(self):
        return self.rule(partial(_given, Rule("block", "wool")), ("block", "wool"))

    def rule(self, rule_of, modelled):
        async def work(store):
            await rules.add_rules(store, [await rule_of(store)])

        async def note(store, work, was_done, beside_reset):
            if was_done or await rule_of(store) in store.rules.values():
                self.rules.add(modelled)

        return work, note

    def seed(self):
        name, text = self.chance.choice("ab"), self.chance.randbytes(20)

        async def note(store, work, was_done, beside_reset):
            if not was_done:
                await work(store)
            self.seeds[name] = text

        return lambda store: store.save_seed(name, "default", 1, text), note

    def rebuild(self):
        settings = replace(self.settings, order=self.chance.randint(1, 4))

        def lose_nothing(losses):
            assert not losses

        async def note(store, work, was_done, beside_reset):
            assert not was_done or store.stored.config.order == settings.order

        return lambda store: rebuilding.rebuild(store, settings, lose_nothing), note

    def reset(self):
        before = []

        async def work(store):
            before.append(store.stored.generation)
            await generations.reset(store, self.settings)

        async def note(store, work, was_done, beside_reset):
            if was_done or not store.stored.keeps(before[0]):
                self.batches, self.resets = [], self.resets + 1

        return work, note

    async def has(self, store, searches):
        return f"q{searches[0].query}" in await store.shards.counts(1)

    def take_snapshot(self):
        self.server.client.save()
        shutil.copy(self.server.directory / "dump.rdb", self.folder / "snapshot.rdb")
        self.snapshot = list(self.batches), dict(self.seeds), self.resets

    def restore(self):
        self.server.kill()
        shutil.copy(self.folder / "snapshot.rdb", self.server.directory / "dump.rdb")
        self.server.start()
        batches, seeded, resets = self.snapshot
        self.batches, self.seeds = list(batches) * (resets == self.resets), dict(seeded)

    async def check(self):
        texts = [text for kind, text in self.rules if kind == "text"]
        votes = [
            reference.Vote(search.query, search.user, search.time_ms)
            for batch in self.batches
            for search in batch
            if ("user", search.user) not in self.rules
            and not any(f" {text} " in f" {search.query} " for text in texts)
        ]
        async with mortal_store(self.settings) as store:
            # As a reader gets them, with no command or service to finish anything first.
            await anext(store.shards.scan(1), None)
            counts, config = await store.shards.counts(1), store.stored.config
            grams = partial(reference.grams_of, order=config.order)
            for window, window_s in enumerate(config.windows_s):
                expected = reference.counts(votes, store.clock_ms() - window_s * 1000, grams)
                assert {name: c[window] for name, c in counts.items() if c[window]} == expected
            assert len(store.rules) == len(self.rules)
            infos = await seeds.list_seeds(store.connection)
            assert {i.name: await seeds.read_seed(store.connection, i) for i in infos} == self.seeds
            await tidy(store)
        for key in self.server.client.scan_iter():
            generation = re.search(rb"}:(\d+):", key)
            assert not generation or int(generation[1]) == store.stored.generation, key
            held = self.server.client.dump(key) or b""
            forgotten = [text for text in texts if text in SECRETS and text.encode() in held]
            assert key == keys.METADATA.encode() or not forgotten, key


async def _given(rule, store):
    return rule


@pytest.mark.parametrize("seed", range(6))
async def test_counts_equal_the_reference_and_nothing_is_left_behind(tmp_path, seed):
    chance = random.Random(seed)
    with RedisServer(tmp_path / "redis", server_program(), ["--rdbcompression", "no"]) as server:
        run = Run(chance, server, tmp_path)
        assert await run.do(partial(set_up, settings=run.settings))
        assert await run.do(partial(voters_of, settings=run.settings))
        for _ in range(20):
            await run.step()
            await run.check()
            if chance.random() < 0.2:
                run.take_snapshot()
            elif run.snapshot and chance.random() < 0.2:
                run.restore()
                await run.check()
