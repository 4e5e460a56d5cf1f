"""A file or standard input, gzipped, zipped or plain, that can be read more than once."""

import gzip
import hashlib
import io
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, Literal, cast

from stream.core.errors import QuerygramError
from stream.core.search import MAX_MESSAGE_BYTES
from stream.reading.describing import field_names

_BLOCK_CHARS = 64 * 1024
# Left by `grep --color` or a saved terminal, these would run into the words.
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}[mK]")
_GZIP, _ZIP, _OLD_WORKBOOK, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15"
_WORKBOOK_PARTS = frozenset({"[Content_Types].xml", "xl/workbook.xml", "mimetype"})
_XML = re.compile(r"(\s*)<(?:\?xml|rss[\s>]|feed[\s>]|!doctype|html|table)", re.IGNORECASE)
_START_BYTES = 1024

Kind = Literal["text", "workbook", "parquet", "xml"]
MAX_TEXT_CHARS = 100_000_000


def without_marks(text: str) -> str:
    """Files that were joined keep their byte-order marks, and DOS ends one with Ctrl-Z."""
    return _COLOUR.sub("", text).replace("\ufeff", "").rstrip("\x1a")


class InputFile:
    def __init__(self, path: str, encoding: str | None, member: str | None = None) -> None:
        """`member` names one of the files in a zip archive."""
        self.name = "standard input" if path == "-" else path
        self._encoding = encoding or "utf-8-sig"
        with ExitStack() as opened, self._plain_errors():
            self.file: IO[bytes] = (
                sys.stdin.buffer if path == "-" else opened.enter_context(Path(path).open("rb"))
            )
            if path == "-" or not self.file.seekable():
                copy = opened.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(self.file, copy)
                self.file = copy
            self.size = self.file.seek(0, io.SEEK_END)
            self.file.seek(0)
            self._start = self.file.read(4)
            self._member = self._member_of_zip(member) if self._start == _ZIP else None
            with self.binary() as data:
                start = data.read(_START_BYTES)
            # Matomo's exports and Excel's Unicode Text say so in their first bytes.
            if not encoding and start[:2] in (BOM_UTF16_LE, BOM_UTF16_BE):
                self._encoding = "utf-16"
            xml = _XML.match(start.decode(self._encoding, "ignore"))
            self.close = opened.pop_all().close
        self.kind: Kind = "xml" if xml else "text"
        self.leading_space = len(start) - len(start.lstrip())
        if start.startswith(_PARQUET):
            self.kind = "parquet"
        elif self._start in (_ZIP, _OLD_WORKBOOK) and not self._member:
            self.kind = "workbook"

    def digest(self) -> bytes:
        """Of the content. Reading all of it also finds a wrong encoding before anything counts."""
        digest = hashlib.sha256()
        if self.kind != "text":
            with self.binary() as data:
                while piece := data.read(_BLOCK_CHARS):
                    digest.update(piece)
        else:
            with self.text() as text:
                while block := text.read(_BLOCK_CHARS):
                    # Runs of zeros are the hole that a rotated log can start with.
                    if block.count("\0") > len(block) / 4 and "\0" * 4 not in block:
                        raise QuerygramError(
                            f"{self.name} is full of zero bytes: if it is text, give its "
                            "--encoding, such as utf-16-le"
                        )
                    digest.update(block.encode())
        return digest.digest()[:16]

    def blocks(self) -> Iterator[list[str]]:
        """The lines, some hundreds at a time. One over the size limit is cut just past it."""
        with self.text() as text:
            while block := text.read(_BLOCK_CHARS):
                rest = text.readline(MAX_MESSAGE_BYTES + 1)
                block += rest
                while rest and not rest.endswith("\n"):
                    rest = text.readline(_BLOCK_CHARS)
                yield without_marks(block).removesuffix("\n").split("\n")

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """The content from its start, unpacked."""
        with self._plain_errors():
            self.file.seek(0)
            if self._member:
                with zipfile.ZipFile(self.file) as archive, archive.open(self._member) as data:
                    yield data
            elif self._start.startswith(_GZIP):
                yield cast(IO[bytes], gzip.GzipFile(fileobj=self.file, mode="rb"))
            else:
                yield self.file

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        with self.binary() as content:
            text = io.TextIOWrapper(content, self._encoding)
            try:
                yield text
            finally:
                if not text.closed:
                    text.detach()

    def _member_of_zip(self, wanted: str | None) -> str | None:
        """None for a workbook, which is a zip archive too."""
        with zipfile.ZipFile(self.file) as archive:
            entries = archive.infolist()
        if _WORKBOOK_PARTS.intersection(entry.filename for entry in entries):
            return None
        if any(entry.flag_bits & 1 for entry in entries):
            raise QuerygramError(f"{self.name} is locked by a password: unpack it first")
        paths = [Path(entry.filename) for entry in entries if not entry.filename.endswith("/")]
        paths = [path for path in paths if not path.name.startswith(".")]
        # Search Console exports Queries.csv beside tables of pages and countries.
        chosen = [path for path in paths if (wanted or "Queries") in (path.name, path.stem)]
        if len(chosen := chosen or ([] if wanted else paths)) != 1:
            names = field_names([path.name for path in paths])
            raise QuerygramError(
                f"{self.name} is a zip archive of {names}: choose one with --sheet"
            )
        return next(entry.filename for entry in entries if Path(entry.filename) == chosen[0])

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise QuerygramError(
                f"{self.name} is not {self._encoding.removesuffix('-sig')} text: "
                "give its encoding with --encoding (cp1252 or latin-1, say)"
            ) from None
        except LookupError:
            raise QuerygramError(f"--encoding {self._encoding} is not a text encoding") from None
        except (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError) as error:
            cause = getattr(error, "strerror", None) or error
            raise QuerygramError(f"can't read {self.name}: {cause}") from None


def read_text(path: str, encoding: str | None = None) -> str:
    with closing(InputFile(path, encoding)) as source, source.text() as file:
        text = file.read(MAX_TEXT_CHARS + 1)
    if len(text) > MAX_TEXT_CHARS:
        raise QuerygramError(f"{source.name} has over {MAX_TEXT_CHARS:,} characters")
    if "\0" in text or text.startswith("%PDF-"):
        raise QuerygramError(
            f"{source.name} is not plain text: save it as text, or give its --encoding"
        )
    return without_marks(text)
