"""The page at /, in Chromium."""

import csv
import re
import shutil
import sqlite3
import time
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.page.browsers import QUIET, RUN_AXE, axe_source
from tests.page.console import add_rule, box, button, suggestions, unlock
from tests.support.service import by_users, running

pytestmark = [pytest.mark.servers, pytest.mark.usefixtures("no_rules_left")]

MARKUP = "sale <img src=x onerror=alert(1)>"


class TestSearch:
    def test_typing_lists_suggestions_and_the_keyboard_picks_one(self, page, service):
        page.goto(service.url)
        expect(box(page)).to_be_focused()
        page.keyboard.type("heart ")
        expect(suggestions(page)).to_have_text(["heart failure", "heart attack", "heart murmur"])
        expect(page.locator("#suggestions li").first).to_contain_text("9 people")
        for key in "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp":
            page.keyboard.press(key)
        chosen = page.get_by_role("listbox").get_by_role("option", selected=True)
        expect(box(page)).to_have_attribute("aria-activedescendant", chosen.get_attribute("id"))
        page.keyboard.press("Enter")
        expect(box(page)).to_have_value("heart attack")
        expect(page).to_have_url(f"{service.url}/?q=heart+attack")

    def test_the_address_gives_the_text_and_the_menu_gives_the_model(self, page, service):
        page.goto(f"{service.url}/?q=asth")
        expect(suggestions(page).first).to_contain_text("asthma")
        for model in "kneser-ney", "mle":
            with page.expect_response(re.compile(f"model={model}")) as answer:
                page.get_by_label("Model").select_option(model)
            assert answer.value.ok

    def test_plain_words_say_why_fewer_people_rank_higher(self, page, service):
        old = by_users("acne scars", 24, time=time.time() - 7 * 86_400)
        service.post_searches(old + by_users("acne cream", 17))
        page.goto(f"{service.url}/?q=acne+")
        expect(suggestions(page)).to_have_text(["acne cream", "acne scars"])
        first, second = page.locator("#suggestions small").all_text_contents()
        assert re.search("17 people.* 17 .*in the last 1h.* counts extra", first)
        assert re.fullmatch(r"24 people [^.]*\.", second)
        assert not re.search("vote|backs off", page.locator("main").inner_text())

    def test_an_empty_store_says_what_to_do_and_fills_by_itself(self, page, tmp_path):
        with running(tmp_path) as service:
            page.goto(service.url)
            expect(page.get_by_text("querygram load searches.csv")).to_be_visible()
            box(page).fill("zinc")
            expect(page.locator("#nothing")).to_be_visible()
            (tmp_path / "titles.txt").write_text("Zinc lozenges\n")
            service.querygram("seed", "titles.txt")
            expect(suggestions(page).first).to_contain_text("zinc", ignore_case=True)
            expect(page.locator("#nothing")).to_be_hidden()

    def test_a_trend_is_listed_and_a_click_searches_for_it(self, page, service):
        old = by_users("back pain", 600, time=time.time() - 7 * 86_400)
        service.post_searches([*old, *by_users("measles", 40)])
        page.goto(service.url)
        page.locator("#trends").get_by_role("button", name="measles").click()
        expect(box(page)).to_have_value("measles")

    def test_markup_stays_text_wherever_it_is_shown(self, page, service):
        service.post_searches(by_users("img onerror", 20, segment=MARKUP))
        unlock(page, service)
        add_rule(page, "pin", MARKUP)
        expect(page.locator("#rule-list")).to_contain_text(MARKUP)
        box(page).fill("sal")
        expect(suggestions(page).first).to_have_text(MARKUP)
        page.locator("#segment").select_option(MARKUP)
        expect(page.locator("#report-age")).to_contain_text(MARKUP)
        expect(page.locator("main img")).to_have_count(0)

    def test_a_refresh_keeps_the_nodes_and_a_held_click(self, page, service):
        service.post_searches(by_users("rash cream", 5) + by_users("rash photos", 4))
        service.post("/rules", {"action": "block", "text": "nothing much"})
        unlock(page, service, "?q=rash+")
        expect(suggestions(page)).to_have_text(["rash cream", "rash photos"])
        expect(page.locator("#rule-list td")).to_have_count(4)
        kept = "#suggestions li, #status-figures dd, #rule-list button"
        nodes = page.locator(kept).element_handles()
        service.post_searches(by_users("rash cream", 6))
        expect(page.locator("#suggestions li").first).to_contain_text("6 people")
        suggestions(page).first.hover()
        page.mouse.down()
        service.post_searches(by_users("rash photos", 30))
        page.wait_for_timeout(2500)
        page.mouse.up()
        expect(box(page)).to_have_value("rash cream")
        assert all(node.evaluate("(node) => node.isConnected") for node in nodes[2:])

    def test_a_row_keeps_its_node_and_highlight_as_it_moves(self, page, service):
        service.post_searches(by_users("flu shot", 5) + by_users("flu test", 4))
        page.goto(f"{service.url}/?q=flu+")
        expect(suggestions(page)).to_have_text(["flu shot", "flu test"])
        box(page).press("ArrowDown")
        row = page.locator("#suggestions li").first.element_handle()
        service.post_searches(by_users("flu test", 30))
        expect(suggestions(page)).to_have_text(["flu test", "flu shot"])
        assert row.evaluate("(row) => row.isConnected && row.ariaSelected") == "true"
        expect(box(page)).to_have_attribute("aria-activedescendant", row.get_attribute("id"))


