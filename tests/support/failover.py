"""A primary and a replica that change places: under Sentinel, or behind one address."""

import socket
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

import redis

from tests.support.ports import HOST, free_port
from tests.support.redis_servers import BINARIES, RedisServer
from tests.support.server_process import ServerProcess, wait_until

NAME = "shop"


class Pair(ExitStack):
    def __init__(self, directory):
        super().__init__()
        quick = ["--repl-diskless-sync-delay", 0]
        self.nodes = [RedisServer(Path(directory) / f"node-{n}", args=quick) for n in range(2)]
        self.primary, self.replica = self.nodes

    def __enter__(self):
        try:
            for node in self.nodes:
                self.enter_context(node)
            self.follow()
            self._start()
        except BaseException:
            self.close()
            raise
        return self

    def follow(self):
        """Returns once the replica has a copy of the primary."""
        self.replica.client.replicaof(HOST, self.primary.port)
        wait_until(self.is_in_sync, "the replica's copy")

    def is_in_sync(self):
        try:
            info = self.replica.client.info("replication")
        except redis.ConnectionError:
            return False
        link = info.get("master_port"), info.get("master_link_status")
        return link == (self.primary.port, "up")

    def swap(self):
        self.primary, self.replica = self.replica, self.primary


class SentinelServer(ServerProcess):
    def __init__(self, directory, primary_port, password):
        self.port = free_port()
        self.client = redis.Redis(HOST, self.port, password=password, retry=None, protocol=2)
        command = [BINARIES["redis-7"], "sentinel.conf", "--sentinel"]
        super().__init__(directory, command, self._answers)
        (self.directory / "sentinel.conf").write_text(
            f"bind {HOST}\nport {self.port}\n"
            + (f"requirepass {password}\n" if password else "")
            + f"sentinel monitor {NAME} {HOST} {primary_port} 2\n"
            f"sentinel down-after-milliseconds {NAME} 2000\n"
            f"sentinel failover-timeout {NAME} 5000\n"
        )

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()

    def agrees(self, primary):
        state = self.client.sentinel_master(NAME)
        replicas = self.client.sentinel_slaves(NAME)
        return (
            (state["port"], state["flags"], state["num-other-sentinels"])
            == (primary.port, "master", 2)
        ) and [(r["flags"], r["master-link-status"]) for r in replicas] == [("slave", "ok")]


class SentinelPair(Pair):
    """Three Sentinels watch the pair."""

    def __init__(self, directory, password=None):
        super().__init__(directory)
        self.sentinels = [
            SentinelServer(Path(directory) / f"sentinel-{n}", self.primary.port, password)
            for n in range(3)
        ]
        hosts = ",".join(f"{HOST}:{sentinel.port}" for sentinel in self.sentinels)
        self.url = f"redis+sentinel://{hosts}/{NAME}"

    def _start(self):
        for sentinel in self.sentinels:
            self.enter_context(sentinel)
        self.wait_until_healthy()

    def wait_until_promoted(self):
        def is_promoted():
            return all(
                s.client.sentinel_get_master_addr_by_name(NAME, return_responses=True)[1]
                == self.replica.port
                for s in self.sentinels
            )

        wait_until(is_promoted, "the Sentinels to name the new primary", 120)
        self.swap()

    def wait_until_healthy(self):
        def is_healthy():
            # On a busy machine the Sentinels may have failed over of their own accord.
            if self.sentinels[0].client.sentinel_master(NAME)["port"] != self.primary.port:
                self.swap()
            return self.is_in_sync() and all(s.agrees(self.primary) for s in self.sentinels)

        wait_until(is_healthy, "the Sentinels to agree", 120)


class Proxy:
    """Like a DNS name: a change of `target` moves new connections, and leaves the open ones."""

    def __init__(self, target):
        self.target = target
        self.port = free_port()
        self._listener = socket.create_server((HOST, self.port))
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._connect, args=(client,), daemon=True).start()

    def _connect(self, client):
        with client, suppress(OSError), socket.create_connection((HOST, self.target)) as server:
            for end in client, server:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            back = threading.Thread(target=self._copy, args=(server, client), daemon=True)
            back.start()
            self._copy(client, server)
            back.join()

    @staticmethod
    def _copy(source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


class ProxiedPair(Pair):
    """One address leads to the primary, as on ElastiCache."""

    def _start(self):
        self.proxy = Proxy(self.primary.port)
        self.callback(self.proxy.close)
        self.url = f"redis://{HOST}:{self.proxy.port}"

    def promote(self):
        self.replica.client.replicaof("NO", "ONE")
        self.swap()
        self.proxy.target = self.primary.port
