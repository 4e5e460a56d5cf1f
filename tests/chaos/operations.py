"""What an operator does between the faults, and what the clock does."""

import asyncio
import time

from stream.core.errors import UnavailableError
from stream.store.clock import PROOF_MS
from stream.store.connection import Connection
from stream.store.shards import Shards
from tests.support.commands import write_log
from tests.support.server_process import wait_until

_LEAPS_MS = [3 * 3_600_000, 40 * 86_400_000]
_ROWS = 2_000


class Operations:
    """Each is tried until it is acknowledged, since a fault may not be over yet."""

    def __init__(self, deployment, endpoint, traffic, chance, redis_url, windows_s):
        self._deployment, self._endpoint = deployment, endpoint
        self._traffic, self._chance = traffic, chance
        self._redis_url, self._windows_s = redis_url, windows_s
        self.kinds = [self.load, self.seed, self.forget_user, self.forget_text, self.short_leap]
        self.rows_loaded = 0
        self.titles = []

    def load(self):
        rows = self._traffic.searches(_ROWS)
        path = write_log(self._deployment.directory / f"log-{self.rows_loaded}.jsonl", rows)
        self._command("load", path)
        self.rows_loaded += len(rows)

    def seed(self):
        self.titles.append(f"title{len(self.titles)} of a seed")
        self._command("seed", "-", "--name", f"seed{len(self.titles)}", input=self.titles[-1])

    def forget_user(self):
        self._forget({"user": self._traffic.forget_a_user()})

    def forget_text(self):
        self._forget({"text": self._traffic.forget_a_word()})

    def short_leap(self):
        self._sweep_at(self._chance.choice(_LEAPS_MS))

    def long_leap(self, meanwhile):
        """Long enough to be believed, so that every vote is removed."""
        meanwhile()
        self._sweep_at(_LEAPS_MS[-1], _LEAPS_MS[-1] + PROOF_MS + 1_000)

    def _sweep_at(self, *ahead_ms):
        """To the store, a sweep that is told the time is one under a Redis whose clock says so."""

        async def sweep():
            connection = await Connection.open(self._redis_url)
            try:
                for ms in ahead_ms:
                    now_ms = time.time_ns() // 1_000_000 + ms
                    await Shards(connection, 0, self._windows_s, now_ms.__int__).sweep()
            finally:
                await connection.close()

        def has_swept():
            try:
                asyncio.run(sweep())
            except UnavailableError:
                return False
            return True

        wait_until(has_swept, "Redis")

    def _command(self, *arguments, **options):
        def has_run():
            return self._deployment.querygram(*arguments, check=False, **options).returncode == 0

        wait_until(has_run, f"`{arguments[0]}` to succeed", 180)

    def _forget(self, what):
        def has_forgotten():
            return self._endpoint.request("POST", "/forget", json=what).is_success

        wait_until(has_forgotten, "the rule to be taken", 180)
