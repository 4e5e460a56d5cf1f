"""querygram.js on a site of another origin, under a strict content policy."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.support.ports import HOST

pytestmark = pytest.mark.servers

HEART = ["heart failure", "heart attack", "heart murmur"]


@pytest.fixture(scope="module")
def site(service):
    policy = f"default-src 'none'; script-src {service.url}; connect-src {service.url}"
    html = f"""<!doctype html><meta charset="utf-8">
        <script src="{service.url}/querygram.js" data-input="#find" data-limit="3" async></script>
        <form action="/results"><input id="find" name="words" aria-label="Find"></form>"""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Security-Policy", policy)
            self.end_headers()
            self.wfile.write(html.encode())

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{HOST}:{server.server_port}"
        server.shutdown()


@pytest.fixture
def box(page, site):
    page.goto(site)
    box = page.get_by_role("combobox", name="Find")
    box.focus()
    return box


def test_the_list_hangs_under_the_box_and_escape_closes_it(page, box):
    box.press_sequentially("heart ")
    expect(page.get_by_role("option")).to_have_text(HEART)
    expect(box).to_have_attribute("aria-expanded", "true")
    above, under = box.bounding_box(), page.get_by_role("listbox").bounding_box()
    assert under["x"] == above["x"]
    assert 0 <= under["y"] - above["y"] - above["height"] < 5
    box.press("Escape")
    expect(page.get_by_role("listbox")).to_be_hidden()
    expect(box).to_have_attribute("aria-expanded", "false")
    expect(box).to_have_value("heart ")


def test_a_click_submits_the_form_and_the_next_page_sends_it_as_previous(page, box, site):
    box.fill("heart ")
    page.get_by_role("option", name="heart murmur").click()
    expect(page).to_have_url(f"{site}/results?words=heart+murmur")
    with page.expect_request(re.compile("/suggest")) as request:
        box.press("g")
    assert "previous=heart+murmur" in request.value.url


def test_the_right_arrow_takes_a_suggestion_without_submitting(page, box, site):
    box.fill("heart ")
    expect(page.get_by_role("option")).to_have_text(HEART)
    box.press("ArrowDown")
    box.press("ArrowRight")
    expect(box).to_have_value("heart failure ")
    assert page.url == f"{site}/"


@pytest.mark.parametrize("overtaken_by", ["typing", "leaving"])
def test_a_late_answer_is_ignored(page, box, overtaken_by):
    held = []
    page.route(re.compile(r"q=gout"), lambda route: held.append(route))
    box.fill("gout")
    box.fill("heart ")
    expect(page.get_by_role("option")).to_have_text(HEART)
    if overtaken_by == "leaving":
        box.fill("gout ")
        box.blur()
    with page.expect_event("requestfinished"):
        held[-1].continue_()
    page.wait_for_timeout(300)
    expected = HEART if overtaken_by == "typing" else []
    assert page.get_by_role("option").all_inner_texts() == expected


def test_unfinished_input_method_text_is_not_sent(page, box):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    keyboard = page.context.new_cdp_session(page)
    keyboard.send(
        "Input.imeSetComposition", {"text": "xin", "selectionStart": 3, "selectionEnd": 3}
    )
    box.press("ArrowDown")
    keyboard.send("Input.insertText", {"text": "心"})
    expect(page.get_by_role("option")).to_contain_text(["心脏病"])
    assert not [url for url in asked if "q=xin" in url]


def test_the_form_still_works_when_the_endpoint_is_down(page, box, site):
    page.route(re.compile("/suggest"), lambda route: route.abort())
    box.fill("heart")
    box.press("Enter")
    expect(page).to_have_url(f"{site}/results?words=heart")
