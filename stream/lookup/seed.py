"""Background text that doesn't expire: titles, documents, or a table of queries with counts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from stream.core.gram import QUERY, WRITTEN, Gram
from stream.core.search import SeedRow
from stream.rules.personal import holds_personal_data
from stream.text.tokenizer import Tokenizer, TooDeepError

# Every endpoint process holds a seed in memory, so a larger one keeps its commonest grams.
MAX_SEED_GRAMS = 2_000_000
# A longer title is no search that anyone would pick whole.
_LONGEST_TITLE_WORDS = 10
_LARGEST_COUNT = 1 << 36
_CLAUSE_END = re.compile(r"[.,;:!?](?=\s)|[\n()\[\]|。、，；！？]")


class Seed(msgspec.Struct, frozen=True):
    # In text order, each with its count at the same place.
    grams: list[Gram]
    counts: list[int]
    # The rows that were read, and those of a table that were left out: under the floor or personal.
    rows: int = 0
    hidden_rows: int = 0
    # Whether every row had a count, so that a floor raised later applies too.
    all_counted: bool = False


def build_seed(
    rows: Iterable[tuple[str, int | None] | SeedRow], tokenizer: Tokenizer, order: int, floor: int
) -> Seed:
    """Count `(text, count)` rows. A row without a count is public text and needs no floor."""
    counts: Counter[Gram] = Counter()
    read = hidden = public = 0
    for text, count, *_ in rows:
        read += 1
        try:
            if count is None:
                public += 1
                counts.update(_public_grams(text, tokenizer, order))
            elif count < floor or holds_personal_data(text):
                hidden += 1
            else:
                for gram in tokenizer.grams(text, order):
                    counts[gram] += count
        except TooDeepError:
            hidden += 1
        if len(counts) > 2 * MAX_SEED_GRAMS:
            counts = _commonest(counts)
    if len(counts) > MAX_SEED_GRAMS:
        counts = _commonest(counts)
    grams = sorted(counts)
    capped = [min(counts[gram], _LARGEST_COUNT) for gram in grams]
    return Seed(grams, capped, read, hidden, all_counted=not public)


def merged_counts(seeds: Sequence[Seed], floor: int) -> Counter[Gram]:
    """All seeds added up."""
    merged: Counter[Gram] = Counter()
    for seed in seeds:
        least = floor if seed.all_counted else 1
        merged.update({g: n for g, n in zip(seed.grams, seed.counts, strict=True) if n >= least})
    return merged


def _public_grams(text: str, tokenizer: Tokenizer, order: int) -> set[Gram]:
    """A short text is a search as well. A long one gives n-grams, which stop at punctuation."""
    if len(text) < 30 * _LONGEST_TITLE_WORDS and len(tokenizer.words(text)) <= _LONGEST_TITLE_WORDS:
        return set(tokenizer.grams(text, order))
    return set(_ngrams_of_clauses(text, tokenizer, order))


def _ngrams_of_clauses(text: str, tokenizer: Tokenizer, order: int) -> Iterator[Gram]:
    for clause in [text] if tokenizer.syntax == "expert" else _CLAUSE_END.split(text):
        for gram in tokenizer.grams(clause, order):
            if not gram.startswith((QUERY, WRITTEN + QUERY)):
                yield gram


def _commonest(counts: Counter[Gram]) -> Counter[Gram]:
    """Of equally rare grams, words are kept before word pairs, and whole titles last."""
    kept = sorted(counts, key=lambda gram: gram[0])
    kept.sort(key=counts.__getitem__, reverse=True)
    return Counter({gram: counts[gram] for gram in kept[:MAX_SEED_GRAMS]})
