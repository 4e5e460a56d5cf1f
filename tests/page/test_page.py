import re
import time

import pytest
from playwright.sync_api import expect

from tests.support.service import by_users

pytestmark = pytest.mark.servers

MARKUP = "<img src=x onerror=alert(1)>"


def box(page):
    return page.get_by_role("combobox", name="Search")


def suggestions(page):
    return page.get_by_role("listbox").get_by_role("option").locator("span[dir]")


def unlock(page, service, query=""):
    page.goto(f"{service.url}/{query}#token={service.token}")
    expect(page.get_by_role("heading", name="Rules")).to_be_visible()


def test_typing_lists_suggestions_with_reasons_and_the_keyboard_picks_one(page, service):
    page.goto(service.url)
    expect(box(page)).to_be_focused()
    page.keyboard.type("heart ")
    expect(suggestions(page)).to_contain_text(["heart failure", "heart attack", "heart murmur"])
    expect(page.locator("#suggestions small").first).to_contain_text("9 voters")
    for key in "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp":
        page.keyboard.press(key)
    chosen = page.get_by_role("listbox").get_by_role("option", selected=True)
    expect(box(page)).to_have_attribute("aria-activedescendant", chosen.get_attribute("id"))
    page.keyboard.press("Enter")
    expect(box(page)).to_have_value("heart attack")
    expect(page).to_have_url(f"{service.url}/?q=heart+attack")


def test_the_address_gives_the_text_and_the_menu_gives_the_model(page, service):
    page.goto(f"{service.url}/?q=asth")
    expect(suggestions(page).first).to_contain_text("asthma")
    for model in "kneser-ney", "mle":
        with page.expect_response(re.compile(f"model={model}")) as answer:
            page.get_by_label("Model").select_option(model)
        assert answer.value.ok


def test_an_empty_list_names_the_floor_and_fills_as_searches_arrive(page, service):
    page.goto(f"{service.url}/?q=zinc")
    expect(page.locator("#nothing")).to_be_visible()
    service.post_searches(by_users("zinc lozenges"))
    expect(suggestions(page)).to_contain_text(["zinc lozenges"])
    expect(page.locator("#nothing")).to_be_hidden()


def test_a_blocked_suggestion_goes_and_returns_when_its_rule_is_removed(page, service):
    unlock(page, service, "?q=gout+")
    expect(suggestions(page)).to_contain_text(["gout diet", "gout cure"])
    box(page).press("ArrowDown")
    box(page).press("ArrowDown")
    page.get_by_role("button", name="Block", exact=True).press("Enter")
    expect(suggestions(page).filter(has_text="gout cure")).to_have_count(0)
    expect(suggestions(page).first).to_have_text("gout diet")
    assert service.get("/rules")["rules"] == [{"action": "block", "text": "gout cure"}]
    page.get_by_role("button", name="Remove block gout cure").press("Enter")
    expect(suggestions(page)).to_contain_text(["gout diet", "gout cure"])


def test_markup_stays_text_wherever_it_is_shown(page, service):
    service.post_searches(by_users(MARKUP, 20))
    unlock(page, service)
    page.get_by_label("Word or phrase").fill(MARKUP)
    page.get_by_label("Action").select_option("pin")
    page.get_by_role("button", name="Add rule").click()
    expect(page.locator("#rule-list")).to_contain_text(MARKUP)
    box(page).fill(MARKUP[:8])
    expect(suggestions(page).first).to_have_text(MARKUP)
    box(page).fill(MARKUP)
    box(page).press("Enter")
    page.reload()
    expect(box(page)).to_have_value(MARKUP)
    expect(page.locator("#report")).to_contain_text("onerror")
    expect(page.locator("main img")).to_have_count(0)
    page.get_by_role("button", name=f"Remove pin {MARKUP}").click()
    expect(page.locator("#rule-list")).to_have_text("There are no rules.")


def test_the_token_leaves_the_address_and_locking_forgets_it(page, service):
    unlock(page, service, "?q=heart")
    expect(page).to_have_url(f"{service.url}/?q=heart")
    expect(page.locator("#status")).to_contain_text("The floor hides")
    page.get_by_role("button", name="Lock", exact=True).click()
    expect(page.get_by_label("Operator's token")).to_be_visible()
    assert service.token not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")


@pytest.mark.parametrize("wrong", ["guess", "пароль"])
def test_a_wrong_token_is_named_and_the_right_one_unlocks(page, service, wrong):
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


def test_each_report_is_drawn_or_says_why_not_and_bars_follow_the_counts(page, service):
    unlock(page, service)
    counts = list(service.top().values())[:10]
    expect(page.locator("#report .bar")).to_have_count(len(counts))
    widths = [bar.bounding_box()["width"] for bar in page.locator("#report .bar").all()]
    assert [w / widths[0] for w in widths] == pytest.approx([n / counts[0] for n in counts], 0.02)
    for name in service.get("/reports")["reports"][1:]:
        with page.expect_response(re.compile(f"/reports/{name}")) as answer:
            page.locator("[name=report]").select_option(name)
        report = answer.value.json()
        expect(page.locator("#reports")).to_contain_text(report.get("title") or report["error"])


def test_a_trend_is_listed_and_a_click_searches_for_it(page, service):
    last_week = time.time() - 7 * 86_400
    service.post_searches([*by_users("back pain", 600, time=last_week), *by_users("measles", 40)])
    page.goto(service.url)
    page.locator("#trends").get_by_role("button", name="measles").click()
    expect(box(page)).to_have_value("measles")


@pytest.mark.parametrize(("scheme", "is_light"), [("light", True), ("dark", False)])
def test_it_fits_a_phone_in_either_scheme_and_asks_no_other_host(page, service, scheme, is_light):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme=scheme)
    unlock(page, service, "?q=heart")
    expect(page.locator("#report table")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    ground = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (min(map(int, re.findall(r"\d+", ground))) > 128) == is_light
    assert all(url.startswith(f"{service.url}/") for url in requests)
