"""A trained tagger, and its file: counts or weights as MessagePack, with no code in it."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import msgspec

from stream.core.errors import QuerygramError
from stream.entities.corpus import Document, Span, sentences_of
from stream.entities.crf import Crf, CrfWeights
from stream.entities.hmm import Hmm, HmmCounts
from stream.entities.scoring import Evaluation, evaluate
from stream.entities.searches import entity_key, fragments, pieces, word_spans

_MAGIC = b"querygram entities "
# Weights mean nothing under other features, so this changes whenever they do.
_HEADER = _MAGIC + b"1\n"
_MAX_MODEL_BYTES = 1 << 30

type Parameters = CrfWeights | HmmCounts


class Model(msgspec.Struct):
    types: list[str]
    # The `entity_key` of every entity in the training data.
    known: list[str]
    for_text: Parameters
    for_searches: Parameters


class _Decoder(Protocol):
    def tag_text(self, sentences: Sequence[list[str]]) -> list[list[Span]]: ...

    def tag_search(self, words: list[str]) -> list[Span]: ...


class Tagger:
    def __init__(self, model: Model) -> None:
        self.types = model.types
        self._known = frozenset(model.known)
        self._for_text = _decoder(model.for_text, model.types)
        self._for_searches = _decoder(model.for_searches, model.types)

    def tag(self, sentences: Sequence[list[str]]) -> list[list[Span]]:
        """The entities in each sentence of running text. No sentence may be empty."""
        return self._for_text.tag_text(sentences)

    def entities(self, words: list[str]) -> list[Span]:
        """The start, end and type of each entity among a search's folded words."""
        if (joined := "".join(words)).isascii() and joined.isalnum():
            return self._for_searches.tag_search(words)
        parts = list(map(pieces, words))
        flat = [piece for part in parts for piece in part]
        spans = self._for_searches.tag_search(flat) if flat else []
        return word_spans(parts, spans) if spans and flat != words else spans

    def evaluate(self, documents: list[Document]) -> Evaluation:
        texts = ([sentence.words for sentence in document] for document in documents)
        return evaluate(sentences_of(documents), (s for text in texts for s in self.tag(text)))

    def evaluate_searches(self, documents: list[Document]) -> Evaluation:
        """On stretches of the text that are as short as searches, and as bare."""
        searches = list(fragments(sentences_of(documents)))
        return evaluate(searches, (self.entities(search.words) for search in searches))

    def knows(self, text: str) -> bool:
        """Whether the training data has this entity, whatever its case and punctuation."""
        return entity_key(text) in self._known


def _decoder(parameters: Parameters, types: list[str]) -> _Decoder:
    return Crf(parameters, types) if isinstance(parameters, CrfWeights) else Hmm(parameters, types)


def save_model(model: Model, path: str | Path) -> None:
    # A worker may load the file at any moment, so it appears whole or not at all.
    unfinished = Path(f"{path}.part")
    try:
        unfinished.write_bytes(_HEADER + zlib.compress(msgspec.msgpack.encode(model)))
        unfinished.replace(path)
    except OSError as error:
        raise QuerygramError(f"can't write {path}: {error.strerror}") from None


def load_tagger(path: str | Path) -> Tagger:
    try:
        with Path(path).open("rb") as file:
            header = file.read(len(_HEADER))
            packed = file.read() if header == _HEADER else b""
    except OSError as error:
        raise QuerygramError(f"can't read the model {path}: {error.strerror}") from None
    if not header.startswith(_MAGIC):
        raise QuerygramError(f"{path} is not a model from `querygram entities train`")
    if header != _HEADER:
        raise QuerygramError(f"{path} is from another version of querygram: train it again")
    try:
        unpacker = zlib.decompressobj()
        data = unpacker.decompress(packed, _MAX_MODEL_BYTES)
        if not unpacker.eof:
            raise ValueError("it ends early")
        return Tagger(msgspec.msgpack.decode(data, type=Model))
    except (zlib.error, msgspec.DecodeError, ValueError, IndexError) as error:
        raise QuerygramError(f"the model {path} is damaged ({error}): train it again") from None
