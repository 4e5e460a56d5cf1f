import re
from pathlib import Path

import pytest

from consumers.metrics import declared
from tests.deploy.rendered import ALERTS, PANEL_QUERIES, ROOT, run

RULE_TESTS = Path(__file__).with_name("alert_cases.yml")
NAMES = [alert["alert"] for alert in ALERTS]


@pytest.mark.servers
def test_alerts_fire_when_they_should_and_not_otherwise():
    run("promtool", "test", "rules", RULE_TESTS)


def test_every_alert_has_a_case_in_which_it_fires():
    assert set(re.findall(r'alertname="(\w+)"', RULE_TESTS.read_text())) == set(NAMES)


def test_every_alert_links_to_its_own_entry_in_the_runbook():
    headings = re.findall(r"^### (\w+)$", (ROOT / "docs" / "runbook.md").read_text(), re.MULTILINE)
    assert headings == NAMES
    for alert in ALERTS:
        assert alert["annotations"]["runbook_url"] == f"docs/runbook.md#{alert['alert'].lower()}"


def test_alerts_and_panels_use_only_declared_metrics():
    queries = " ".join([*PANEL_QUERIES, *(alert["expr"] for alert in ALERTS)])
    used = set(re.findall(r"(querygram_\w+?)(?:_total|_bucket|_count)?\{", queries))
    assert used
    assert used <= set(re.findall(r"querygram_\w+", Path(declared.__file__).read_text()))
