import pytest

from stream.core.errors import QuerygramError
from stream.core.settings import Settings
from stream.reading.seeds import seed_rows
from tests.reading.server_lines import solr


@pytest.fixture
def seeds(tmp_path):
    def read(content, **options):
        (tmp_path / "seed").write_text(content, encoding="utf-8")
        return list(seed_rows(str(tmp_path / "seed"), Settings(), **options))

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


def test_the_counts_column_can_be_named(seeds):
    assert seeds("Query,Score\na,15\n", count_field="Score") == [("a", 15)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("query,count\na,1\nb,many\n", "data row 2.*--count-field"),
        ('{"title": "a"}\n{"title": \n', "record 2"),
        (solr("q=a"), "querygram load"),
    ],
)
def test_what_cannot_be_a_seed_is_refused(seeds, content, message):
    with pytest.raises(QuerygramError, match=message):
        seeds(content)
