"""Where the list is and how it looks, in Chromium and in Firefox."""

import pytest
from selenium.webdriver import Keys

from tests.page.browsers import FORM, eventually

_BROWSERS = ["chromium", pytest.param("firefox", marks=pytest.mark.long)]
pytestmark = [pytest.mark.servers, pytest.mark.parametrize("driver", _BROWSERS, indirect=True)]

LIST = ".querygram-list"
THREE = 'data-input="#q" data-limit="3"'
HEART = ["heart failure", "heart attack", "heart murmur"]


def offset(visitor):
    """From the box's lower left corner to the list's upper left, and their widths' difference."""
    box, rows = visitor.rectangle("#q"), visitor.rectangle(LIST)
    sides = rows["left"] - box["left"], rows["top"] - box["bottom"], rows["width"] - box["width"]
    return tuple(map(round, sides))


class TestPlace:
    WIDE = "<style>#q { width: 300px }</style>"

    def test_the_list_hangs_under_the_box_and_escape_closes_it(self, visitor):
        visitor.open(self.WIDE + FORM, THREE)
        visitor.types("heart ", HEART[0])
        assert visitor.texts() == HEART
        assert visitor.find("#q").get_attribute("aria-expanded") == "true"
        assert offset(visitor) == (0, 2, 0)
        visitor.press(Keys.ESCAPE)
        assert visitor.texts() == []
        assert visitor.find("#q").get_attribute("aria-expanded") == "false"
        assert visitor.value == "heart "

    @pytest.mark.parametrize(
        "holder",
        [
            "margin-top: 2000px",
            "position: fixed; bottom: 0",
            "position: fixed; bottom: 0; height: 60px; overflow: hidden; transform: scale(1)",
        ],
        ids=["footer", "bar", "sheet"],
    )
    def test_at_the_bottom_it_opens_upward(self, visitor, holder):
        visitor.open(f'<div style="{holder}">{FORM}</div>', THREE)
        visitor.types("heart ", HEART[0])
        rows = visitor.rectangle(LIST)
        assert 0 <= rows["top"] < rows["bottom"] <= visitor.rectangle("#q")["top"]
        visitor.click("[role=option]:last-child")
        visitor.has_searched({"q": "heart murmur", "qg_picked": "1"})

    @pytest.mark.parametrize(
        "move",
        [
            "pane.scrollTop = 40",
            "q.style.transition = 'width .2s'; q.style.width = '500px'",
            "document.querySelector('h1').style.height = '150px'",
            "pane.style.translate = '70px 30px'",
            "document.body.style.zoom = 1.5",
        ],
        ids=["scroll", "widen", "shift", "slide", "zoom"],
    )
    def test_it_follows_the_box(self, visitor, move):
        pane = f'<div style="margin: 100px 0 900px">{FORM}</div>'
        visitor.open(
            f'{self.WIDE}<div id="pane" style="height: 200px; overflow: auto">{pane}</div>'
        )
        visitor.types("heart ", HEART[0])
        before = visitor.rectangle("#q")
        visitor.run(move)
        eventually(lambda: visitor.rectangle("#q") != before and offset(visitor), (0, 2, 0))

    @pytest.mark.parametrize("loss", ["pane.scrollTop = 300", "pane.remove()"])
    def test_it_closes_when_the_box_is_out_of_sight(self, visitor, loss):
        pane = f'{FORM}<div style="height: 900px"></div>'
        visitor.open(
            f'<div id="pane" style="margin-top: 350px; height: 99px; overflow: auto">{pane}'
        )
        visitor.types("heart ", HEART[0])
        visitor.run(loss)
        visitor.sees([])


class TestLook:
    @pytest.mark.parametrize(
        ("css", "ground", "ink"),
        [
            ("#q { background: #222; color: #ddd }", (34, 34, 34), (221, 221, 221)),
            ("body { background: #102030; color: #fff } #q { background: none; color: inherit }",
             (16, 32, 48), (255, 255, 255)),
            ("#q { background: oklch(0 0 0); color: oklch(1 0 0) }", (0, 0, 0), (255, 255, 255)),
            ("#q { background: #fff; color: #ccc }", (255, 255, 255), (0, 0, 0)),
            ("""ul { display: flex; margin: 3em } body ul li { color: #eee; float: left }
                li, b, span { color: #eee; background: #ddd } #q { color: #111 }""",
             (255, 255, 255), (17, 17, 17)),
        ],
        ids=["dark box", "dark site", "oklch", "pale text", "rules for lists"],
    )  # fmt: skip
    def test_it_is_readable_and_in_the_colours_of_the_box(self, visitor, css, ground, ink):
        visitor.open(f"<style>{css}</style>{FORM}", THREE)
        visitor.types("heart ", HEART[0])
        visitor.press(Keys.DOWN)
        assert visitor.style(LIST, "backgroundColor") == f"rgb{ground}"
        assert visitor.style(f"{LIST} b", "color") == f"rgb{ink}"
        first, second = (visitor.rectangle(f"{LIST} li:nth-child({n})") for n in (1, 2))
        assert (second["left"], round(second["top"] - first["bottom"])) == (first["left"], 0)
        faults = visitor.accessibility_faults()
        assert [
            fault for fault in faults if '<input id="q"' not in fault or "#ccc" not in css
        ] == []

    def test_rules_that_name_the_list_win(self, visitor):
        css = """.querygram-list { background: rgb(1, 2, 3) } .querygram-list li { padding: 20px }
            [aria-selected=true] { background: rgb(4, 5, 6) }"""
        visitor.open(f"<style>{css}</style>{FORM}")
        visitor.types("heart ", HEART[0])
        visitor.press(Keys.DOWN)
        assert visitor.style(LIST, "backgroundColor") == "rgb(1, 2, 3)"
        assert visitor.style(f"{LIST} li", "paddingTop") == "20px"
        assert visitor.style(f"{LIST} li", "backgroundColor") == "rgb(4, 5, 6)"

    def test_it_works_under_a_strict_content_policy(self, visitor, relay):
        policy = f"default-src 'none'; script-src {relay.url}; connect-src {relay.url}"
        visitor.site.headers["content-security-policy"] = policy
        visitor.open()
        visitor.types("heart ", HEART[0])
        assert visitor.style(f"{LIST} li", "cursor") == "pointer"
        assert offset(visitor)[:2] == (0, 2)

    @pytest.mark.parametrize(
        ("typed", "line", "bold"),
        [
            ("Heart f", "heart failure", "ailure"),
            ("cafe", "café au lait", " au lait"),
            ("haert fail", "heart failure", "ure"),
            ("심ㅈ", "심장 질환", " 질환"),
        ],
    )
    def test_only_what_a_line_adds_is_bold(self, visitor, typed, line, bold):
        visitor.open()
        visitor.types(typed, line)
        assert "".join(visitor.texts("[role=option]:first-child b")).strip() == bold.strip()

    def test_right_to_left_it_is_right_aligned_and_the_left_arrow_goes_on(self, visitor):
        visitor.open(f'<div dir="rtl">{FORM}</div>')
        visitor.types("שול", "שולחן קפה")
        rows, line = visitor.rectangle(LIST), visitor.rectangle(f"{LIST} li span")
        assert rows["right"] == pytest.approx(visitor.rectangle("#q")["right"], abs=1)
        assert rows["right"] - line["right"] < 20 < line["left"] - rows["left"]
        visitor.press(Keys.DOWN, Keys.LEFT)
        assert visitor.value == "שולחן קפה "
