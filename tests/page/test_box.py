"""querygram.js on sites of another origin, in Chromium and in Firefox."""

import time

import pytest
from selenium.webdriver import Keys

from tests.page.browsers import FORM, eventually
from tests.support.service import by_users

pytestmark = pytest.mark.servers

LIST = ".querygram-list"
THREE = 'data-input="#q" data-limit="3"'
HEART = ["heart failure", "heart attack", "heart murmur"]
PICKED = {"q": "heart failure", "qg_picked": "1"}


class TestPicking:
    def test_a_click_submits_and_the_next_page_sends_it_as_previous(self, visitor, relay):
        visitor.open()
        visitor.types("heart ", HEART[0])
        visitor.click()
        visitor.has_searched(PICKED)
        visitor.visit()
        visitor.types("g", "gout diet")
        assert relay.lookups[-1]["previous"] == "heart failure"

    @pytest.mark.parametrize("event", ["pointerdown", "mousedown", "click"])
    def test_in_an_overlay_that_closes_on_an_outside_press(self, visitor, event):
        closer = f"""document.addEventListener("{event}", ({{target}}) => {{
            if (!overlay.contains(target)) overlay.remove() }}, {{capture: true}})"""
        visitor.open(f'<div id="overlay">{FORM}</div><script>{closer}</script>')
        visitor.types("heart ", HEART[0])
        visitor.click()
        visitor.has_searched(PICKED)

    @pytest.mark.parametrize(
        "overlay",
        [
            f'<dialog id="o">{FORM}</dialog><script>o.showModal()</script>',
            f'<div id="o" popover>{FORM}</div><script>o.showPopover()</script>',
            f"""<dialog id="o">{FORM}</dialog><script>o.showModal(); o.onclick = ({{y}}) =>
                y > o.getBoundingClientRect().bottom && o.replaceChildren()</script>""",
        ],
        ids=["modal", "popover", "modal that closes on its backdrop"],
    )
    def test_in_the_top_layer_escape_closes_only_the_list_and_a_click_picks(self, visitor, overlay):
        visitor.open(overlay, THREE)
        visitor.types("heart", HEART[0])
        visitor.press(Keys.ESCAPE)
        visitor.types(" ", HEART[0])
        visitor.click("[role=option]:last-child")
        visitor.has_searched({"q": "heart murmur", "qg_picked": "1"})

    @pytest.mark.parametrize("by", ["click", "Enter"])
    def test_a_named_button_gives_its_value_and_runs_its_handler(self, visitor, by):
        button = """<input type="hidden" name="clicks" value="0">
            <button name="go" value="all" onclick="form.clicks.value++">Go</button></form>"""
        visitor.open(FORM.replace("</form>", button))
        visitor.types("heart ", HEART[0])
        visitor.click() if by == "click" else visitor.press(Keys.DOWN, Keys.ENTER)
        visitor.has_searched({**PICKED, "go": "all", "clicks": "1"})

    @pytest.mark.parametrize("by", ["click", "Enter"])
    def test_a_box_with_no_form_hears_enter_once(self, visitor, by):
        visitor.open("""<input id="q" aria-label="Search"><script>window.heard = [];
            q.onkeydown = ({key}) => { key === "Enter" && heard.push(q.value) }</script>""")
        visitor.types("heart ", HEART[0])
        visitor.click() if by == "click" else visitor.press(Keys.DOWN, Keys.ENTER)
        eventually(lambda: visitor.run("return heard"), ["heart failure"])

    @pytest.mark.parametrize("by", ["click", "Enter"])
    def test_the_site_can_keep_a_pick_from_being_submitted(self, visitor, by):
        refusal = '<script>addEventListener("querygram:pick", (e) => e.preventDefault())</script>'
        visitor.open(FORM + refusal)
        visitor.types("heart ", HEART[0])
        visitor.click() if by == "click" else visitor.press(Keys.DOWN, Keys.ENTER)
        visitor.press("s", Keys.ENTER)
        visitor.has_searched({"q": "heart failures"})

    def test_the_right_arrow_takes_a_line_without_submitting(self, visitor):
        visitor.open()
        visitor.types("heart ", HEART[0])
        visitor.press(Keys.DOWN, Keys.RIGHT)
        assert visitor.value == "heart failure "
        visitor.press(Keys.ENTER)
        visitor.has_searched({"q": "heart failure ", "qg_picked": "1"})

    @pytest.mark.parametrize(("key", "caret"), [(Keys.LEFT, 6), (Keys.HOME, 1)], ids=["←", "Home"])
    def test_after_the_caret_has_moved_the_right_arrow_moves_it(self, visitor, key, caret):
        visitor.open()
        visitor.types("heart ", HEART[0])
        visitor.press(Keys.DOWN, key, Keys.RIGHT)
        assert (visitor.value, visitor.run("return q.selectionStart")) == ("heart ", caret)

    def test_a_box_that_appears_later_is_found(self, visitor):
        visitor.open("", focus=False)
        visitor.run("document.querySelector('main').innerHTML = arguments[0]; q.focus()", FORM)
        visitor.types("heart ", HEART[0])


