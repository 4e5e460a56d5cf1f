import gzip

import pytest

from stream.core.errors import QuerygramError
from stream.core.search import Drop, Search
from stream.core.settings import Settings
from stream.reading.files import LogFile
from stream.reading.messages import message_reader
from tests.reading.front_end_lines import CLIENT, LOGS
from tests.reading.server_lines import BROWSER, TIME_MS, filebeat


@pytest.fixture
def searches(tmp_path):
    def read(content, **chosen):
        (tmp_path / "log").write_bytes(content.encode() if isinstance(content, str) else content)
        with LogFile(str(tmp_path / "log"), Settings(**chosen)) as log:
            return [row for row in log.rows() if isinstance(row, Search)]

    return read


@pytest.mark.parametrize("name", LOGS)
def test_a_front_ends_file_gives_the_search_its_time_and_its_client(searches, name):
    text = LOGS[name]
    windows = (text.replace("\n", "\r\n") + "\r\n").encode("utf-8-sig")
    for content in (text, windows, gzip.compress(windows)):
        (search,) = searches(content)
        assert (search.query, search.time_ms) == ("red sofa", TIME_MS)
        assert search.user == f"{CLIENT} {BROWSER * ('Firefox' in text)}".strip()


@pytest.mark.parametrize("wrap", [str, filebeat])
@pytest.mark.parametrize("name", LOGS)
def test_a_shipped_line_is_read_without_its_header_and_never_as_plain_text(name, wrap):
    messages = [wrap(line).encode() for line in LOGS[name].split("\n")]
    assert message_reader(Settings(format="access"))(messages[-1]).query == "red sofa"
    assert all(isinstance(row, Drop) for row in map(message_reader(Settings()), messages))


@pytest.mark.parametrize("name", [name for name in LOGS if "Firefox" in LOGS[name]])
def test_a_crawler_is_known_in_every_layout(searches, name):
    assert searches(LOGS[name].replace("Firefox", "Googlebot")) == []


def test_the_fields_may_change_within_a_file_and_name_the_user(searches):
    content = (
        "#Fields: cs-uri-stem cs-uri-query cs-username\n/search q=a jo\n/search - jo\n"
        '#Fields: cs-username cs(User-Agent) cs-uri\nal "A browser" /search?q=50%25+off\n'
    )
    assert searches(content, user_field="cs-username") == [
        Search("a", "jo"),
        Search("50% off", "al"),
    ]


@pytest.mark.parametrize(
    "line",
    [
        "#Fields: date time action src-ip\n2027-01-02 10:00:00 DROP 203.0.113.9",
        "203.0.113.9 GET /search 200",
        "1798884000.123 15 TCP_MISS/200 512 GET",
        "level=info user=17 query=sofa",
        "/search?q=red+sofa",
        "https://shop.example/search?q=red+sofa",
        "q=red+sofa&page=2",
        "02/01/2027 10:00 u17 sofa",
        "<search>sofa</search>",
        "INSERT INTO searches VALUES ('sofa')",
    ],
)
def test_a_file_that_is_not_understood_is_no_list_of_searches(searches, line):
    with pytest.raises(QuerygramError, match=r"--format|#Fields"):
        searches(f"{line}\n" * 3)


@pytest.mark.parametrize(
    "line",
    ["192.168.1.1 login", "john 3:16", "<b>sofa</b>", "0131103628", '"a b":ti', "TS=(gout)"],
)
def test_a_list_of_odd_searches_is_still_a_list(searches, line):
    assert searches(f"{line}\n" * 3) == [Search(line)] * 3
