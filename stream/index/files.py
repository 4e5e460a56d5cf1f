"""The files by which the builder hands the index to the endpoint's processes.

The manifest names the other files, and is replaced in one step. The live table takes turns in two
files, which stay mapped. A reader holds a shared lock on the one that it uses, and the builder
writes only to one that nobody holds, or else to a new one. So neither ever waits for the other.
"""

import fcntl
import mmap
import secrets
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np

from stream.core.compiling import Array
from stream.core.count_config import CountConfig
from stream.core.errors import UnavailableError
from stream.index.table import Allocate
from stream.rules.rule import Rule

MANIFEST = "manifest"
_PREFIX = "index-"
_CHUNK = 1 << 20


class Part(msgspec.Struct, frozen=True):
    """The start of a file."""

    name: str
    size: int
    checksum: int


class SeedParts(msgspec.Struct, frozen=True):
    table: Part
    catalogue: Part | None
    category_names: list[str]
    is_fading: bool

    def files(self) -> list[Part]:
        return [part for part in (self.table, self.catalogue) if part]


class About(msgspec.Struct, frozen=True):
    """All that seldom changes. Seeds and words are by segment."""

    config: CountConfig
    floor: int
    rules: list[Rule]
    seeds: dict[str, SeedParts]
    non_words: dict[str, list[str]]


class Manifest(msgspec.Struct, frozen=True):
    table: Part
    about: Part
    # By time.monotonic, which processes share: when the counts were last known to be Redis's, and
    # when the seeds were too.
    current_at: float
    complete_at: float


class DamagedError(Exception):
    """A file isn't what the manifest says."""


def checksum(memory: Array) -> int:
    """A plain sum, since every process checks every table, and several a second are published."""
    return int(memory.view(np.uint64).sum())


def mapped(path: Path) -> Array:
    with path.open("rb") as file:
        return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)


def checked(path: Path, part: Part, memory: Array | None = None) -> Array:
    """The part, from `memory` if the file is mapped already."""
    # Touching a mapped page past the file's end would kill the process.
    if path.stat().st_size < part.size:
        raise DamagedError(part.name)
    memory = (mapped(path) if memory is None else memory)[: part.size]
    if checksum(memory) != part.checksum:
        raise DamagedError(part.name)
    return memory


def locked(path: Path, kind: int) -> BinaryIO | None:
    """The file, which holds the lock until it is closed; or None if another has it."""
    file = path.open("rb")
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


class Publisher:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tables: dict[str, Array] = {}
        self._latest = ""
        self._kept: set[str] = set()

    def add_table(self, make: Callable[[Allocate], Array]) -> Part:
        """It is made in a file that no reader uses. One who comes late finds its checksum wrong."""
        with ExitStack() as locks:
            memory = make(lambda size: self._room_for_table(size, locks))
        return Part(self._latest, len(memory), checksum(memory))

    def add(self, memory: Array) -> Part:
        return Part(self._write([memory.data]), len(memory), checksum(memory))

    def add_about(self, about: About) -> Part:
        text = msgspec.json.encode(about)
        return self.add(np.frombuffer(text + b" " * (-len(text) % 8), np.uint8))

    def check(self, part: Part) -> Array:
        try:
            return checked(self._folder / part.name, part, self._tables.get(part.name))
        except OSError:
            raise DamagedError(part.name) from None

    def withdraw(self) -> None:
        """Makes the readers check what they hold."""
        (self._folder / MANIFEST).unlink(missing_ok=True)

    def publish(self, manifest: Manifest, others: list[Part]) -> None:
        """Files that it doesn't need are removed. Whoever has one mapped can still read it."""
        name = self._write([msgspec.msgpack.encode(manifest)])
        (self._folder / name).replace(self._folder / MANIFEST)
        kept = {*self._tables, manifest.about.name, *(part.name for part in others)}
        if kept != self._kept:
            self._kept = kept
            for path in self._folder.glob(f"{_PREFIX}*"):
                if path.name not in kept:
                    path.unlink()

    def _room_for_table(self, size: int, locks: ExitStack) -> Array:
        for name in [name for name in self._tables if name != self._latest]:
            memory, path = self._tables.pop(name), self._folder / name
            with suppress(FileNotFoundError):
                fits = size <= len(memory) <= min(path.stat().st_size, size + size // 4 + _CHUNK)
                if fits and (lock := locked(path, fcntl.LOCK_EX)):
                    locks.enter_context(lock)
                    break
        else:
            # Written out, since a full disk would kill whoever first touched a sparse page.
            name = self._write([bytes(_CHUNK // 32)] * (size * 33 // _CHUNK + 1))
            with (self._folder / name).open("r+b") as file:
                memory = np.frombuffer(mmap.mmap(file.fileno(), 0), np.uint8)
        self._tables[name], self._latest = memory, name
        return memory[:size]

    def _write(self, pieces: list[bytes] | list[memoryview]) -> str:
        path = self._folder / f"{_PREFIX}{secrets.token_hex(8)}"
        try:
            path.touch(0o600)
            with path.open("wb") as file:
                file.writelines(pieces)
        except OSError as error:
            path.unlink(missing_ok=True)
            raise UnavailableError(
                f"can't write the index in {self._folder}: {error.strerror}"
            ) from None
        return path.name
