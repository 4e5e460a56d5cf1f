"""Finds and uses the page's controls, as an operator would."""

from playwright.sync_api import expect


def box(page):
    return page.get_by_role("combobox", name="Search")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def suggestions(page):
    return page.get_by_role("listbox").get_by_role("option").locator("span[dir]")


def unlock(page, service, query=""):
    page.goto(f"{service.url}/{query}#token={service.token}", wait_until="commit")
    expect(page.get_by_role("heading", name="Rules")).to_be_visible()


def add_rule(page, action, text):
    page.get_by_label("Action").select_option(label=action)
    page.locator("#rule-form [name=text]").fill(text)
    button(page, "Add rule").click()
