"""Debian's Chromium and Firefox, and a visitor who uses a site in either."""

import os
import shutil
import time
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from tests.support.installed import conda_program

NPM = Path(__file__).parent / "npm" / "node_modules"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
FORM = '<form action="/results"><input id="q" name="q" aria-label="Search"></form>'

# Gives what axe-core finds, as one line for each element at fault.
RUN_AXE = """axe.run().then(({violations}) => violations.flatMap(({id, nodes}) =>
    nodes.map(({html, failureSummary}) => `${id}: ${html} ${failureSummary}`)))"""

_NOTE_FAULTS = """<script>
    onerror = (message) => void navigator.sendBeacon("/faults", message);
    onunhandledrejection = ({reason}) => navigator.sendBeacon("/faults", reason);
    </script>"""


def axe_source():
    return (NPM / "axe-core" / "axe.min.js").read_text()


def start_browser(name):
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr")
        for argument in "--headless", "--width=900", "--height=800":
            options.add_argument(argument)
        return webdriver.Firefox(options, webdriver.FirefoxService(conda_program("geckodriver")))
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for argument in "--headless", "--window-size=900,800", *QUIET, *as_root:
        options.add_argument(argument)
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def eventually(read, expected, timeout_s=10):
    deadline = time.monotonic() + timeout_s
    while (found := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.02)
    assert found == expected, f"{found!r} isn't {expected!r}"


class Visitor:
    def __init__(self, driver, site):
        self.driver, self.site = driver, site

    def open(self, body=FORM, tag='data-input="#q"', *, focus=True):
        """`tag` has the attributes of the script's tag, or is None for a page without it."""
        script = f'<script src="{self.site.endpoint}/querygram.js" {tag}></script>'
        self.site.html = f"""<!doctype html><html lang="en"><meta charset="utf-8">
            <title>Shop</title>{_NOTE_FAULTS}<main><h1>Shop</h1>{body}</main>
            {"" if tag is None else script}"""
        self.visit(focus=focus)

    def visit(self, *, focus=True):
        self.driver.get(self.site.url)
        if focus:
            self.find("#q").click()

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def actions(self):
        return ActionChains(self.driver, duration=0)

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def texts(self, selector="[role=option]"):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.run(script, selector)

    def sees(self, rows):
        eventually(self.texts, rows)

    def types(self, text, first_row):
        """Returns once the list answers the whole text."""
        self.run("""addEventListener("querygram:answer", (e) => window.query = e.detail.query)""")
        self.press(text)
        eventually(lambda: self.run("return window.query"), self.value)
        assert self.texts()[:1] == [first_row]

    def click(self, selector="[role=option]"):
        """With the mouse, on whatever is at the element's middle."""
        self.actions().click(self.find(selector)).perform()

    def rectangle(self, selector):
        script = "return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()"
        return self.run(script, selector)

    def style(self, selector, name):
        return self.run(
            "return getComputedStyle(arguments[0])[arguments[1]]", self.find(selector), name
        )

    def has_searched(self, *searches):
        eventually(lambda: self.site.searches, list(searches))

    def accessibility_faults(self):
        return self.run(f"{axe_source()}; return {RUN_AXE}")

    @property
    def value(self):
        return self.run("return document.querySelector('input[aria-autocomplete]').value")
