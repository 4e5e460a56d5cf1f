import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.page.browsers import QUIET, Visitor, start_browser
from tests.page.sites import Relay, Site
from tests.support.service import by_users, running

_SEARCHES = {
    "heart failure": 9,
    "heart attack": 7,
    "heart murmur": 5,
    "asthma inhaler": 6,
    "gout diet": 5,
    "gout cure": 4,
    "café au lait": 4,
    "心脏病": 4,
    "심장 질환": 4,
    "שולחן קפה": 4,
}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    searches = [search for text, n in _SEARCHES.items() for search in by_users(text, n)]
    searches += by_users("coffee table", 5, category="Living room")
    with running(tmp_path_factory.mktemp("service")) as service:
        service.post_searches(searches)
        yield service


# By module, since Playwright's event loop must be gone before the next asyncio test.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def page(browser):
    """Fails its test on an uncaught error, a dialog or a breach of the content policy."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        yield page
    assert faults == []


# The box is driven by WebDriver, since Playwright needs a Firefox of its own making.
@pytest.fixture(scope="module", params=["chromium", "firefox"])
def driver(request):
    with start_browser(request.param) as driver:
        yield driver


@pytest.fixture
def relay(service):
    with Relay(service) as relay:
        yield relay


@pytest.fixture
def visitor(driver, relay):
    """On a site of a new origin, so with empty storage. Fails its test on an uncaught error."""
    with Site(relay.url) as site:
        yield Visitor(driver, site)
        driver.get("about:blank")
    assert site.faults == []


@pytest.fixture
def no_rules_left(service):
    yield
    if (listed := service.get("/rules"))["rules"]:
        assert service.request("DELETE", "/rules", json=listed).is_success
