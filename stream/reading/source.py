"""A file or standard input, gzipped or not, as text that can be read more than once."""

import gzip
import hashlib
import io
import re
import shutil
import sys
import tempfile
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from stream.core.errors import QuerygramError
from stream.core.search import MAX_MESSAGE_BYTES

_BLOCK_CHARS = 64 * 1024
# Left by `grep --color` or a saved terminal, these would run into the words.
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}[mK]")
_GZIP = b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def without_marks(text: str) -> str:
    """Files that were joined keep their byte-order marks, and DOS ends one with Ctrl-Z."""
    return _COLOUR.sub("", text).replace("\ufeff", "").rstrip("\x1a")


class Source:
    def __init__(self, path: str, encoding: str | None) -> None:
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
            self.close = opened.pop_all().close
        self.is_workbook = self._start in _WORKBOOKS

    def digest(self) -> bytes:
        """Of the content. Reading all of it also finds a wrong encoding before anything counts."""
        digest = hashlib.sha256()
        if self.is_workbook:
            self.file.seek(0)
            digest.update(self.file.read())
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
    def text(self) -> Iterator[IO[str]]:
        with self._plain_errors():
            self.file.seek(0)
            zipped = self._start.startswith(_GZIP)
            content = gzip.GzipFile(fileobj=self.file, mode="rb") if zipped else self.file
            text = io.TextIOWrapper(content, self._encoding)
            try:
                yield text
            finally:
                if not text.closed:
                    text.detach()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            marked = getattr(error, "object", b"")[:2] in (BOM_UTF16_LE, BOM_UTF16_BE)
            advice = "utf-16, as its first bytes show" if marked else "cp1252 or latin-1, say"
            raise QuerygramError(
                f"{self.name} is not {self._encoding.removesuffix('-sig')} text: "
                f"give its encoding with --encoding ({advice})"
            ) from None
        except LookupError:
            raise QuerygramError(f"--encoding {self._encoding} is not a text encoding") from None
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise QuerygramError(f"can't read {self.name}: {cause}") from None
