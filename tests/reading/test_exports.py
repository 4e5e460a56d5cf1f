"""The tables and feeds that other products export."""

import gzip
import json
import sys
import tracemalloc
from datetime import UTC, datetime

import pyarrow as pa
import pytest

from stream.core.errors import QuerygramError
from stream.core.search import Search, SeedRow
from stream.core.settings import Settings
from stream.reading.files import LogFile
from stream.reading.options import FileOptions
from stream.reading.seeds import seed_rows
from tests.reading.exports import COUNTED, FEED, as_parquet, zipped
from tests.reading.server_lines import TIME_MS


@pytest.fixture
def seeds(tmp_path):
    def read(content, **chosen):
        path = tmp_path / "export"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        options = {n: chosen.pop(n) for n in FileOptions.__struct_fields__ if n in chosen}
        return list(seed_rows(str(path), Settings(**chosen), **options))

    return read


@pytest.mark.parametrize("product", COUNTED)
def test_a_search_report_gives_its_searches_and_no_placeholder(seeds, product):
    assert [row[:2] for row in seeds(COUNTED[product])] == [("red sofa", 1200), ("lamp", 7)]


@pytest.mark.parametrize(
    "content",
    [
        "Search Query,Results,Uses\nsofa,0,40\n",
        "Search Query,Results,Hits\nsofa,0,40\n",
        "search,count,nbHits\nsofa,40,0\n",
        "original_query,results_returned,total_searches\nsofa,false,40\n",
        '{"search": "sofa", "count": 40, "nbHits": 0}',
    ],
)
def test_a_search_that_found_nothing_says_so(seeds, content):
    assert seeds(content) == [SeedRow("sofa", 40, hits=0)]


def test_a_category_is_found_by_its_name_or_given(seeds):
    content = "title,Product type,brand\nOak desk,Desks,Acme\nLamp,,Acme\n"
    assert [row.category for row in seeds(content)] == ["Desks", None]
    assert [row.category for row in seeds(content, category_field="brand")] == ["Acme", "Acme"]
    assert seeds('{"name": "Lamp", "categories": ["Light", "Sale"]}')[0].category == "Light"


def test_rows_name_their_segments(seeds):
    rows = seeds("title,category\nOak desk,office\nLamp,\n", segment_field="category")
    assert [row.segment for row in rows] == ["office", None]


def test_a_log_gives_a_category_only_with_enough_users(seeds):
    lines = [f"u{n},sofa,Living,1\nu{n},bed,Room {n},0\n" for n in range(3)]
    assert seeds("user,query,category,hits\n" + "".join(lines)) == [
        SeedRow("sofa", 3, "Living"),
        SeedRow("bed", 3, None, 0),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "sku,name,weight,price,keywords\n1,Oak desk,1.5,90,wood\n",
        "Handle,Title,Type,Variant SKU,Variant Price\noak,Oak desk,Cart,1,90\noak,,,2,95\n",
        "name,email\nOak desk,sales@shop.example\n",
    ],
)
def test_a_catalogues_other_columns_do_not_make_it_a_log(seeds, content):
    assert seeds(content) == [SeedRow("Oak desk")]


def test_quotes_may_be_escaped_by_a_backslash(seeds):
    titles = ['Fan 3.1\\"', '17\\", black', 'The \\"Best\\" of AC\\\\DC', "Plain"]
    rows = "".join(f'"{n}","{title}", ,"x"\n' for n, title in enumerate(titles))
    assert [row.text for row in seeds(f'"upc","name","maker","more"\n{rows}')] == [
        *('Fan 3.1"', '17", black', 'The "Best" of AC\\DC', "Plain")
    ]


def test_a_standard_cell_may_end_in_a_backslash(seeds):
    assert seeds('"name","sku"\n"C:\\","1"\n"a ""b""","2"\n') == [SeedRow("C:\\"), SeedRow('a "b"')]


@pytest.mark.parametrize(
    ("cell", "words"),
    [("quite a few", "3 words"), ("12%", "3 characters with digits and the sign %")],
)
def test_a_refusal_describes_a_cell_in_words(seeds, cell, words):
    with pytest.raises(QuerygramError, match=f"the count is not a whole number but {words}:"):
        seeds(f"query,count\nsofa,{cell}\n")


