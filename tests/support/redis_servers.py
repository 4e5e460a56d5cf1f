"""Real Redis servers: one node, or a cluster."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support.certificates import Certificates
from tests.support.installed import conda_program
from tests.support.ports import HOST, free_port
from tests.support.server_process import ServerProcess, wait_until

BINARIES = {
    "redis-7": "redis-server",  # Debian's, on PATH
    "redis-8": conda_program("redis-server"),
    "valkey": conda_program("valkey-server"),
}
USERNAME = "querygram"
PASSWORD = "redis-test-password"
SLOTS = 16_384
_ADMIN_PASSWORD = "redis-admin-password"


class RedisServer(ServerProcess):
    """Keeps nothing over a restart, unless it is told to save.

    `acl` gives the rules of the user in `url`, such as "~qg:* +@all". `client` may do anything.
    """

    def __init__(
        self,
        directory: Path | str,
        binary: str = BINARIES["redis-7"],
        args: Sequence[object] = (),
        *,
        tls: bool = False,
        acl: str | None = None,
    ) -> None:
        self.port = free_port()
        command: list[object] = [binary, "--bind", HOST, "--save", ""]
        if acl:
            command += ["--requirepass", _ADMIN_PASSWORD]
            command += ["--user", USERNAME, "on", f">{PASSWORD}", *acl.split()]
        if tls:
            self.certificates = files = Certificates(Path(directory).resolve() / "tls")
            command += ["--port", 0, "--tls-port", self.port, "--tls-auth-clients", "no"]
            command += ["--tls-cert-file", files.cert_file, "--tls-key-file", files.key_file]
        else:
            command += ["--port", self.port]
        super().__init__(directory, [*command, *args], self._answers)

        def url(login: str) -> str:
            place = f"{login if acl else ''}{HOST}:{self.port}"
            return f"rediss://{place}?ssl_ca_certs={files.ca_file}" if tls else f"redis://{place}"

        self.url = url(f"{USERNAME}:{PASSWORD}@")
        self.client = redis.Redis.from_url(url(f":{_ADMIN_PASSWORD}@"), retry=Retry(NoBackoff(), 1))

    def _answers(self) -> bool:
        try:
            return bool(self.client.ping())
        except redis.ConnectionError:
            return False


class ClusterNode(RedisServer):
    def __init__(self, directory: Path, binary: str, args: Sequence[object]) -> None:
        self.bus_port = free_port()
        cluster = ["--cluster-enabled", "yes", "--cluster-port", self.bus_port]
        quick = ["--cluster-node-timeout", 2000, "--repl-diskless-sync-delay", 0]
        super().__init__(directory, binary, [*cluster, *quick, *args])

    def cluster(self, *words: object):
        """The unparsed answer to a CLUSTER command."""
        return self.client.execute_command("CLUSTER", *words)

    @property
    def id(self) -> str:
        return self.cluster("MYID").decode()

    @property
    def is_primary(self) -> bool:
        return self.running and self.client.info("replication")["role"] == "master"


class RedisCluster:
    """Three primaries, each with one replica if asked. Kill and restart `nodes` one by one."""

    def __init__(
        self,
        directory: Path | str,
        binary: str = BINARIES["redis-7"],
        args: Sequence[object] = (),
        *,
        replicas: bool = False,
    ) -> None:
        folders = [Path(directory) / f"node-{number}" for number in range(6 if replicas else 3)]
        self.nodes = [ClusterNode(folder, binary, args) for folder in folders]
        self.url = self.nodes[0].url

    @property
    def primaries(self) -> list[ClusterNode]:
        return [node for node in self.nodes if node.is_primary]

    def start(self) -> Self:
        try:
            for node in self.nodes:
                node.start()
            self._form()
        except BaseException:
            self.stop()
            raise
        return self

    def _form(self) -> None:
        primaries, replicas = self.nodes[:3], self.nodes[3:]
        for number, node in enumerate(primaries):
            node.cluster("SET-CONFIG-EPOCH", number + 1)
            node.cluster("ADDSLOTSRANGE", SLOTS * number // 3, SLOTS * (number + 1) // 3 - 1)
        for number, node in enumerate(self.nodes):
            for other in self.nodes[:number]:
                node.cluster("MEET", HOST, other.port, other.bus_port)
        self.wait_until_healthy()
        for replica, primary in zip(replicas, primaries, strict=False):
            replica.cluster("REPLICATE", primary.id)
        self.wait_until_healthy()

    def wait_until_healthy(self) -> None:
        """Every running node serves all slots, and every running replica follows its primary."""

        def is_healthy(node: ClusterNode) -> bool:
            try:
                return (
                    b"cluster_state:ok" in node.cluster("INFO")
                    and b"handshake" not in node.cluster("NODES")
                    and node.client.info("replication").get("master_link_status", "up") == "up"
                )
            except redis.ConnectionError:  # As while a replica loads its copy.
                return False

        wait_until(lambda: all(is_healthy(n) for n in self.nodes if n.running), "the cluster")

    def used_slots(self) -> list[int]:
        """The slots that hold keys."""
        nodes = self.primaries
        return sorted({n.cluster("KEYSLOT", key) for n in nodes for key in n.client.scan_iter()})

    def owner(self, slot: int) -> ClusterNode:
        ranges = self.primaries[0].cluster("SLOTS")
        port = next(primary[1] for first, last, primary, *_ in ranges if first <= slot <= last)
        return next(node for node in self.nodes if node.port == port)

    def replica_of(self, primary: ClusterNode) -> ClusterNode:
        return next(
            node
            for node in self.nodes
            if node.running and node.client.info("replication").get("master_port") == primary.port
        )

    def move_slot(self, slot: int, target: ClusterNode | None = None) -> None:
        """Reshards as redis-cli does, but a key at a time, so clients meet a half-moved slot."""
        source = self.owner(slot)
        target = target or next(node for node in self.primaries if node is not source)
        target.cluster("SETSLOT", slot, "IMPORTING", source.id)
        source.cluster("SETSLOT", slot, "MIGRATING", target.id)
        while keys := source.cluster("GETKEYSINSLOT", slot, 1):
            source.client.migrate(HOST, target.port, keys, 0, timeout=30_000)
        for node in dict.fromkeys([target, source, *self.primaries]):
            node.cluster("SETSLOT", slot, "NODE", target.id)

    def stop(self) -> None:
        for node in self.nodes:
            node.kill()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()
