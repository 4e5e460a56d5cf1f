"""Redis as companies run it: under Sentinel, behind one address, and managed."""

import asyncio

import pytest
from redis.asyncio import Redis

from stream.core.errors import QuerygramError, UnavailableError
from stream.store.connection import Connection, address_of
from stream.store.sentinel import parse_sentinel_url
from tests.support.deployment import Deployment, metric, wait_for_top
from tests.support.failover import NAME, ProxiedPair, SentinelPair
from tests.support.ports import HOST, free_port, is_listening
from tests.support.redis_servers import SLOTS, RedisServer
from tests.support.server_process import ServerProcess, wait_until
from tests.support.service import by_users

servers = pytest.mark.servers


def test_a_sentinel_url_gives_hosts_a_name_a_database_and_two_logins():
    url = (
        "rediss+sentinel://me:p%40ss@a:1,[::1]:2,c/my%20shop/3?sentinel_password=x&ssl_ca_certs=ca"
    )
    parsed = parse_sentinel_url(url)
    assert parsed.sentinels == [("a", 1), ("::1", 2), ("c", 26379)]
    assert parsed.name == "my shop"
    tls = {"ssl": True, "ssl_ca_certs": "ca"}
    assert parsed.primary_options == {"username": "me", "password": "p@ss", "db": 3, **tls}
    assert parsed.sentinel_options == {"username": None, "password": "x", **tls}
    assert address_of(url) == "rediss+sentinel://a:1,[::1]:2,c/my%20shop/3"


@pytest.mark.parametrize(
    "rest",
    [
        ":hunter2@a:1",
        ":hunter2@a:x/n",
        ":hunter2@a,/n",
        ":hunter2/x@a/n",
        "me:1?hunter2@a/n",
        "a/n/x",
    ],
)
def test_a_wrong_sentinel_url_is_refused_without_its_password(rest):
    with pytest.raises(QuerygramError, match="redis_url") as refusal:
        address_of(f"redis+sentinel://{rest}")
    assert "hunter2" not in str(refusal.value)


async def test_fields_that_info_leaves_out_stop_nothing(embedded_url, monkeypatch, caplog):
    whole = Redis.info

    async def cut_short(client):
        hidden = ("maxmemory", "used_memory", "run_id", "redis_version", "role")
        return {k: v for k, v in (await whole(client)).items() if not k.startswith(hidden)}

    monkeypatch.setattr(Redis, "info", cut_short)
    connection = await Connection.open(embedded_url)
    (info,) = await connection.infos()
    await connection.close()
    assert (info["maxmemory"], info["used_memory"], info["run_id"]) == (0, 0, "")
    assert "maxmemory-policy" in caplog.text


@servers
@pytest.mark.parametrize("policy", ["volatile-lru", "volatile-lfu", "volatile-ttl", "allkeys-lru"])
async def test_only_a_policy_that_could_evict_counts_is_refused(redis_server, policy):
    redis_server.client.config_set("maxmemory-policy", policy)
    if policy.startswith("allkeys"):
        with pytest.raises(QuerygramError, match=policy):
            await Connection.open(redis_server.url)
    else:
        await (await Connection.open(redis_server.url)).close()


@servers
def test_a_full_redis_with_a_volatile_policy_loses_no_count(tmp_path, apache_kafka):
    with (
        RedisServer(tmp_path / "redis", args=["--maxmemory-policy", "volatile-lru"]) as redis,
        Deployment(tmp_path, apache_kafka, redis.url, "--settle", 0) as it,
    ):
        worker, endpoint = it.worker(), it.endpoint()
        it.send([*by_users("sofa", 30), b"{"])
        wait_for_top(endpoint, {"sofa": 30})
        wait_until(lambda: endpoint.get("/status")["bad_messages"], "a key that expires")
        redis.client.config_set("maxmemory", 1)
        it.send(by_users("lamp", 20))
        wait_until(lambda: "is full" in worker.log.read_text(), "the worker to wait")
        assert redis.client.info()["evicted_keys"] > 0
        redis.client.config_set("maxmemory", 0)
        wait_for_top(endpoint, {"sofa": 30, "lamp": 20})
        assert endpoint.get("/status")["read"] == 51