class TestToken:
    def test_locking_leaves_neither_the_token_nor_what_it_gave(self, page, service):
        service.post_searches(by_users("merger plan", segment="board"))
        service.post("/rules", {"action": "pin", "text": "merger memo", "segment": "board"})
        unlock(page, service, "?segment=board")
        expect(page).to_have_url(f"{service.url}/?segment=board")
        expect(page.locator("#report")).to_contain_text("merger plan")
        button(page, "Lock").click()
        expect(page.get_by_label("Operator's token")).to_be_focused()
        expect(suggestions(page).first).to_be_visible()
        assert not re.search("merger|board", page.content())
        assert service.token not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")
        back_list = page.context.new_cdp_session(page).send("Page.getNavigationHistory")
        assert service.token not in str(back_list)

    def test_the_link_is_not_in_the_browsers_history(self, browser, service, tmp_path):
        launch = browser.browser_type.launch_persistent_context
        with launch(tmp_path, executable_path=shutil.which("chromium"), args=QUIET) as profile:
            unlock(page := profile.new_page(), service)
            button(page, "Lock").click()
        # Chromium lists only the visits that end a chain of redirects.
        listed = "SELECT u.url FROM visits v JOIN urls u ON u.id = v.url WHERE transition & ?"
        with closing(sqlite3.connect(tmp_path / "Default" / "History")) as history:
            assert set(history.execute(listed, [0x20000000])) == {(f"{service.url}/",)}

    @pytest.mark.parametrize("wrong", ["guess", "пароль"])
    def test_a_wrong_token_is_named_and_the_right_one_unlocks(self, page, service, wrong):
        page.goto(service.url)
        field = page.get_by_label("Operator's token")
        field.fill(wrong)
        field.press("Enter")
        expect(page.locator("#token-problem")).to_have_text("That isn't the token.")
        expect(page.locator("#status")).to_be_hidden()
        field.fill(service.token)
        field.press("Enter")
        expect(page.locator("#status")).to_be_visible()
        expect(page.locator("#token-problem")).to_be_empty()


