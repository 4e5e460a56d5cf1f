"""A real Prometheus, and a reader for what it scrapes."""

from collections import Counter
from pathlib import Path

import httpx
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.support.ports import HOST, free_port
from tests.support.server_process import ServerProcess, answers


class Prometheus(ServerProcess):
    def __init__(self, directory: Path, configuration: dict) -> None:
        address = f"{HOST}:{free_port()}"
        self.url = f"http://{address}"
        options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        command = ["prometheus", *options, f"--web.listen-address={address}"]
        super().__init__(directory, command, lambda: answers(f"{self.url}/-/ready"))
        (directory / "prometheus.yml").write_text(yaml.safe_dump(configuration))

    def query(self, expression: str) -> list[float]:
        answer = httpx.get(f"{self.url}/api/v1/query", params={"query": expression})
        return [float(s["value"][1]) for s in answer.raise_for_status().json()["data"]["result"]]


def totals(exposition: str) -> Counter[str]:
    """Each metric of a /metrics page, summed over its labels."""
    sums: Counter[str] = Counter()
    for family in text_string_to_metric_families(exposition):
        for sample in family.samples:
            sums[sample.name] += sample.value
    return sums
