import gzip
import io
import json
import tracemalloc
from datetime import datetime

import openpyxl
import pytest

from stream.core.count_config import CountConfig
from stream.core.errors import QuerygramError
from stream.core.search import MAX_MESSAGE_BYTES, UNNAMED_USER, Reason, Search
from stream.core.settings import Settings
from stream.reading.files import LogFile
from stream.reading.input_file import read_text
from stream.reading.options import FileOptions
from tests.reading.server_lines import EXAMPLES, TIME_MS, filebeat, solr

ROWS = [Search("café, crème", "u1", TIME_MS), Search("search", "u2", TIME_MS + 11 * 86_400_000)]
CSV = (
    'Timestamp,SessionID,Query\n2027-01-02 10:00:00,u1,"café, crème"\n2027-01-13 10:00,u2,search\n'
)
RECORDS = [{"Search term": r.query, "user_id": r.user, "@timestamp": r.time_ms} for r in ROWS]


@pytest.fixture
def log(tmp_path):
    def opened(content, **chosen):
        path = tmp_path / "log"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        options = {
            name: chosen.pop(name) for name in FileOptions.__struct_fields__ if name in chosen
        }
        return LogFile(str(path), Settings(**chosen), **options)

    return opened


@pytest.fixture
def rows(log):
    def read(content, **chosen):
        with log(content, **chosen) as file:
            return list(file.rows())

    return read


def texts(rows):
    return [row.query if isinstance(row, Search) else row.reason for row in rows]


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        gzip.compress(CSV.encode(), mtime=0),
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.encode("utf-16"),
        json.dumps({"took": 3, "data": {"searches": RECORDS}}),
        CSV.replace("\n", "\n\n,,\n"),
        "Search terms,,\nExported by,the shop,\n\n" + CSV,
        CSV.replace('"', ""),
        CSV.replace("search", "\x1b[01;31m\x1b[Ksearch\x1b[m\x1b[K"),
        "sep=;\nSuchbegriff;User;Datum\ncafé, crème;u1;02.01.2027 10:00\nsearch;u2;13.01.27 10:00",
        "q\tuid\tDate\tTime\ncafé, crème\tu1\t1/2/2027\t10:00 AM\nsearch\tu2\t1/13/2027\t10:00 AM",
        "q|uid|Date\ncafé, crème|u1|02/01/2027 10:00\nsearch|u2|13/01/2027 10:00",
        'term, user, time\n"café, crème", u1, 46389.416666667\nsearch, u2, 20270113100000',
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
)
def test_one_log_saved_in_many_ways(rows, content):
    assert rows(content) == ROWS


def test_a_workbook_is_read_from_the_sheet_that_has_searches(rows):
    cells = [["Week 1"], [], ["Date", "User", "Query"], [datetime(2027, 1, 2, 10), 7, 1984]]
    content = workbook(Notes=[["Made by", "the shop"]], Data=cells)
    assert rows(content) == [Search("1984", "7", TIME_MS)]


def test_two_sheets_of_searches_need_a_choice(rows):
    content = workbook(May=[["Query"], ["a"]], June=[["Query"], ["b"]])
    with pytest.raises(QuerygramError, match=r"May, June.*--sheet"):
        rows(content)
    assert rows(content, sheet="June") == [Search("b")]


@pytest.mark.parametrize(
    "lines",
    [
        ["paris, france", "london, uk"],
        ["search, rescue", "a", "b"],
        ["a", "query", "b;c", '"d', "e", 'f"', "1,000 words"],
    ],
)
def test_a_plain_list_keeps_every_line_whole(rows, lines):
    assert rows("\n".join(lines)) == [Search(line) for line in lines]


def test_one_column_loses_its_header(rows):
    assert texts(rows('Query\n"a, b"\nc, d\ne\nf\n')) == ["a, b", "c, d", "e", "f"]


def test_a_table_without_a_header_is_read_by_number_and_never_as_a_list(rows):
    content = 's1,,"a, b"\ns2,,"search"\n,,"the "best", c"\n'
    with pytest.raises(QuerygramError, match="--query-field") as refusal:
        rows(content)
    assert "s1" not in str(refusal.value)
    assert rows(content, query_field="3", user_field="1") == [
        Search("a, b", "s1"),
        Search("search", "s2"),
        Search('"the "best", c"', UNNAMED_USER),
    ]


