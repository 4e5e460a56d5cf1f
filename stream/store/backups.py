"""Backups of the settings and rules, for when there is no Kafka to keep them."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

import msgspec

from stream.core.errors import UnavailableError
from stream.store.records import Record, newer

_decode_line = msgspec.json.Decoder(dict[str, Record]).decode


class FileBackup:
    """One line for each write. Appending lets several processes share the file."""

    is_quick = True

    def __init__(self, path: Path) -> None:
        self._path = path
        self.name = "file-" + hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:12]

    def read(self) -> dict[str, Record]:
        records: dict[str, Record] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            try:
                records.update(newer(_decode_line(line), records))
            except msgspec.DecodeError:
                continue  # A write that a crash cut short was never acknowledged.
        return records

    def write(self, records: Mapping[str, Record]) -> None:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._path.open("ab", buffering=0) as file:
                file.write(b"\n" + msgspec.json.encode(records))
                os.fsync(file.fileno())
        except OSError as error:
            raise UnavailableError(
                f"can't keep the rules in {self._path} ({error.strerror}): set data_dir or kafka"
            ) from None
