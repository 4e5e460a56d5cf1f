"""`querygram seed`, and what `querygram suggest` then gives."""

import msgspec
import pytest

from consumers.cli.stores import on_store
from stream.core.settings import Settings
from tests.support.commands import run, run_json


@pytest.fixture(autouse=True)
def _own_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def seed(tmp_path, name, content, *flags):
    (tmp_path / name).write_text(content)
    run("seed", name, *flags)


def texts(typed, *flags):
    return [found["text"] for found in run_json("suggest", typed, *flags)["suggestions"]]


def test_files_whose_names_begin_alike_are_two_seeds(tmp_path):
    seed(tmp_path, "titles.products.txt", "oak table\n")
    seed(tmp_path, "titles.help.txt", "oak care\n")
    names = [own["name"] for own in run_json("seed", "--list")["seeds"]]
    assert names == ["titles.help", "titles.products"]
    assert sorted(texts("oak ")) == ["oak care", "oak table"]


def test_rows_go_to_the_segment_that_they_name(tmp_path):
    rows = "title,site\noak table,uk\noak shelf,us\n"
    seed(tmp_path, "titles.csv", rows, "--segment-field", "site")
    assert texts("oak ", "--segment", "uk") == ["oak table"]
    assert texts("oak ", "--segment", "us") == ["oak shelf"]
    assert texts("oak ") == []


def test_rows_keep_their_category(tmp_path):
    rows = "title,aisle\noak table,Dining\noak shelf,Office\n"
    seed(tmp_path, "titles.csv", rows, "--category-field", "aisle")
    assert texts("oak ", "--category", "Office") == ["oak shelf"]
    assert sorted(texts("oak ")) == ["oak shelf", "oak table"]


@pytest.mark.parametrize("flags", [(), ("--background",)])
def test_only_background_text_is_chained_across_rows(tmp_path, flags):
    seed(tmp_path, "titles.txt", "red oak\noak table\n", *flags)
    assert ("red oak table" in texts("red oak t")) == bool(flags)


def test_a_seed_of_the_released_format_opens_as_background():
    counts = {"1oak": 2, "1red": 1, "1table": 1, "2oak table": 1, "2red oak": 1}
    counts |= {"qoak table": 1, "qred oak": 1}
    old = {"grams": list(counts), "counts": list(counts.values()), "rows": 2, "hidden_rows": 0}
    packed = msgspec.msgpack.encode(old | {"all_counted": False})
    on_store(Settings(), lambda store: store.save_seed("old", "default", 2, packed), create=True)
    assert texts("oak t") == ["oak table"]
    assert "red oak table" in texts("red oak t")