def test_stray_quotes_do_not_swallow_other_peoples_rows(rows):
    queries = ['"heart', "lung", 'failure"', '"a" OR "b"', '24" screen', '"open']
    content = "user\tquery\n" + "".join(f"u{n}\t{query}\n" for n, query in enumerate(queries))
    assert texts(rows(content)) == queries


def test_cells_with_line_breaks_survive_every_block_boundary(rows):
    queries = [f"{number} a\n\nb, c" for number in range(12_000)]
    assert texts(rows("query,user\n" + "".join(f'"{query}",u\n' for query in queries))) == queries


def test_a_bad_row_costs_only_itself(rows):
    lines = ["query,time", "a,2027-01-02", "b,soon", ",2027-01-02", "query,time", "c,d,2027-01-02"]
    lines += ["x" * 3 * MAX_MESSAGE_BYTES, "e"]
    faults = [Reason.BAD_TIME, Reason.NO_QUERY, Reason.NOT_A_SEARCH, Reason.MALFORMED]
    assert texts(rows("\n".join(lines))) == ["a", *faults, Reason.QUERY_TOO_LONG, "e"]


def test_a_count_column_does_not_multiply_a_row(rows):
    assert rows("Query,Count,Country\na,500,FR\n") == [Search("a")]


def test_a_column_found_by_its_name_can_be_turned_off(rows):
    assert rows("Query,Time (ms),User\na,12,u\n", time_field="none", user_field="none") == [
        Search("a")
    ]


@pytest.mark.parametrize(
    ("content", "chosen", "message"),
    [
        ("query,date\na,02/01/2027\n", {}, "row 2: 02/01/2027.*--day-first"),
        ('{"query": "a", "time": "02/01/2027"}', {}, "--day-first"),
        ("query,time\na,970916105432\n", {}, "row 2.*--time-format"),
        ("query,time\na,10:00:00\n", {}, "--time-format"),
        ("query,user\na,u\n", {"user_field": "who"}, "no column 'who'.*query, user"),
        ('{"params": {"q": "a"}}', {}, "--query-field"),
        ("2027-01-02 10:00:00 INFO u17 searched for a\n", {}, "--format"),
        (b"a\n" * 100_000 + b"caf\xe9\n", {}, "--encoding"),
        (b"\xd0\xcf\x11\xe0 and no more", {}, "not a workbook"),
        ("query\nabc\n".encode("utf-16-le"), {}, "--encoding"),
        (CSV, {"encoding": "klingon"}, "--encoding klingon"),
        (gzip.compress(CSV.encode(), mtime=0)[:-9], {}, "can't read"),
        (b"PK\x03\x04 and no more", {}, "not a zip file"),
        ('[{"query": "a"}, {"query": ', {}, "record 2"),
        ("a", {"extract": "a"}, "needs a group"),
    ],
    ids=range(15),
)
def test_a_file_that_cannot_be_read_rightly_is_refused_on_opening(log, content, chosen, message):
    with pytest.raises(QuerygramError, match=message):
        log(content, **chosen)


@pytest.mark.parametrize(
    ("time", "chosen"),
    [
        ("02/01/2027 10:00", {"day_first": True}),
        ("01/02/2027 10:00", {"day_first": False}),
        ("270102100000", {"time_format": "%y%m%d%H%M%S"}),
    ],
)
def test_the_option_that_a_refusal_names_reads_the_time(rows, time, chosen):
    assert rows(f"query,time\na,{time}", **chosen) == [Search("a", None, TIME_MS)]


def test_another_encoding_is_read_when_named(rows):
    assert rows(CSV.encode("cp1252"), encoding="cp1252") == ROWS


def test_extract_cuts_the_query_out_of_a_line_or_a_whole_file(rows):
    assert texts(rows("1:a: b\nc\n", extract=r"^\d+:(.*)")) == ["a: b", Reason.NO_QUERY]
    assert texts(rows("Title: t\nQuery:\na\nb\n", extract="Query:(.*)", whole_file=True)) == [
        "a\nb"
    ]


@pytest.mark.parametrize("wrap", [str, filebeat])
@pytest.mark.parametrize("named", EXAMPLES)
def test_a_servers_log_is_recognised(rows, named, wrap):
    assert texts(rows(wrap(EXAMPLES[named][0]))) == ["red shoes"]