@servers
def test_counting_goes_on_after_a_failover_behind_one_address(tmp_path, apache_kafka):
    with (
        ProxiedPair(tmp_path / "redis") as pair,
        Deployment(tmp_path, apache_kafka, pair.url, "--settle", 0) as it,
    ):
        worker, endpoint = it.worker(), it.endpoint()
        it.send(by_users("sofa"))
        wait_for_top(endpoint, {"sofa": 3})

        # The address lags behind the failover, as a DNS name does.
        old = pair.primary.port
        pair.replica.client.replicaof("NO", "ONE")
        pair.swap()
        pair.follow()
        assert pair.proxy.target == old
        it.send(by_users("lamp"))
        wait_until(lambda: metric(worker, "querygram_redis_up") == 0, "the gauge to fall")
        assert "read-only replica" in worker.log.read_text()

        pair.proxy.target = pair.primary.port
        wait_for_top(endpoint, {"sofa": 3, "lamp": 3})
        wait_until(lambda: metric(worker, "querygram_redis_up") == 1, "the gauge to rise")


@servers
async def test_the_first_call_after_a_failover_succeeds(tmp_path):
    with ProxiedPair(tmp_path) as pair:
        connection = await Connection.open(pair.url)
        for call in connection.infos, lambda: connection.call_all([("SET", "key", "value")]):
            await asyncio.gather(*(connection.call("PING") for _ in range(5)))
            pair.promote()
            pair.follow()
            assert all(await asyncio.gather(*(call() for _ in range(5))))
        await connection.close()
        assert pair.primary.client.get("key") == b"value"


@servers
async def test_sentinel_is_followed_and_its_faults_are_named(tmp_path):
    with SentinelPair(tmp_path, password="hunter2") as pair:
        with pytest.raises(QuerygramError, match=r"is a Sentinel.*redis\+sentinel://"):
            await Connection.open(f"redis://:hunter2@127.0.0.1:{pair.sentinels[0].port}")
        with pytest.raises(UnavailableError, match="sentinel_password"):
            await Connection.open(pair.url)
        url = f"{pair.url}?sentinel_password=hunter2"
        with pytest.raises(UnavailableError, match="named 'other'") as refusal:
            await Connection.open(url.replace(NAME, "other"))
        assert "hunter2" not in str(refusal.value)

        connection = await Connection.open(url)
        try:
            pair.sentinels[0].client.sentinel_failover(NAME)
            await asyncio.to_thread(pair.wait_until_promoted)
            await asyncio.sleep(1.5)
            await connection.call("SET", "key", "value")
            assert pair.primary.client.get("key") == b"value"
        finally:
            await connection.close()


@servers
async def test_sentinel_works_over_tls_with_a_login(tmp_path):
    with RedisServer(tmp_path / "redis", tls=True, acl="~* +@all") as redis:
        files, port = redis.certificates, free_port()
        (tmp_path / "sentinel.conf").write_text(
            f"bind {HOST}\nport 0\ntls-port {port}\ntls-replication yes\ntls-auth-clients no\n"
            f"tls-cert-file {files.cert_file}\ntls-key-file {files.key_file}\n"
            f"tls-ca-cert-file {files.ca_file}\nsentinel monitor {NAME} {HOST} {redis.port} 1\n"
        )
        command = ["redis-server", "sentinel.conf", "--sentinel"]
        with ServerProcess(tmp_path, command, lambda: is_listening(port)):
            url = redis.url.replace("rediss", "rediss+sentinel", 1)
            url = url.replace(f":{redis.port}", f":{free_port()},{HOST}:{port}/{NAME}/2")
            connection = await Connection.open(url)
            await connection.call("SET", "key", "value")
            await connection.close()
        assert redis.client.info()["db2"]["keys"] == 1


@servers
async def test_a_tls_cluster_that_announces_addresses_needs_the_documented_option(tmp_path):
    unnamed = "127.0.0.2"
    args = ["--cluster-enabled", "yes", "--cluster-port", free_port(), "--bind", HOST, unnamed]
    args += ["--tls-cluster", "yes", "--cluster-announce-ip", unnamed]
    args += ["--tls-ca-cert-file", tmp_path / "tls" / "ca.pem"]
    with RedisServer(tmp_path, args=args, tls=True) as node:
        node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, SLOTS - 1)
        wait_until(lambda: b"state:ok" in node.client.execute_command("CLUSTER", "INFO"), "slots")
        with pytest.raises(UnavailableError, match="ssl_check_hostname=false"):
            await Connection.open(node.url)
        connection = await Connection.open(f"{node.url}&ssl_check_hostname=false")
        assert await connection.call("SET", "key", "value")
        await connection.close()
