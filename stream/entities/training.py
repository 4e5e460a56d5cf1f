"""Train either tagger."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from stream.core.errors import QuerygramError
from stream.entities.corpus import Document, sentences_of
from stream.entities.crf_training import search_crf, text_crf
from stream.entities.hmm import count_hmm
from stream.entities.model import Model
from stream.entities.running_text import split_words
from stream.entities.searches import entity_key, fragments

# Time grows with the square of this.
MAX_TYPES = 50


def train(
    documents: list[Document],
    tagger: Literal["crf", "hmm"] = "crf",
    word_lists: Mapping[str, Sequence[str]] | None = None,
    announce: Callable[[str], object] = len,
) -> Model:
    """`word_lists` has the words and phrases of each list, by its name."""
    sentences = list(sentences_of(documents))
    entities = [(" ".join(s.words[a:b]), type_) for s in sentences for a, b, type_ in s.spans]
    known = sorted({entity_key(text) for text, _ in entities} - {""})
    types = sorted({entity_type for _, entity_type in entities})
    if not known:
        raise QuerygramError("the training files hold no entity: tag some words, as in B-Disease")
    if len(types) > MAX_TYPES:
        raise QuerygramError(f"there are {len(types)} entity types, and the limit is {MAX_TYPES}")
    if tagger == "hmm":
        if word_lists:
            raise QuerygramError("only the CRF uses word lists: add --tagger crf")
        return Model(
            types, known, count_hmm(sentences, types), count_hmm(fragments(sentences), types)
        )

    # The corpus may or may not split words at punctuation.
    listed = {
        " ".join(split(phrase.lower())): f"list {name}"
        for name, phrases in (word_lists or {}).items()
        for phrase in phrases
        for split in (str.split, split_words)
    }
    announce("Training the model for running text")
    for_text = text_crf(documents, types, listed)
    announce("Training the model for searches")
    return Model(types, known, for_text, search_crf(documents, types, listed))
