"""Backups of the settings and rules, for when there is no Kafka to keep them."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

import msgspec

from stream.core.errors import UnavailableError
from stream.store.metadata import Stamped, newer

_decode_line = msgspec.json.Decoder(dict[str, Stamped]).decode


class FileBackup:
    """One line for each write. Appending lets several processes share the file."""

    is_quick = True

    def __init__(self, path: Path) -> None:
        self._path = path
        self.name = "file-" + hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:12]

    def read(self) -> dict[str, Stamped]:
        entries: dict[str, Stamped] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            try:
                entries.update(newer(_decode_line(line), entries))
            except msgspec.DecodeError:
                continue  # A write that a crash cut short was never acknowledged.
        return entries

    def write(self, entries: Mapping[str, Stamped]) -> None:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._path.open("ab", buffering=0) as file:
                file.write(b"\n" + msgspec.json.encode(entries))
                os.fsync(file.fileno())
        except OSError as error:
            raise UnavailableError(
                f"can't keep the rules in {self._path} ({error.strerror}): set data_dir or kafka"
            ) from None