class TestReports:
    def test_each_that_is_offered_is_drawn_and_bars_follow_the_counts(self, page, service):
        unlock(page, service)
        counts = list(service.top().values())[:10]
        expect(page.locator("#report .bar")).to_have_count(len(counts))
        widths = [bar.bounding_box()["width"] for bar in page.locator("#report .bar").all()]
        assert widths == pytest.approx([widths[0] * n / counts[0] for n in counts], abs=2)
        names = page.locator("[name=report] option").all_text_contents()
        assert "compare" in names
        assert "strategy" not in names
        for name in names[1:]:
            with page.expect_response(re.compile("/reports/")) as answer:
                page.locator("[name=report]").select_option(label=name)
            expect(page.locator("#report h3")).to_have_text(answer.value.json()["title"])

    def test_one_is_exported_as_csv(self, page, service):
        unlock(page, service)
        with page.expect_download() as download:
            button(page, "Export CSV").click()
        rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
        assert [(r["text"], int(r["count"])) for r in rows] == list(service.top().items())[:10]
        expect(page.locator("#reports")).to_contain_text(download.value.suggested_filename)

    def test_an_open_one_tells_its_age_and_scope_and_new_segments_are_offered(self, page, service):
        page.clock.install()
        unlock(page, service)
        age, changed = page.locator("#report-age"), page.get_by_text("The counts have changed")
        expect(age).to_contain_text(re.compile("Segment default, window 30d.*under a minute ago"))
        expect(changed).to_be_hidden()
        service.post_searches(
            by_users("grippe", 30, segment="fr") + by_users("heart", 3, segment="fr")
        )
        page.clock.fast_forward("03:00")
        expect(age).to_contain_text("3 minutes ago")
        expect(changed).to_be_visible()
        page.locator("[name=report]").select_option("compare")
        page.locator("[name=a]").select_option("fr")
        page.locator("[name=b]").select_option("default")
        expect(page.locator("#report h3")).to_contain_text("fr against default")
        expect(changed).to_be_hidden()
        page.locator("[name=limit]").select_option("50")
        # In one step, since the new limit draws the bars again.
        a, b = page.wait_for_function("""() => {
            const bars = [..."ab"].map((side) => document.querySelector(`#report .bar.${side}`));
            return bars.every(Boolean) && bars.map((bar) => ({
                colour: getComputedStyle(bar).backgroundColor, x: bar.getBoundingClientRect().x}));
            }""").json_value()
        assert a["colour"] != b["colour"]
        assert a["x"] < b["x"]

    def test_picks_are_shown_by_variant(self, page, service):
        unlock(page, service)
        expect(page.locator("#picks")).to_contain_text("has reported yet")
        picks = [{"position": 1, "typed": 2, "length": 9}, {"position": 4, "typed": 3, "length": 5}]
        for pick in [*picks, {"typed": 5}, {"typed": 6}]:
            assert service.request("POST", "/picks", json={**pick, "variant": "b"}).is_success
        expect(page.locator("#picks td")).to_have_text(["b", "4", "2", "50", "2.5", "9"])


@pytest.mark.parametrize("width", [340, 1100])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_and_is_accessible_and_asks_no_other_host(page, service, scheme, width):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": width, "height": 700})
    page.emulate_media(color_scheme=scheme)
    service.post_searches(by_users("sciatica", 20, time=time.time() - 86_400))
    service.post("/rules", {"action": "pin", "text": "heart " + "pneumonoultramicroscopic" * 3})
    unlock(page, service, "?q=heart")
    page.locator("[name=report]").select_option("compare")
    expect(page.locator("#report .bar.b").first).to_be_visible()
    page.get_by_text("Drops and settings").click()
    box(page).press("ArrowDown")
    cut_off = "(all) => all.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.outerHTML)"
    assert page.locator("html, section, .scrolls").evaluate_all(cut_off) == []
    ground = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (min(map(int, re.findall(r"\d+", ground))) > 128) == (scheme == "light")
    page.evaluate(axe_source())
    assert page.evaluate(RUN_AXE) == []
    add_rule(page, "forget a text", "x")
    assert page.evaluate(RUN_AXE) == []
    assert all(url.startswith(f"{service.url}/") for url in requests)
