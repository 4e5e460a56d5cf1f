import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream.core.errors import QuerygramError
from stream.core.search import MAX_MESSAGE_BYTES, UNNAMED_USER, Drop, Reason, Search
from stream.core.settings import Settings
from stream.reading.events import EVENT_FIELDS
from stream.reading.messages import format_hint, message_reader
from tests.reading import server_lines
from tests.reading.server_lines import TIME_MS, filebeat, fluent_bit, vector


def read(message, **chosen):
    text = json.dumps(message) if isinstance(message, dict) else message
    return message_reader(Settings(**chosen))(text.encode() if isinstance(text, str) else text)


def test_the_native_message_gives_every_field():
    message = {"query": "a b", "user": 17, "time": "2027-01-02T10:00:00Z", "segment": "fr"}
    assert read(message | {"hits": 0, "id": 4, "x": []}) == Search(
        "a b", "17", TIME_MS, "fr", 0, "4"
    )


@pytest.mark.parametrize("text", ["heart failure", "[tiab] asthma", '"the who"', "1984", "3:16"])
def test_plain_text_is_the_query(text):
    assert read(text + "\n") == Search(text)


@pytest.mark.parametrize("user", [None, "", "-", " "])
def test_a_user_that_the_source_could_not_name_is_the_shared_one(user):
    assert read({"query": "a", "user": user}).user == UNNAMED_USER


def test_a_source_without_users_gives_none():
    assert read({"query": "a"}).user is None


@pytest.mark.parametrize(
    "time",
    [
        *(TIME_MS, TIME_MS // 1000, TIME_MS / 1000, TIME_MS * 1000, str(TIME_MS), "1798884000"),
        *("2027-01-02 10:00", "2027-01-02T11:00:00+01:00", "2027-01-02T10:00:00,000+0000"),
        *("Sat, 02 Jan 2027 10:00:00 GMT", "02/Jan/2027:11:00:00 +0100", "02.01.2027 10:00"),
        "Sat Jan 02 2027 12:00:00 GMT+0200 (Eastern European Time)",
    ],
)
def test_spellings_of_one_time(time):
    assert read({"query": "a", "time": time}).time_ms == TIME_MS


def test_a_time_without_a_zone_is_in_the_set_one():
    assert (
        read({"query": "a", "time": "2027-01-02T19:00:00"}, timezone="Asia/Tokyo").time_ms
        == TIME_MS
    )
    with pytest.raises(QuerygramError, match="timezone"):
        message_reader(Settings(timezone="Mars/Olympus"))


BAD_TIMES = [
    -1,
    1e300,
    10**30,
    True,
    [],
    "NaN",
    "soon",
    "10:00",
    "03/04/2027",
    "1 May 2027 9:00 CST",
]


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (None, Reason.NULL),
        (b"null", Reason.NULL),
        (b"", Reason.NO_QUERY),
        (b"caf\xe9", Reason.NOT_UTF8),
        (b'{"query": "caf\xe9"}', Reason.NOT_UTF8),
        (b"\x00\x00\x00\x00\x07\x0aheart", Reason.MALFORMED),
        (b'{"query": "a', Reason.MALFORMED),
        (b'{"query": "\\ud83d"}', Reason.MALFORMED),
        (b'{"query": "a", "time": NaN}', Reason.MALFORMED),
        (b'[{"query": "a"}]', Reason.MALFORMED),
        (b"[1, 2]", Reason.MALFORMED),
        (b'"{\\"query\\": \\"a\\"}"', Reason.MALFORMED),
        pytest.param(b'{"query":"a","x":' + b"[" * 100_000, Reason.TOO_DEEP, id="deep"),
        pytest.param(b"a" * (MAX_MESSAGE_BYTES + 1), Reason.TOO_LARGE, id="large"),
        ({"query": "a" * 20_001}, Reason.QUERY_TOO_LONG),
        ({"query": 7}, Reason.MALFORMED),
        ({"query": " "}, Reason.NO_QUERY),
        ({"query": "*:*"}, Reason.NOT_A_SEARCH),
        ({"q": "a"}, Reason.NO_QUERY),
        ({"query": "a", "user": {"id": 1}}, Reason.MALFORMED),
        ({"query": "a", "segment": "x\ny"}, Reason.BAD_SEGMENT),
        ({"query": "a", "segment": "x" * 101}, Reason.BAD_SEGMENT),
        *(({"query": "a", "time": time}, Reason.BAD_TIME) for time in BAD_TIMES),
    ],
)
def test_bad_input_is_dropped_with_its_reason(message, reason):
    assert read(message).reason == reason


