import pytest

from stream.core.errors import QuerygramError
from stream.core.settings import Settings
from stream.reading.seeds import seed_rows
from tests.reading.server_lines import solr


@pytest.fixture
def seeds(tmp_path):
    def read(content, **options):
        (tmp_path / "seed").write_text(content, encoding="utf-8")
        return [row[:2] for row in seed_rows(str(tmp_path / "seed"), Settings(), **options)]

    return read


@pytest.mark.parametrize("count", ["1200", "1,200", "1.200", "1 200", "1200.0", "1.2E+3"])
def test_a_table_gives_its_counts_without_its_total(seeds, count):
    assert seeds(f"Search term;Searches\na;{count}\nTotal;{count}\n") == [("a", 1200)]


@pytest.mark.parametrize(
    "content",
    [
        "Oak desk, small\nLamp\n",
        'sku,Title,price\n1,"Oak desk, small",90\n2,Lamp,20\n',
        '{"sku": 1, "name": "Oak desk, small"}\n{"sku": 2, "name": "Lamp"}\n',
        '["Oak desk, small", "Lamp"]',
    ],
)
def test_titles_have_no_count(seeds, content):
    assert seeds(content) == [("Oak desk, small", None), ("Lamp", None)]


def test_a_document_is_a_line_of_any_length_or_a_whole_file(seeds):
    long = "word " * 10_000 + "end"
    assert seeds(f"{long}\nb\n") == [(long, None), ("b", None)]
    assert seeds("a\nb\n", whole_file=True) == [("a\nb", None)]


def test_a_log_counts_its_users_so_that_the_floor_holds(seeds):
    assert seeds("user,query\nu,a\nu,a\nv,A\nu,mine\nu,mine\n") == [("a", 2), ("mine", 1)]


def test_queries_are_public_beside_ids_or_when_the_operator_says_so(seeds):
    assert seeds("query_id\tquery\tclass\n1\ta\tLamps\n") == [("a", None)]
    assert seeds("Query,Price\na,15\n", count_field="none") == [("a", None)]
    assert seeds('{"query": "a", "price": 15}', count_field="none") == [("a", None)]


def test_the_output_of_uniq_gives_counts_but_a_title_may_start_with_a_number(seeds):
    assert seeds("1234567 a\n      1 2 b\n") == [("a", 1234567), ("2 b", 1)]
    assert seeds("2001 a\n1984 b\n") == [("2001 a", None), ("1984 b", None)]


def test_the_counts_column_can_be_named(seeds):
    assert seeds("Query,Score\na,15\n", count_field="Score") == [("a", 15)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("query,count\na,1\nb,many\n", "data row 2.*--count-field"),
        ('{"title": "a"}\n{"title": \n', "record 2"),
        (solr("q=a"), "querygram load"),
        ("Top queries,Rating,CTR\na,12,4%\nmine,0,0%\n", r"\(Rating\).*--count-field"),
        ('{"query": "mine", "score": 1}\n', r"\(score\).*--count-field"),
        ("Timestamp,Query\n2027-01-02 10:00,mine\n", "querygram load"),
    ],
)
def test_what_cannot_be_a_seed_is_refused(seeds, content, message):
    with pytest.raises(QuerygramError, match=message):
        seeds(content)
