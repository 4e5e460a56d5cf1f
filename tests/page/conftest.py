import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.service import by_users, running

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
_SEARCHES = {
    "heart failure": 9,
    "heart attack": 7,
    "heart murmur": 5,
    "asthma inhaler": 6,
    "gout diet": 5,
    "gout cure": 4,
    "心脏病": 4,
}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with running(tmp_path_factory.mktemp("service")) as service:
        service.post_searches([s for text, n in _SEARCHES.items() for s in by_users(text, n)])
        yield service


# By module, since Playwright's event loop must be gone before the next asyncio test.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)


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
