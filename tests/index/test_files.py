"""The files between the builder and the endpoint's processes, whole and damaged."""

import gc

import msgspec
import pytest

from stream.core.errors import UnavailableError
from stream.index import builder
from stream.index.builder import Builder
from stream.index.files import MANIFEST, Manifest
from stream.index.reader import IndexReader
from tests.support.counter import searches_by
from tests.support.seeding import save_seed


def new_reader(counter):
    reader = IndexReader(counter.index_folder, counter.settings)
    reader.refresh()
    return reader


def texts(reader, typed):
    return [found.text for found in reader.index.segment("default").suggest(typed)]


def path_of(counter, which):
    folder = counter.index_folder
    manifest = msgspec.msgpack.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    about = msgspec.json.decode((folder / manifest.about.name).read_bytes())
    seeds = about["seeds"].get("default", {})
    parts = {
        "table": msgspec.to_builtins(manifest.table),
        "about": msgspec.to_builtins(manifest.about),
    }
    part = (parts | {"seed": seeds.get("table"), "catalogue": seeds.get("catalogue")})[which]
    return folder / part["name"], part["size"]


def change_a_byte(path, size):
    with path.open("r+b") as file:
        file.seek(size // 2)
        byte = file.read(1)[0]
        file.seek(size // 2)
        file.write(bytes([byte ^ 1]))


def blank_the_second_half(path, size):
    with path.open("r+b") as file:
        file.seek(size // 2)
        file.write(bytes(size - size // 2))


def cut_short(path, size):
    with path.open("r+b") as file:
        file.truncate(size // 2)


def remove(path, _):
    path.unlink()


@pytest.mark.parametrize("damage", [change_a_byte, blank_the_second_half, cut_short, remove])
@pytest.mark.parametrize("which", ["table", "about", "seed", "catalogue"])
async def test_a_damaged_file_is_not_served_and_is_made_again(counter, monkeypatch, which, damage):
    monkeypatch.setattr(builder, "_CHECK_EVERY_S", 0)
    monkeypatch.setattr(builder, "_CHORES_REST", 0)
    await save_seed(counter.store, "titles", ["sofa cover"])
    await counter.send(searches_by(3, "sofa bed"))
    expected = await counter.suggested("sofa ")
    assert sorted(expected) == ["sofa bed", "sofa cover"]
    damage(*path_of(counter, which))
    assert new_reader(counter).index is None

    await counter.builder.step()
    counter.reader.refresh()
    # What was read before the damage, or is mapped though its name is gone, is still whole.
    assert (counter.reader.index is not None) == (which == "about" or damage is remove)
    assert await counter.suggested("sofa ") == texts(new_reader(counter), "sofa ") == expected


async def test_damage_is_not_merged_into_the_next_table(counter):
    await counter.send(searches_by(3, "sofa bed"))
    expected = await counter.shown()
    change_a_byte(*path_of(counter, "table"))
    await counter.send(searches_by(3, "lamp"))
    assert await counter.shown() == expected | {"qlamp": (3, 3, 3), "1lamp": (3, 3, 3)}


@pytest.mark.parametrize("content", [b"", b"\x84\xa5tab", b"\xc0"])
async def test_a_manifest_that_cannot_be_read_changes_nothing(counter, content):
    await counter.send(searches_by(3, "sofa bed"))
    await counter.lookup()
    (counter.index_folder / MANIFEST).write_bytes(content)
    counter.reader.refresh()
    assert texts(counter.reader, "so")[0] == "sofa bed"
    await counter.builder.step()
    assert texts(new_reader(counter), "so")[0] == "sofa bed"


async def test_a_table_in_use_is_not_written_over_and_goes_once_it_is_let_go(counter):
    await counter.send(searches_by(3, "sofa bed"))
    await counter.lookup()
    frozen = new_reader(counter)
    before = frozen.index.table.memory.tobytes()
    for n in range(6):
        await counter.send(searches_by(3, f"sofa {n}"))
        assert f"sofa {n}" in await counter.suggested("sofa ")
    assert frozen.index.table.memory.tobytes() == before
    assert texts(frozen, "sofa ") == ["sofa bed"]
    # Two tables, the about file and the manifest.
    assert len(list(counter.index_folder.iterdir())) == 4


async def test_tables_take_turns_in_two_files_without_a_garbage_collection(counter):
    names = set()
    gc.disable()
    try:
        for n in range(8):
            await counter.send(searches_by(3, f"sofa {n}"))
            (await counter.lookup()).suggest("sofa ", highlight=True, explain=True)
            (await counter.lookup()).next_words("sofa")
            (await counter.lookup()).trending()
            names.add(path_of(counter, "table")[0])
    finally:
        gc.enable()
    assert len(names) == 2


async def test_a_new_builder_takes_over_the_folder_with_no_gap(counter):
    await counter.send(searches_by(3, "sofa bed"))
    await counter.lookup()
    half_written = counter.index_folder / "index-half-written"
    half_written.write_bytes(b"x")
    counter.builder = Builder(counter.store, counter.settings, counter.index_folder)
    await counter.send(searches_by(4, "sofa cover"))
    while texts(counter.reader, "sofa ") == ["sofa bed"]:
        await counter.builder.step()
        counter.reader.refresh()
    assert texts(counter.reader, "sofa ") == ["sofa cover", "sofa bed"]
    assert not half_written.exists()


async def test_a_folder_that_cannot_be_written_is_an_outage_that_loses_nothing(counter):
    await counter.send(searches_by(3, "sofa bed"))
    await counter.lookup()
    away = counter.index_folder.rename(counter.index_folder.with_name("away"))
    with pytest.raises(UnavailableError, match="can't write the index"):
        for _ in range(1_000):
            await counter.builder.step()
    counter.reader.refresh()
    assert texts(counter.reader, "sofa ") == ["sofa bed"]
    away.rename(counter.index_folder)
    await counter.send(searches_by(4, "sofa cover"))
    assert await counter.suggested("sofa ") == ["sofa cover", "sofa bed"]
