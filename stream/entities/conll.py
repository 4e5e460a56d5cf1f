"""CoNLL files: a word and its tag on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator

from stream.core.errors import QuerygramError
from stream.entities.corpus import OUTSIDE, Document, Sentence, sentences_of, spans_of
from stream.reading.input_file import read_text

MAX_SENTENCE_WORDS = 5_000

_DOCUMENT_MARK = "-DOCSTART-"
_TAG = re.compile(r"O|[BIESLU]-\S+")
# BILOU's names for BIOES's letters.
_PREFIXES = {"L": "E", "U": "S"}


def read_conll(paths: Iterable[str], encoding: str | None = None) -> list[Document]:
    return [document for path in paths for document in parse_conll(read_text(path, encoding), path)]


def parse_conll(text: str, name: str) -> list[Document]:
    """The word is a line's first column and the tag its last, parted by tabs or spaces."""
    documents: list[Document] = [[]]
    for rows in _blocks(text, name):
        if rows is None:
            documents.append([])
        else:
            words, tags = zip(*rows, strict=True)
            documents[-1].append(Sentence(list(words), spans_of(tags)))
    if not any(documents):
        raise QuerygramError(f"{name} holds no tagged words")
    if all(word.isdecimal() for sentence in sentences_of(documents) for word in sentence.words):
        raise QuerygramError(f"{name} has numbers in its first column: the word must come first")
    return [document for document in documents if document]


def _blocks(text: str, name: str) -> Iterator[list[tuple[str, str]] | None]:
    """Each sentence's words and tags, and None where a document begins."""
    rows: list[tuple[str, str]] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        columns = line.split()
        if not columns or columns[0] == _DOCUMENT_MARK:
            if rows:
                yield rows
            rows = []
            if columns:
                yield None
        elif len(columns) > 1 and _TAG.fullmatch(tag := columns[-1]):
            word = line.strip().partition("\t")[0].strip() if "\t" in line.strip() else columns[0]
            rows.append((word, _PREFIXES.get(tag[0], tag[0]) + tag[1:]))
            if len(rows) > MAX_SENTENCE_WORDS:
                raise QuerygramError(
                    f"{name}, line {number}: a sentence has over {MAX_SENTENCE_WORDS:,} words; "
                    "put a blank line after each sentence"
                )
        elif columns == [OUTSIDE] and line[0].isspace():
            continue  # The word is itself white space.
        elif rows or not line.startswith("#"):
            raise QuerygramError(
                f"{name}, line {number}: expected a word, a tab or space, and a tag such as O, "
                f"B-Disease or I-Disease, but found {line.strip()[:60]!r}"
            )
