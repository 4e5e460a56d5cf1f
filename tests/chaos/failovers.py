"""Faults for a primary and its replica. Each takes `meanwhile`, as those in faults.py do."""

import os
import signal
import time
from contextlib import contextmanager

import redis

from tests.support.failover import NAME, ProxiedPair, SentinelPair
from tests.support.server_process import wait_until


class _PairFaults:
    def __init__(self, pair, chance):
        self._pair, self._chance = pair, chance
        self.kinds = [self.planned_failover, self.unplanned_failover]

    def wipe(self):
        self._pair.primary.client.flushall()

    @contextmanager
    def _replica_cut_off(self):
        replica = self._pair.replica
        os.kill(replica.pid, signal.SIGSTOP)
        try:
            self._pair.primary.client.client_kill_filter(_type="replica")
            yield
        finally:
            os.kill(replica.pid, signal.SIGCONT)

    def _lose_primary(self, meanwhile):
        """With writes that the replica never got."""
        with self._replica_cut_off():
            meanwhile()
            time.sleep(1)
            self._pair.primary.kill()


class SentinelFaults(_PairFaults):
    def __init__(self, pair, chance):
        super().__init__(pair, chance)
        self.kinds.append(self.restart_sentinel)

    def wipe(self):
        self._pair.wait_until_healthy()
        super().wipe()

    def planned_failover(self, meanwhile):
        def has_begun():
            try:
                return self._chance.choice(self._pair.sentinels).client.sentinel_failover(NAME)
            except redis.ResponseError:  # It hasn't heard from the replica of late.
                return False

        self._pair.wait_until_healthy()
        wait_until(has_begun, "a Sentinel to begin the failover")
        meanwhile()
        self._pair.wait_until_promoted()
        self._pair.wait_until_healthy()

    def unplanned_failover(self, meanwhile):
        self._pair.wait_until_healthy()
        self._lose_primary(meanwhile)
        self._pair.wait_until_promoted()
        # It comes back as a primary, until the Sentinels demote it.
        self._pair.replica.start()
        self._pair.wait_until_healthy()

    def restart_sentinel(self, meanwhile):
        sentinel = self._chance.choice(self._pair.sentinels)
        sentinel.kill()
        meanwhile()
        sentinel.start()
        self._pair.wait_until_healthy()


class ProxyFaults(_PairFaults):
    def planned_failover(self, meanwhile):
        """The old primary keeps its connections, takes writes for a while, then says READONLY."""
        self._pair.promote()
        meanwhile()
        time.sleep(self._chance.uniform(0, 2))
        self._pair.follow()

    def unplanned_failover(self, meanwhile):
        self._lose_primary(meanwhile)
        self._pair.promote()
        self._pair.replica.start()
        self._pair.follow()


FAILOVERS = {"sentinel": (SentinelPair, SentinelFaults), "proxy": (ProxiedPair, ProxyFaults)}