@pytest.mark.parametrize("product", COUNTED)
def test_a_report_is_the_same_from_windows_or_a_zip(seeds, product):
    text = COUNTED[product].replace("\n", "\r\n")
    for saved in (text.encode("utf-16"), text.encode("utf-8-sig"), zipped(export=text)):
        assert seeds(saved) == seeds(COUNTED[product])


def test_search_consoles_zip_gives_its_queries_and_another_needs_a_choice(seeds):
    pages = "Top pages,Clicks\nhttps://shop.example/,5\n"
    assert len(seeds(zipped(Pages=pages, Queries=COUNTED["search console"]))) == 2
    with pytest.raises(QuerygramError, match=r"May.csv, June.csv: choose one with --sheet"):
        seeds(zipped(May="a", June="b"))
    assert seeds(zipped(May="a", June="b"), sheet="June") == [SeedRow("b")]


def test_a_record_that_holds_a_list_is_not_taken_for_its_wrapper(seeds):
    record = {"title": "Desk", "variants": [{"title": "Oak"}]}
    assert seeds(f"{json.dumps(record)}\n" * 2) == [SeedRow("Desk")] * 2
    assert seeds(json.dumps({"products": [record]}, indent=1)) == [SeedRow("Desk")]


@pytest.mark.parametrize(
    "content",
    [
        FEED,
        "\n" + FEED,
        FEED.partition("\n")[2],
        FEED.replace("\n", "\r\n").encode("utf-8-sig"),
        FEED.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        FEED.replace("UTF-8", "UTF-16").encode("utf-16"),
        gzip.compress(FEED.encode(), mtime=0),
        FEED.replace("item>", "entry>").replace("rss", "feed"),
    ],
    ids=range(8),
)
def test_a_merchant_feed_gives_titles_and_categories(seeds, content):
    assert seeds(content) == [
        SeedRow("Café table & chairs", category="Garden > Tables"),
        SeedRow("Lamp <3"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FEED.replace("<rss", '<!DOCTYPE rss [<!ENTITY a "b">]><rss'), "declares XML entities"),
        (FEED[:-20], "not well-formed XML: .*line"),
        ("<!DOCTYPE html><html><p>sofa</p></html>", "no RSS or Atom feed"),
        ("# a\n" * 9 + "# Search terms\nDay,Users\n1,5\n", "no column named like Query"),
        ('```json\n{"searches": [{"search": "a"}]}\n```', "a program's output"),
        ("<rss>" + "<a>" * 200, "nests more than"),
        (b"PAR1\x15\x00 and no more", "not a Parquet file"),
    ],
    ids=range(7),
)
def test_a_broken_container_is_refused(seeds, content, message):
    with pytest.raises(QuerygramError, match=message):
        seeds(content)


@pytest.mark.parametrize(
    ("start", "row", "end"),
    [("<rss>", "<item><title>{}</title></item>", "</rss>"), ('{"a":[', '{{"name":"{}"}},', "{}]}")],
)
def test_memory_does_not_grow_with_a_container(tmp_path, start, row, end):
    path = tmp_path / "export"
    peaks = []
    for rows in (3_000, 12_000):
        path.write_text(start + row.format("a" * 1_500) * rows + end)
        tracemalloc.start()
        assert sum(1 for _ in seed_rows(str(path), Settings())) == rows
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_parquet_is_read_as_a_table(seeds, tmp_path):
    moment = datetime(2027, 1, 2, 10, tzinfo=UTC)
    (path := tmp_path / "log").write_bytes(
        as_parquet(
            search_term=[b"caf\xc3\xa9", b"lamp"],
            who=[{"id": 7.0}, None],
            timestamp=pa.array([moment, None], pa.timestamp("ns", "Europe/Paris")),
            hits=[0, None],
        )
    )
    with LogFile(str(path), Settings(user_field="who.id")) as log:
        assert list(log.rows()) == [Search("café", "7", TIME_MS, hits=0), Search("lamp", "")]
    assert seeds(as_parquet(title=["Desk"], categories=[["Office"]])) == [
        SeedRow("Desk", category="Office")
    ]
    with pytest.raises(QuerygramError, match="--query-field takes a, b"):
        seeds(as_parquet(a=[1], b=[2]))


def test_parquet_without_its_extra_says_what_to_install(seeds, monkeypatch):
    content = as_parquet(title=["Desk"])
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(QuerygramError, match=r"querygram\[parquet\]"):
        seeds(content)
