"""What Helm and Compose make of the files in the repository."""

import json
import subprocess
from pathlib import Path

import yaml

from tests.support.installed import conda_program

ROOT = Path(__file__).parents[2]
CHART = ROOT / "deploy" / "helm"
ALERTS = yaml.safe_load((CHART / "files" / "alerts.yml").read_text())["groups"][0]["rules"]
DASHBOARD = json.loads((CHART / "files" / "dashboard.json").read_text())
PANEL_QUERIES = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]


class RefusedError(Exception):
    """A tool ended with an error. Holds its output."""


def run(*command: object, stdin: str = "") -> str:
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, text=True)
    if done.returncode:
        raise RefusedError(done.stdout + done.stderr)
    return done.stdout


def helm(*arguments: object, values: dict) -> str:
    return run(conda_program("helm"), *arguments, CHART, "--values=-", stdin=json.dumps(values))


def manifests(values: dict, release: str = "shop") -> list[dict]:
    text = helm("template", "--namespace=search", release, values=values)
    return [manifest for manifest in yaml.safe_load_all(text) if manifest]


def of_kind(kind: str, values: dict) -> list[dict]:
    return [manifest for manifest in manifests(values) if manifest["kind"] == kind]


def compose_services() -> dict[str, dict]:
    file = ROOT / "docker-compose.yml"
    text = run(conda_program("docker-compose"), "--file", file, "config", "--format=json")
    return json.loads(text)["services"]
