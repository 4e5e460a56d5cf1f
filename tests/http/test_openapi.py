"""/openapi.json tells the truth about every route."""

import subprocess
import sys

import pytest

from consumers.http.lookups import OPTIONS, ROUTES
from tests.support.service import TOKEN, by_users, running

# Which windows, kinds and rules there are depends on the store, and whether a text holds a word on
# its language. No schema can say that, so these routes may refuse what the schema allows.
CONFIG = """
[checks.negative_data_rejection]
expected-statuses = ["4xx"]

[parameters]
window = "1h"

[[operations]]
include-path-regex = "^/(top|reports/|rules|forget|searches)"
checks.positive_data_acceptance.expected-statuses = ["2xx", "400"]
"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """Its own, since the requests add rules."""
    with running(tmp_path_factory.mktemp("openapi")) as service:
        service.post_searches(by_users("heart failure"))
        yield service


def test_it_describes_every_route(service):
    description = service.http.get("/openapi.json").json()
    assert description["openapi"].startswith("3.1")
    routes = "/ /querygram.js /suggest /next /trending /opensearch /opensearch.xml /picks /top"
    routes += " /searches /status /rules /forget /reports /reports/{name} /healthz /readyz /metrics"
    assert set(description["paths"]) == {*routes.split(), "/openapi.json"}
    names = {
        parameter["name"]
        for route in ROUTES
        for parameter in description["paths"][f"/{route}"]["get"]["parameters"]
    }
    # A lookup that is answered at once ignores all others.
    assert names == {"q", "previous", *OPTIONS.split("|")}


def test_schemathesis_finds_no_fault(service, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    run = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json"),
            *("--checks", "all", "--seed", "1", "--max-examples", "25", "--no-color"),
            *("--phases", "coverage,fuzzing", "--header", f"Authorization: Bearer {TOKEN}"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