class TestTrouble:
    def test_the_old_list_goes_while_the_endpoint_hangs(self, visitor, relay):
        visitor.open()
        visitor.types("g", "gout diet")
        relay.held |= {"", "h"}
        visitor.press(Keys.BACKSPACE, "h")
        eventually(visitor.texts, [], timeout_s=2)
        relay.release()
        eventually(lambda: visitor.texts()[:1], HEART[:1])

    @pytest.mark.parametrize("overtaken_by", ["typing", "leaving"])
    def test_a_late_answer_is_ignored(self, visitor, relay, overtaken_by):
        visitor.open(tag=THREE)
        relay.held.add("g")
        visitor.press("g")
        eventually(lambda: {"g"} <= {lookup.get("q") for lookup in relay.lookups}, True)
        if overtaken_by == "typing":
            visitor.types(Keys.BACKSPACE + "heart ", HEART[0])
        else:
            visitor.run("q.blur()")
        relay.release()
        time.sleep(0.3)
        assert visitor.texts() == (HEART if overtaken_by == "typing" else [])

    def test_the_form_still_works_when_the_endpoint_is_down(self, visitor, relay):
        relay.is_down = True
        visitor.open()
        visitor.press("heart", Keys.DOWN, Keys.ENTER)
        visitor.has_searched({"q": "heart"})

    # Only Chromium can be given an input method's events.
    @pytest.mark.parametrize("driver", ["chromium"], indirect=True)
    def test_unfinished_pinyin_is_not_sent_but_half_a_korean_syllable_is(self, visitor, relay):
        def compose(text):
            caret = {"selectionStart": len(text), "selectionEnd": len(text)}
            visitor.driver.execute_cdp_cmd("Input.imeSetComposition", {"text": text, **caret})

        visitor.open()
        compose("xin")
        visitor.driver.execute_cdp_cmd("Input.insertText", {"text": "心"})
        eventually(lambda: "心脏病" in visitor.texts(), True)
        visitor.press(Keys.BACKSPACE, "심")
        compose("ㅈ")
        eventually(lambda: "심ㅈ" in [lookup.get("q") for lookup in relay.lookups], True)
        assert "xin" not in [lookup.get("q") for lookup in relay.lookups]


class TestRows:
    def test_recent_searches_stay_in_the_browser_and_can_be_removed(self, visitor, relay):
        visitor.open(tag=f"{THREE} data-history data-trends=false")
        for number, search in enumerate(["Héart <b>x</b>", "heart attack", "zzz"], 1):
            visitor.press(search, Keys.ENTER)
            eventually(lambda: len(visitor.site.searches), number)
            visitor.visit()
        eventually(lambda: visitor.texts()[:2], ["zzz recent", "heart attack recent"])
        relay.lookups.clear()
        visitor.types("hea", "heart attack recent")
        assert visitor.texts()[1:] == ["Héart <b>x</b> recent", "heart failure"]
        assert visitor.texts(f"{LIST} b")[1] == "rt <b>x</b>"
        assert visitor.accessibility_faults() == []
        assert "<b>" not in str([relay.lookups, relay.picks])
        visitor.click(".querygram-remove")
        assert visitor.texts()[0] == "Héart <b>x</b> recent"
        visitor.press(Keys.DOWN, Keys.DELETE)
        assert (visitor.texts(), visitor.value) == (HEART, "hea")
        assert "art" not in visitor.run("return JSON.stringify(localStorage)")

    def test_nothing_is_kept_without_data_history(self, visitor):
        visitor.open()
        visitor.press("heart attack", Keys.ENTER)
        visitor.has_searched({"q": "heart attack"})
        # A script that runs while the page is being replaced gives nothing.
        eventually(lambda: visitor.run("return localStorage.length"), 0)

    @pytest.mark.parametrize(
        ("attribute", "field", "sent"),
        [
            ("data-categories", "", {"category": "Living room"}),
            (
                'data-categories="dept"',
                """<select name="dept" aria-label="Department"><option value="">All</option>
                   <option value="7">Living Room</option></select>""",
                {"dept": "7"},
            ),
        ],
        ids=["new field", "the site's menu"],
    )
    def test_a_category_row_searches_in_its_category(self, visitor, attribute, field, sent):
        visitor.open(FORM.replace("</form>", f"{field}</form>"), f'data-input="#q" {attribute}')
        visitor.types("coff", "coffee table")
        assert visitor.texts()[1] == "coffee table in Living room"
        visitor.click("[role=option]:nth-child(2)")
        visitor.has_searched({"q": "coffee table", "qg_picked": "1", **sent})

    def test_an_empty_box_offers_the_trends(self, visitor, service):
        old = by_users("back pain", 600, time=time.time() - 7 * 86_400)
        service.post_searches([*old, *by_users("measles", 40)])
        visitor.open()
        eventually(lambda: visitor.texts()[:1], ["measles trending"])
        assert "back pain" in visitor.texts()
        visitor.click()
        visitor.has_searched({"q": "measles", "qg_picked": "1"})

    def test_a_guess_shows_only_its_new_word(self, visitor, relay):
        guess = {"text": "autism surgery", "source": "ngram", "guess": True, "matches": [[0, 8]]}
        relay.canned["Autism s"] = [guess]
        visitor.open()
        visitor.types("Autism s", "… surgery")
        assert visitor.texts(f"{LIST} b") == ["urgery"]
        assert visitor.find("[role=option]").accessible_name == "autism surgery"
        visitor.click()
        visitor.has_searched({"q": "autism surgery", "qg_picked": "1"})

    def test_a_pick_is_reported_once_without_its_text(self, visitor, relay):
        visitor.open(tag=f'{THREE} data-variant="b"')
        visitor.types("hea", HEART[0])
        visitor.press(Keys.DOWN, Keys.DOWN, Keys.ENTER)
        visitor.has_searched({"q": "heart attack", "qg_picked": "1"})
        visitor.visit()
        visitor.types("gout", "gout diet")
        visitor.press(Keys.ENTER)
        picked = {"position": 2, "source": "query", "typed": 3, "length": 12, "variant": "b"}
        eventually(lambda: relay.picks, [picked, {"typed": 4, "length": 4, "variant": "b"}])
        eventually(lambda: visitor.site.searches[1:], [{"q": "gout"}])