@pytest.mark.parametrize(
    "message",
    [
        '{"query": "jo@mail.example", "user": "secret4711"',
        '{"user": "secret4711", "jo@mail.example": 1, "secret4711": {}}',
        '{"query": "a", "time": "secret4711"}',
        '{"query": "a", "segment": "secret\\n4711"}',
        '{"query": {"secret4711": 1}}',
        server_lines.access_search("secret4711", client="203.0.113.47", agent="Googlebot/2.1"),
        server_lines.access("/users/secret4711?q=a", client="203.0.113.47"),
        server_lines.solr("q=jo@mail.example&user=secret4711", outcome=""),
        filebeat("secret4711 logged in from 203.0.113.47"),
    ],
)
@pytest.mark.parametrize("named", ["auto", "json", "solr", "access", "elasticsearch", "ubi"])
def test_neither_a_drop_nor_a_hint_repeats_a_value(message, named):
    drop = read(message, format=named)
    shown = f"{drop.detail} {format_hint(message.encode(), Settings(format=named))}"
    assert drop.detail
    assert not any(secret in shown for secret in ("secret", "4711", "mail", "113"))


def test_a_drop_shows_the_field_names_and_the_hint_finds_the_path():
    message = json.dumps({"params": {"q": "a"}, "session": "s"})
    assert "params, session" in read(message).detail
    assert format_hint(message.encode(), Settings()) == 'try query_field = "params.q"'


@pytest.mark.parametrize("wrap", [str, filebeat, fluent_bit, vector])
@pytest.mark.parametrize("named", server_lines.EXAMPLES)
def test_a_servers_line_is_never_a_plain_query_and_the_hint_names_its_format(named, wrap):
    for line in map(wrap, server_lines.EXAMPLES[named]):
        assert isinstance(read(line), Drop)
        assert f'format = "{named}"' in format_hint(line.encode(), Settings())


def test_an_unknown_log_line_is_not_a_query():
    assert read("Jan  2 10:00:00 web1 app[7]: u17 searched").reason == Reason.NOT_A_SEARCH


def test_field_paths_reach_nested_dotted_and_listed_values():
    message = {
        "params": {"q": ["a"]},
        "ctx.user": {"ids": [5]},
        "total": {"value": 0},
        "on": "p-fr",
    }
    paths = {"query_field": "params.q", "user_field": "ctx.user.ids.0", "hits_field": "total"}
    found = read(message, **paths, segment_field="on", index_segments={"*": "x", "*-fr": "fr"})
    assert found == Search("a", "5", None, "fr", 0)


def test_a_message_that_lacks_the_set_user_field_has_the_shared_user():
    assert read({"query": "a"}, user_field="uid").user == UNNAMED_USER


def test_an_envelope_gives_its_time_and_named_fields_to_the_message_inside():
    found = read(filebeat('{"query": "a"}', fields={"site": "de"}), segment_field="fields.site")
    assert found == Search("a", None, TIME_MS + 5000, "de")


def test_shipped_text_counts_only_when_the_format_says_so():
    assert isinstance(read(vector("red shoes")), Drop)
    assert read(vector("red shoes"), format="text") == Search("red shoes", None, TIME_MS + 5123)


def test_a_message_gives_its_category_and_pick():
    assert read({"query": "a", "category": " Sofas ", "picked": True}) == Search(
        "a", category="Sofas", picked=True
    )
    assert read({"query": "a", "in": {"dept": 7}}, category_field="in.dept").category == "7"


@pytest.mark.parametrize("category", [{"id": 1}, "x" * 201, "a\0", "", True, "(not set)"])
def test_a_bad_category_does_not_cost_the_search(category):
    assert read({"query": "a", "category": category}) == Search("a")


def test_an_access_log_gives_the_category_and_the_pick():
    line = server_lines.access("/search?q=a&qg_picked=1&category=Sofas&dept=Home")
    found = read(line, format="access")
    assert (found.category, found.picked) == ("Sofas", True)
    assert read(line, format="access", category_field="dept").category == "Home"
    assert not read(server_lines.access("/search?q=a&qg_picked="), format="access").picked


@pytest.mark.parametrize("field", EVENT_FIELDS)
def test_an_event_that_follows_a_search_is_no_search(field):
    for name in ["click", "searchResultClicked", "add_to_cart", "Product Viewed", "select_item"]:
        assert read({"query": "a", field: name}).reason == Reason.NOT_A_SEARCH
    for name in ["search", "view_search_results", "Products Searched", "books", "suggestion_click"]:
        assert read({"query": "a", field: name}) == Search("a")


VALUES = (
    st.none()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text("a -*:\n")
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.fixed_dictionaries(
        {"query": st.text("a *:")},
        optional=dict.fromkeys(["user", "segment", "hits", "id", "category", "picked"], VALUES)
        | dict.fromkeys(EVENT_FIELDS, VALUES | st.sampled_from(["click", "search"]))
        | {"time": VALUES | st.datetimes().map(lambda moment: moment.isoformat())},
    )
)
def test_the_fast_path_agrees_with_the_general_one(message):
    assert read(message) == read(message, query_field="query")
