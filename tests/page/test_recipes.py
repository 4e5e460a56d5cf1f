"""The code in docs/box.md, with the real React and autocomplete.js."""

import re
import subprocess
from pathlib import Path

import pytest
from selenium.webdriver import Keys

from tests.page.browsers import NPM, eventually

pytestmark = pytest.mark.servers

RECIPES = (Path(__file__).parents[2] / "docs" / "box.md").read_text()
# Without the rule that its theme brings, autocomplete.js takes every screen for a phone's.
ROOT = """<style>:root { --aa-detached-media-query: (max-width: 680px) }</style>
    <div id="search"></div><script src="/app.js" defer></script>"""

RENDER = """
    import { StrictMode } from "react";
    import { createRoot } from "react-dom/client";
    window.searches = [];
    window.root = createRoot(document.getElementById("search"));
    root.render(<StrictMode><SearchBox onSearch={(...all) => searches.push(all)} /></StrictMode>);
"""

# It knows nothing of querygram.
CONTROLLED = """
    import { useState } from "react";
    function SearchBox({ onSearch }) {
      const [text, setText] = useState("");
      return <form onSubmit={(event) => { event.preventDefault(); onSearch(text); }}>
        <input name="q" value={text} onChange={(event) => setText(event.target.value)} /></form>;
    }
"""


def recipe(language):
    return re.search(f"```{language}\n(.*?)```", RECIPES, re.DOTALL)[1]


def open_app(visitor, source, tag):
    source = source.replace("https://suggest.example.org", visitor.site.endpoint)
    command = [NPM / ".bin" / "esbuild", "--bundle", "--loader=jsx", "--jsx=automatic"]
    built = subprocess.run(command, input=source.encode(), cwd=NPM.parent, capture_output=True)
    assert built.returncode == 0, built.stderr
    visitor.site.files["/app.js"] = built.stdout
    visitor.open(ROOT, tag, focus=False)
    eventually(lambda: len(visitor.texts("#search input")), 1)
    visitor.find("#search input").click()


def pick(visitor, by):
    visitor.click() if by == "click" else visitor.press(Keys.DOWN, Keys.ENTER)


@pytest.mark.parametrize("by", ["click", "Enter"])
def test_the_script_tag_alone_works_on_a_controlled_input(visitor, by):
    open_app(visitor, CONTROLLED + RENDER, "")
    visitor.types("coff", "coffee table")
    pick(visitor, by)
    eventually(lambda: visitor.run("return searches"), [["coffee table"]])
    assert visitor.value == "coffee table"


@pytest.mark.parametrize("by", ["click", "Enter"])
def test_the_react_recipe(visitor, relay, by):
    open_app(visitor, recipe("jsx") + RENDER, 'data-input=""')
    visitor.types("coff", "coffee table")
    pick(visitor, by)
    eventually(lambda: visitor.run("return searches"), [["coffee table", {"picked": True}]])
    visitor.press("s", Keys.ENTER)
    eventually(lambda: visitor.run("return searches[1]"), ["coffee tables", {"picked": False}])
    eventually(lambda: [use["position"] for use in relay.picks if "position" in use], [1])
    visitor.run("root.unmount()")
    assert visitor.texts("[class^=querygram]") == []


@pytest.mark.parametrize("by", ["click", "Enter", "neither"])
def test_the_autocomplete_recipe(visitor, relay, by):
    open_app(visitor, recipe("js"), None)
    visitor.press("coff")
    eventually(lambda: visitor.texts("[role=option] mark"), ["coff"])
    assert visitor.texts() == ["coffee table"]
    if by == "neither":
        visitor.press(Keys.ENTER)
        visitor.has_searched({"q": "coff"})
        eventually(lambda: relay.picks, [{"typed": 4, "length": 4}])
    else:
        pick(visitor, by)
        visitor.has_searched({"q": "coffee table", "qg_picked": "1"})
        use = {"typed": 4, "length": 12, "position": 1, "source": "query"}
        eventually(lambda: relay.picks, [use])
