"""Rules, made through the page, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.console import add_rule, box, button, suggestions, unlock
from tests.support.service import by_users

pytestmark = [pytest.mark.servers, pytest.mark.usefixtures("no_rules_left")]


def rules_of(service):
    return [(r["action"], r["text"], r.get("segment")) for r in service.get("/rules")["rules"]]


@pytest.mark.parametrize("action", ["Pin", "Block"])
def test_in_a_private_segment_a_rule_is_for_that_segment(page, service, action):
    service.post_searches(by_users("staff discount", segment="staff"))
    unlock(page, service)
    page.get_by_label("Segment").select_option(label="staff (private)")
    box(page).fill("staff party")
    button(page, action).click()
    expect(page.locator("#done")).to_contain_text("“staff party” in the segment staff")
    assert rules_of(service) == [(action.lower(), "staff party", "staff")]
    assert service.texts("staff") == []
    expect(page.get_by_label("Where")).to_have_value("staff")


@pytest.mark.parametrize("pause_ms", [0, 400])
def test_a_double_click_on_block_makes_one_rule(page, service, pause_ms):
    unlock(page, service, "?q=gout")
    suggestions(page).filter(has_text="gout cure").wait_for()
    while page.locator("#chosen").text_content() != "“gout cure”":
        box(page).press("ArrowDown")
    button(page, "Block").hover()
    for count in 1, 2:
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(pause_ms)
    expect(suggestions(page).filter(has_text="gout cure")).to_have_count(0)
    assert rules_of(service) == [("block", "gout cure", None)]
    button(page, "Remove block gout cure").press("Enter")
    expect(suggestions(page).filter(has_text="gout cure")).to_have_count(1)


def test_forgetting_asks_first_and_tells_what_went(page, service):
    service.post_searches(by_users("jane roe", 50) + by_users("shingles", 4))
    unlock(page, service)
    expect(page.locator("#report")).to_contain_text("jane roe")
    add_rule(page, "forget a text", "jane roe")
    button(page, "Cancel").click()
    assert rules_of(service) == []
    button(page, "Add rule").click()
    button(page, "Forget").click()
    outcome = page.locator("#rule-outcome")
    expect(outcome).to_contain_text(re.compile(r"Forgot “jane roe”.* Removed [1-9]"))
    expect(page.locator("#report")).not_to_contain_text("jane roe")
    add_rule(page, "forget a user", "shingles #0")
    button(page, "Forget").click()
    expect(outcome).to_contain_text(re.compile(r"Forgot the user.* Removed [1-9]\d* vote"))
    assert service.top()["shingles"] == 3


def test_removing_a_forget_rule_asks_first(page, service):
    service.post("/forget", {"text": "john doe"})
    unlock(page, service)
    button(page, "Remove forget text john doe").click()
    expect(page.get_by_role("alertdialog")).to_contain_text("will be counted again")
    page.keyboard.press("Escape")
    assert len(rules_of(service)) == 1
    button(page, "Remove forget text john doe").click()
    button(page, "Remove the rule").click()
    expect(page.locator("#rule-list")).to_have_text("There are no rules.")


def test_a_pin_that_a_block_covers_names_the_conflict(page, service):
    service.post("/rules", {"action": "block", "text": "pills"})
    unlock(page, service, "?q=Cheap+Pílls")
    button(page, "Pin").click()
    expect(page.locator("#done.problem")).to_contain_text("stays hidden while a rule blocks")
    expect(page.locator("#done")).not_to_contain_text("Pinned")


def test_each_of_520_rules_can_be_found(page, service):
    many = [{"action": "block", "text": f"wörd{n:03}"} for n in range(520)]
    service.post("/rules", {"rules": many})
    unlock(page, service)
    for _ in range(2):
        button(page, "Show more").click()
    expect(page.locator("#rule-list tbody tr")).to_have_count(520)
    page.get_by_label("Find a rule").fill("WORD519")
    expect(page.locator("#rule-list tbody tr")).to_have_count(1)
    button(page, "Remove block wörd519").click()
    expect(page.locator("#rule-list")).to_have_text("No rule matches.")
    assert len(rules_of(service)) == 519
