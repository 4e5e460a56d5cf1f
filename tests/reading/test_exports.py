"""The tables and feeds that other products export."""

import pytest

from stream.core.errors import QuerygramError
from stream.core.search import SeedRow
from stream.core.settings import Settings
from stream.reading.options import FileOptions
from stream.reading.seeds import seed_rows

UNIVERSAL_ANALYTICS = """\
# ----------------------------------------
# All Web Site Data
# Search Terms
# 20270101-20270131
# ----------------------------------------

Search Term,Total Unique Searches,Results Pageviews / Search,% Search Exits
(not set),"9,000",1.00,10.00%
red sofa,"1,200",1.20,12.50%
(other),700,1.00,1.00%
lamp,7,1.00,0.00%
,"10,907",1.10,11.00%

Day Index,Total Unique Searches
1/1/27,400
1/2/27,500
,900
"""
_DAYS = "".join(f"{day:04},{day + 5}\n" for day in range(40))
GA4 = f"""\
# ----------------------------------------
# Events: search
# Account: Shop
# ----------------------------------------
# 
# Start date: 20270101
# End date: 20270131
Nth day,Event count
{_DAYS}
# 
# Start date: 20270101
# End date: 20270131
Search term,Event count,Total users
(not set),9000,8000
red sofa,2000,1200
lamp,30,7

# 
# Start date: 20270101
Country,Event count,Total users
France,900,800
"""  # noqa: W291
COUNTED = {
    "universal analytics": UNIVERSAL_ANALYTICS,
    "ga4": GA4,
    "search console": "Top queries,Clicks,Impressions,CTR,Position\n"
    "red sofa,1200,90000,1.33%,4.2\nlamp,7,100,7%,9\n",
    "matomo": "Label,Searches,Search Results pages,% Search Exits\n"
    "red sofa,1200,1.2,12%\nlamp,7,1,0%\nOthers,5000,1,3%\n",
    "matomo api": "label,nb_visits,nb_hits,sum_time_spent,exit_nb_visits\n"
    "red sofa,1200,1400,900,3\nlamp,7,8,20,0\n",
    "magento report": "ID,Search Query,Store,Results,Hits\n"
    "4,red sofa,Default Store View,12,1200\n9,lamp,Default Store View,80,7\n",
    "magento terms": "Search Query,Store,Results,Uses,Redirect URL\n"
    "red sofa,Default,12,1200,\nlamp,Default,80,7,\n",
    "shopify": "original_query,results_returned,total_searches\nred sofa,true,1200\nlamp,true,7\n",
    "algolia": "search,count,nbHits\n<empty search>,9000,500\nred sofa,1200,12\nlamp,7,80\n",
}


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
