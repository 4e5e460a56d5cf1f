"""The commands, variables and probes that the chart and the compose file render, run for real.

Only the addresses change: to the test's own servers, and to free ports on loopback.
"""

import json
import math
import os
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import yaml

from tests.deploy.rendered import CHART, PANEL_QUERIES, ROOT, compose_services, of_kind, run
from tests.support.apache_kafka import ApacheKafka
from tests.support.ports import HOST, free_port
from tests.support.prometheus import Prometheus
from tests.support.redis_servers import BINARIES, RedisServer
from tests.support.server_process import ServerProcess, answers, wait_until

pytestmark = pytest.mark.servers

TOKEN = "t" * 32
_INHERITED = ("PATH", "PYTHONPATH", "XDG_CACHE_HOME")


class Container(ServerProcess):
    def __init__(self, directory: Path, arguments: list[str], variables: dict[str, str]) -> None:
        port = free_port()
        self.address = f"{HOST}:{port}"
        self.url = f"http://{self.address}"
        # 8080 is `port`'s default, and the port that probes and scrapes go to.
        rendered = {"QUERYGRAM_PORT": "8080"} if arguments == ["serve"] else {}
        rendered |= variables
        moved = {name: str(port) for name, value in rendered.items() if value == "8080"}
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment = {**inherited, **rendered, **moved, "QUERYGRAM_HOST": HOST}
        command = [Path(sys.executable).with_name("querygram"), *arguments]
        super().__init__(directory, command, lambda: answers(f"{self.url}/readyz"), environment)


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    with ApacheKafka(tmp_path_factory.mktemp("kafka")) as broker:
        yield broker


@pytest.fixture
def redis(tmp_path):
    _, *arguments = compose_services()["redis"]["command"]
    with RedisServer(tmp_path / "redis", BINARIES["redis-8"], arguments) as server:
        yield server


@pytest.fixture
def started():
    with ExitStack() as stack:
        yield stack.enter_context


def search(endpoint, query, users, token=TOKEN, **fields):
    lines = "\n".join(json.dumps({"query": query, "user": user, **fields}) for user in users)
    headers = {"Authorization": f"Bearer {token}"}
    httpx.post(f"{endpoint.url}/searches", content=lines, headers=headers).raise_for_status()


def suggested(endpoint, text, **parameters):
    answer = httpx.get(f"{endpoint.url}/suggest", params={"q": text, **parameters})
    return [suggestion["text"] for suggestion in answer.raise_for_status().json()["suggestions"]]


def test_the_charts_pods_count_answer_and_pass_their_probes(kafka, redis, started, tmp_path):
    kafka.create_topic("chart")
    settings = {
        "kafka": kafka.address,
        "topic": "chart",
        "min_users": 2,
        "settle": 0.5,
        "profanity": False,
        "public_segments": ["default", "fr"],
        "segments": {"fr": {"language": "fr"}},
    }
    secret = {
        "QUERYGRAM_REDIS_URL": redis.url,
        "QUERYGRAM_TOKEN": TOKEN,
        "QUERYGRAM_VOTER_KEY": "k" * 32,
    }
    pods, probes = {}, []
    for deployment in of_kind("Deployment", {"settings": settings}):
        (spec,) = deployment["spec"]["template"]["spec"]["containers"]
        variables = secret | {variable["name"]: variable["value"] for variable in spec["env"]}
        role = spec["name"]
        pods[role] = started(Container(tmp_path / role, spec["args"], variables))
        probes += [pods[role].url + spec[k]["httpGet"]["path"] for k in spec if k.endswith("Probe")]
    endpoint = pods["endpoint"]

    search(endpoint, "pain au chocolat", ["ann", "bob"], segment="fr")
    wait_until(
        lambda: "pain au chocolat" in suggested(endpoint, "pa", segment="fr"), "a suggestion"
    )
    assert len(probes) == 6
    assert all(map(answers, probes))

    (ingress,) = of_kind("Ingress", {"ingress": {"enabled": True, "host": "example.org"}})
    for route in ingress["spec"]["rules"][0]["http"]["paths"]:
        url = endpoint.url + route["path"]
        if route["path"] == "/picks":
            assert httpx.post(url, json={}).status_code not in (401, 403, 404, 405)
        else:
            assert answers(f"{url}?q=a"), f"{route['path']} isn't public"

    redis.kill()
    wait_until(lambda: "querygram_redis_up 0" in httpx.get(f"{endpoint.url}/metrics").text, "news")
    assert "pain au chocolat" in suggested(endpoint, "pain", segment="fr")
    wait_until(lambda: not answers(f"{pods['worker'].url}/readyz"), "the worker to say so")
    assert [url for url in probes if not answers(url)] == [f"{pods['worker'].url}/readyz"]


def test_prometheus_fills_every_panel_from_the_compose_services(kafka, redis, started, tmp_path):
    kafka.create_topic("searches")
    services = compose_services()
    volume = tmp_path / "volume"
    volume.mkdir()
    run("env", f"--chdir={volume}", sys.executable, "-c", *services["secrets"]["command"])
    token = (volume / "querygram.toml").read_text().split('"')[1]
    addresses = {"QUERYGRAM_KAFKA": kafka.address, "QUERYGRAM_REDIS_URL": redis.url}
    containers = {}
    for role in "worker", "endpoint":
        service = services[role]
        assert addresses.keys() <= service["environment"].keys()
        container = started(
            Container(volume, service["command"], service["environment"] | addresses)
        )
        check = service["healthcheck"]["test"][-1].replace(f"{HOST}:8080", container.address)
        run(sys.executable, "-c", check)
        containers[role] = container
    prometheus = started(Prometheus(tmp_path / "prometheus", scraping(containers)))
    endpoint = containers["endpoint"]

    def blank_panels():
        search(endpoint, "heart failure", ["ann", "bob", "cy"], token)
        search(endpoint, "?!", ["dee"], token)
        pick = {"position": 1, "typed": 2, "length": 13}
        httpx.post(f"{endpoint.url}/picks", json=pick).raise_for_status()
        for text in "heart", "heart", "zzz":
            suggested(endpoint, text)
        return [query for query in PANEL_QUERIES if not has_data(query)]

    def has_data(query):
        # Without its fall-back to zero, unless nothing should have happened.
        if "failed" not in query:
            query = query.replace("vector(0)", "(vector(0) > 0)")
        expression = query.replace("$stack", "querygram").replace("$__rate_interval", "1m")
        return any(map(math.isfinite, prometheus.query(expression)))

    try:
        wait_until(lambda: not blank_panels(), "data in every panel")
    except TimeoutError:
        assert blank_panels() == []
    assert prometheus.query("max(querygram_redis_up)") == [1]
    assert prometheus.query("max(querygram_redis_memory_limit_bytes)") == [2 * 2**30]
    assert prometheus.query('ALERTS{alertstate="firing"}') == []


def scraping(containers):
    """Compose's configuration of Prometheus, with fixed targets in place of Docker's DNS."""
    configuration = yaml.safe_load((ROOT / "deploy" / "compose" / "prometheus.yml").read_text())
    configuration["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    configuration["rule_files"] = [str(CHART / "files" / "alerts.yml")]
    (job,) = configuration["scrape_configs"]
    job["static_configs"] = [
        {"targets": [containers[name].address], "labels": {"__meta_dns_name": name}}
        for name in job.pop("dns_sd_configs")[0]["names"]
    ]
    return configuration
