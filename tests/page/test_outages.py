"""Rules and outages through the page, under `run`, and on Apache Kafka with Redis Cluster."""

import os
import re
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.page.browsers import RUN_AXE, axe_source
from tests.page.console import add_rule, box, button, suggestions, unlock
from tests.support.deployment import Deployment, wait_for_top
from tests.support.redis_servers import RedisCluster, RedisServer
from tests.support.service import by_users, running

pytestmark = pytest.mark.servers

COUNTS = {"gout diet": 5, "gout cure": 4, "gout jane roe": 3}
_DURABLE = ("--appendonly", "yes")
# One refresh, one request that times out, and room for a busy machine.
_TOLD_WITHIN_MS = 10_000
SEARCHES = [search for text, users in COUNTS.items() for search in by_users(text, users)]


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """The endpoint, a Redis node, and a function that sends searches."""
    folder = tmp_path_factory.mktemp("alone")
    with (
        RedisServer(folder / "redis", args=_DURABLE) as redis,
        running(folder, "--redis-url", redis.url, "--voter-key", "test-voter-key") as service,
    ):
        service.post_searches(SEARCHES)
        yield service, redis, service.post_searches


@pytest.fixture(scope="module")
def clustered(tmp_path_factory, apache_kafka):
    """The same, with a worker on Apache Kafka and Redis Cluster."""
    folder = tmp_path_factory.mktemp("clustered")
    with (
        RedisCluster(folder / "redis", args=_DURABLE) as redis,
        Deployment(folder, apache_kafka, redis.url, "--settle", 0) as deployment,
    ):
        deployment.worker()
        endpoint = deployment.endpoint()
        deployment.send(SEARCHES)
        wait_for_top(endpoint, COUNTS)
        yield endpoint, redis.nodes[-1], deployment.send


@contextmanager
def stopped(server):
    server.stop()
    try:
        yield
    finally:
        server.start()


def family_of(pid):
    children = " ".join(p.read_text() for p in Path(f"/proc/{pid}/task").glob("*/children"))
    return [pid, *(found for child in children.split() for found in family_of(int(child)))]


@contextmanager
def frozen(server):
    pids = family_of(server.pid)
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


def test_rules_act_and_can_be_undone(page, clustered):
    endpoint, _, _ = clustered
    unlock(page, endpoint, "?q=gout+")
    expect(suggestions(page)).to_contain_text(["gout diet", "gout cure", "gout jane"])
    box(page).press("ArrowDown")
    button(page, "Block").click()
    expect(suggestions(page).first).to_have_text("gout cure")
    add_rule(page, "pin", "gout clinic")
    expect(suggestions(page).first).to_have_text("gout clinic")
    add_rule(page, "forget a text", "jane")
    button(page, "Forget").click()
    expect(page.locator("#rule-outcome")).to_contain_text(re.compile("Removed [1-9]"))
    button(page, "Remove block gout diet").click()
    button(page, "Remove pin gout clinic").click()
    expect(suggestions(page)).to_have_text(["gout diet", "gout cure"])
    assert endpoint.top() == {"gout diet": 5, "gout cure": 4}


@pytest.mark.parametrize(
    ("system", "fault", "victim"),
    [
        ("alone", stopped, "Redis"),
        ("alone", frozen, "endpoint"),
        ("clustered", stopped, "Redis"),
        pytest.param("clustered", frozen, "Redis", marks=pytest.mark.long),
        ("clustered", stopped, "endpoint"),
    ],
)
def test_an_outage_is_told_and_the_page_recovers_by_itself(page, request, system, fault, victim):
    endpoint, redis, send = request.getfixturevalue(system)
    unlock(page, endpoint, "?q=gout+")
    expect(page.locator("#report")).to_contain_text("gout diet")
    expect(page.locator("#status dd").first).to_have_css("font-weight", "600")
    with fault(redis if victim == "Redis" else endpoint):
        expect(page.locator("#outage")).to_contain_text(victim, timeout=_TOLD_WITHIN_MS)
        expect(page.locator("#status .as-of")).to_contain_text("old: as of")
        expect(page.locator("#status dd").first).to_have_css("font-weight", "400")
        if victim == "endpoint":
            expect(page.locator("#no-trends")).to_be_empty()
        if fault is stopped and victim == "endpoint":
            button(page, "Refresh").click()
            add_rule(page, "block", "anything")
            expect(page.locator("main .problem:visible")).to_have_count(2)
            page.evaluate(axe_source())
            assert page.evaluate(RUN_AXE) == []
    expect(page.locator("#outage")).to_be_empty(timeout=60_000)
    expect(page.locator("main .problem[role]:visible, .as-of:visible")).to_have_count(0)
    expect(page.locator("#report")).to_contain_text("gout diet")
    send(by_users(news := f"gout {fault.__name__} {victim.lower()}", 3))
    expect(suggestions(page).filter(has_text=news)).to_have_count(1, timeout=60_000)


def test_the_page_locks_when_the_token_changes(page, clustered):
    endpoint, _, _ = clustered
    unlock(page, endpoint)
    expect(page.locator("#report")).to_contain_text("gout diet")
    with stopped(endpoint):
        endpoint.command[endpoint.command.index(endpoint.token)] = endpoint.token = "a-new-token"
    expect(page.locator("#token-problem")).to_contain_text("The token has changed")
    expect(page.locator(".operator:visible")).to_have_count(0)
    expect(page.locator("#report")).to_be_empty()
