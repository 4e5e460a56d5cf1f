"""A catalogue: each row's words, and for each word the rows that hold it."""

from collections.abc import Sequence
from typing import Self

import msgspec
import numpy as np

from stream.core.compiling import PLACE, Array, column, place_of
from stream.index.table import lay_out, private_memory
from stream.text.lexicon import twin_key

# Among a row's words, where a phrase ends.
BREAK = -1
NO_CATEGORY = -1

_ARRAYS = {
    **dict.fromkeys(
        ("words", "row_starts", "categories", "numbers", "postings", "posting_starts"), np.int32
    ),
    **dict.fromkeys(("signatures", "beginnings"), np.int64),
}
# Odd, so that rows times this are all different in their lowest 32 bits, and far apart.
_SHUFFLE = 0x9E37_79B1
CATALOGUE = np.dtype([*((name, PLACE) for name in _ARRAYS), ("rows", np.int64)])

# One row's words after another's, each as its place among the seeds' words; and where rows start.
words = column("words", np.int32)
row_starts = column("row_starts", np.int32)
categories = column("categories", np.int32)
# For each word, the first of the words that differ from it only in number: singular or plural.
numbers = column("numbers", np.int32)
# For one such first word after another, the rows that hold it in any number; and where each starts.
postings = column("postings", np.int32)
posting_starts = column("posting_starts", np.int32)
# For each posting, two sets of bits that rule most rows out without reading them: a bit for each
# of the row's words, and two for how each begins. For each word, those two.
signatures = column("signatures", np.int64)
beginnings = column("beginnings", np.int64)
FIRST_LETTER_BITS = 24


class StoredRows(msgspec.Struct, frozen=True):
    """One seed's rows. The bytes are 32-bit numbers: places in the two lists, and sizes."""

    vocabulary: list[str]
    category_names: list[str]
    words: bytes
    sizes: bytes
    categories: bytes


class Catalogue:
    def __init__(self, memory: Array) -> None:
        sizes = memory[: 8 * len(_ARRAYS)].view(np.int64).tolist()
        self.arrays, size = lay_out(_plan(sizes), memory)
        self.memory = memory[:size]
        places = [place_of(self.arrays[name]) for name in _ARRAYS]
        self.record = np.array([(*places, len(self.arrays["categories"]))], CATALOGUE)[0]

    @classmethod
    def of(
        cls, seeds: Sequence[StoredRows], vocabulary: list[str], names: list[str], language: str
    ) -> Self:
        """`vocabulary` is all seeds' words in text order, and `names` their categories."""
        tokens = _renumbered([(s.vocabulary, s.words) for s in seeds], vocabulary)
        sizes = np.concatenate([np.frombuffer(s.sizes, "<i4") for s in seeds])
        firsts: dict[str, int] = {}
        first_of = np.array(
            [
                firsts.setdefault(twin_key(word, language), n) if word[-1].isalpha() else n
                for n, word in enumerate(vocabulary)
            ],
            np.int64,
        )
        # Shuffled, so that the first of a word's rows stand for all, however the file was ordered.
        shuffled = (np.arange(len(sizes)) * _SHUFFLE & 0xFFFF_FFFF).argsort()
        pairs = first_of[tokens] << 32 | shuffled.argsort().astype(np.int32).repeat(sizes)
        pairs = pairs[tokens != BREAK]
        pairs.sort()
        pairs = pairs[np.append(True, pairs[1:] != pairs[:-1])]
        rows, starts = shuffled[pairs & 0xFFFF_FFFF], np.append(0, sizes.cumsum())
        begins = np.array([_beginning(word.encode()) for word in vocabulary], np.uint64).view(
            np.int64
        )
        of_rows = [
            np.bitwise_or.reduceat(np.append(bits, 0)[tokens], starts[:-1])
            for bits in (1 << first_of % 64, begins)
        ]
        arrays = {
            "words": tokens,
            "row_starts": starts,
            "categories": _renumbered([(s.category_names, s.categories) for s in seeds], names),
            "numbers": first_of,
            "postings": rows,
            "signatures": np.stack(of_rows, axis=1)[rows].ravel(),
            "beginnings": begins,
            "posting_starts": pairs.searchsorted(np.arange(len(vocabulary) + 1) << 32),
        }
        plan = _plan([len(arrays[name]) for name in _ARRAYS])
        memory = private_memory(lay_out(plan, None)[1])
        for name, array in lay_out(plan, memory)[0].items():
            array[:] = arrays[name] if name in arrays else [len(arrays[n]) for n in _ARRAYS]
        return cls(memory)


def _beginning(word: bytes) -> int:
    two_bytes = int.from_bytes(word[:2]) * 31 % 251 % (64 - FIRST_LETTER_BITS)
    return 1 << word[0] % FIRST_LETTER_BITS | 1 << FIRST_LETTER_BITS + two_bytes


def _plan(sizes: list[int]) -> dict[str, tuple[type, int]]:
    own = {name: (_ARRAYS[name], size) for name, size in zip(_ARRAYS, sizes, strict=True)}
    return {"sizes": (np.int64, len(_ARRAYS)), **own}


def _renumbered(parts: list[tuple[list[str], bytes]], names: list[str]) -> Array:
    """Each part's numbers as places in `names`. -1 stays as it is."""
    place_in = {name: place for place, name in enumerate(names)}
    return np.concatenate(
        [
            np.array([*(place_in.get(name, -1) for name in own), -1], np.int32)[
                np.frombuffer(packed, "<i4")
            ]
            for own, packed in parts
        ]
    )