def test_solrs_log_is_recognised_behind_its_start_up(rows):
    start_up = "2027-01-02 09:00:00.000 INFO  (main) [] o.e.j.s.Server Started\n" * 300
    assert texts(rows(start_up + solr("q=a"))) == [Reason.NOT_A_SEARCH] * 300 + ["a"]


def test_a_pasted_log_line_does_not_change_a_tables_format(rows):
    assert rows(f"{CSV}2027-01-13 10:00,u3,{solr('q=a')}\n")[:2] == ROWS


def test_standard_input_can_be_read_twice_and_has_the_digest_of_its_content(log, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CSV.encode()))))
    with LogFile("-", Settings()) as piped:
        assert list(piped.rows()) == list(piped.rows()) == ROWS
        assert piped.position == piped.size
    with log(CSV) as same, log(CSV + "x") as other:
        assert piped.digest == same.digest != other.digest


def test_memory_does_not_grow_with_the_file(log):
    content = ("user,query\n" + f"u,{'a' * 200}\n" * 40_000).encode()
    tracemalloc.start()
    with log(content) as file:
        assert sum(1 for _ in file.rows()) == 40_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(content) / 3


@pytest.mark.parametrize(
    ("clock", "minutes"),
    [("", 0), ("12:05 AM", 5), ("12:05:00PM", 725), ("9:30 pm", 1290), ("21:30+01:00", 1230)],
)
def test_a_time_of_day_is_read_on_either_clock(rows, clock, minutes):
    (search,) = rows(f"Query,Time\ntea,02.01.2027 {clock}")
    assert search.time_ms == TIME_MS + (minutes - 600) * 60_000


def test_a_saved_terminal_s_colours_do_not_run_into_a_document_s_words(tmp_path):
    (path := tmp_path / "document.txt").write_text("acute \x1b[01;31mgout\x1b[m\x1b[K diet")
    assert read_text(str(path)) == "acute gout diet"


@pytest.mark.parametrize("name", ["email", "account", "distinct_id", "Customer Email"])
def test_a_user_column_is_found_under_other_products_names(rows, name):
    assert rows(f"query,{name}\na,u\n") == [Search("a", "u")]
    assert rows(json.dumps({"query": "a", name: "u"})) == [Search("a", "u")]


@pytest.mark.parametrize("name", ["Created Date", "created_on", "Occurred At"])
def test_a_time_column_is_found_under_other_products_names(rows, name):
    assert rows(f"query,{name}\na,2027-01-02 10:00\n") == [Search("a", None, TIME_MS)]


@pytest.mark.parametrize(
    ("content", "chosen", "named"),
    [
        ("query,Kunde,Land\na,u,fr\n", {}, "the columns Kunde, Land"),
        ("u,a\nv,b\n", {"query_field": "2"}, "the column 1"),
        ('{"query": "a", "who": {"member_no": 4}, "page": 1}', {}, "the field who.member_no"),
    ],
)
def test_columns_that_may_name_the_user_stop_a_load(log, content, chosen, named):
    with log(content, **chosen) as file, pytest.raises(QuerygramError, match=f"{named}: .*none"):
        file.check_voters()
    with log(content, **chosen, user_field="none") as file:
        file.check_voters()


@pytest.mark.parametrize(
    "content",
    [
        "a\nb\n",
        "query_id,query,hits,\n1,a,1,\n",
        "query,user,x\na,u,1\n",
        '{"query": "a", "date_from": 1}',
    ],
)
def test_a_file_without_such_columns_is_loaded(log, content):
    with log(content) as file:
        file.check_voters()
        assert texts(file.rows())[0] == "a"


def test_a_table_gives_categories_and_picks_but_no_clicks_or_placeholders(rows):
    content = "query,category,picked,event\na,Sofas,true,search\na,,,click\n(not set),,,\nb,,0,\n"
    first, click, placeholder, last = rows(content)
    assert (first, last) == (Search("a", category="Sofas", picked=True), Search("b"))
    assert click.reason == placeholder.reason == Reason.NOT_A_SEARCH


def test_the_stored_syntax_says_how_a_solr_query_is_read(log):
    with log(solr("q=title:gout+AND+body:diet")) as file:
        assert texts(file.rows()) == ["gout"]
        assert texts(file.rows(CountConfig(syntax="expert"))) == ["title:gout AND body:diet"]
