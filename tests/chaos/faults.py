"""The faults. Each takes `meanwhile`, which sends searches and lets some time pass."""

import os
import signal
import time

from tests.support.server_process import wait_until

WORKERS = 3
_PAST_THE_SESSION_S = 4.5


class WorkerFaults:
    def __init__(self, deployment, chance):
        self._deployment, self._chance = deployment, chance
        self.workers = [deployment.worker() for _ in range(WORKERS)]

    def kill_9(self, meanwhile):
        meanwhile()
        worker = self._chance.choice(self.workers)
        worker.kill()
        worker.start()

    def freeze(self, meanwhile):
        worker = self._chance.choice(self.workers)
        os.kill(worker.pid, signal.SIGSTOP)
        try:
            meanwhile()
            time.sleep(_PAST_THE_SESSION_S)
        finally:
            os.kill(worker.pid, signal.SIGCONT)

    def join_and_leave(self, meanwhile):
        self.workers.append(self._deployment.worker())
        meanwhile()
        self.workers.pop(self._chance.randrange(len(self.workers))).stop()

    def restart_broker(self, meanwhile):
        meanwhile()
        kafka = self._deployment.kafka
        kafka.restart()


class BuilderFaults:
    def __init__(self, endpoint):
        self._endpoint = endpoint

    def kill_builder(self, meanwhile):
        meanwhile()
        self._strike(signal.SIGKILL, meanwhile)

    def freeze_builder(self, meanwhile):
        self._strike(signal.SIGSTOP, meanwhile)

    def _strike(self, number, meanwhile):
        """Lookups go on until the server has replaced it."""
        struck = self._endpoint.builder_pid()
        os.kill(struck, number)
        meanwhile()
        self._endpoint.get("/suggest", q="a")
        wait_until(lambda: self._endpoint.builder_pid() != struck, "a new builder")


class OneRedisFaults:
    def __init__(self, server, chance):
        self._server = server
        self.kinds = [self.restart_redis, self.fail_over]

    def wipe(self):
        self._server.client.flushall()

    def restart_redis(self, meanwhile):
        meanwhile()
        self._server.client.shutdown(save=True)
        self._server.restart()

    def fail_over(self, meanwhile):
        """To a client, an old snapshot at the same address is a replica that was behind."""
        self._server.client.save()
        meanwhile()
        time.sleep(1)
        self._server.kill()
        self._server.start()


class ClusterFaults:
    def __init__(self, cluster, chance):
        self._cluster, self._chance = cluster, chance
        self.kinds = [self.restart_redis, self.fail_over, self.reshard]

    def wipe(self):
        primaries = self._cluster.primaries
        for node in self._chance.sample(primaries, self._chance.choice([1, len(primaries)])):
            node.client.flushall()

    def restart_redis(self, meanwhile):
        meanwhile()
        node = self._chance.choice(self._cluster.primaries)
        node.client.shutdown(save=True, now=True)
        node.restart()
        self._cluster.wait_until_healthy()

    def fail_over(self, meanwhile):
        primary = self._chance.choice(self._cluster.primaries)
        replica = self._cluster.replica_of(primary)
        # Frozen and cut off, the replica misses all that is written from here on.
        os.kill(replica.pid, signal.SIGSTOP)
        try:
            primary.client.client_kill_filter(_type="replica")
            meanwhile()
            time.sleep(1)
            primary.kill()
        finally:
            os.kill(replica.pid, signal.SIGCONT)
        if not replica.is_primary:
            replica.cluster("FAILOVER", "TAKEOVER")
        primary.start()
        wait_until(lambda: not primary.is_primary, "the old primary to step down")
        self._cluster.wait_until_healthy()

    def reshard(self, meanwhile):
        meanwhile()
        slots = self._cluster.used_slots()
        for slot in self._chance.sample(slots, min(2, len(slots))):
            source, primaries = self._cluster.owner(slot), self._cluster.primaries
            self._cluster.move_slot(
                slot, self._chance.choice([n for n in primaries if n != source])
            )
