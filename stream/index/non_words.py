"""Counted words that are never suggested: known slips, and halves of words left by slow typists."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache

import numpy as np
from rapidfuzz.distance import OSA

from stream.core.gram import QUERY, Gram
from stream.index.grams import Grams
from stream.store.cells import CELL
from stream.text.folding import base_language
from stream.text.lexicon import twin_key

# Shorter words are too often one edit from another real word: form, from.
SHORTEST_MISSPELLING = 6
_TIMES_AS_COMMON = 5
_VOWEL_OR_REPEAT = re.compile(r"[aeiouyаеиоуыэюя]|(.)(?=\1)")
# A voter who went on to a longer word within this many ticks was still typing.
_TYPING_TICKS = 120
_LONGER_SEARCHES = 3


def is_misspelling_of(word: str, other: str, count: int, other_count: int, language: str) -> bool:
    """Whether a counted word looks like a slip for a much commoner one, and not a form of it."""
    return (
        len(word) >= SHORTEST_MISSPELLING
        and other_count >= _TIMES_AS_COMMON * count > 0
        and word[0] == other[0]
        and word.isalpha()
        and OSA.distance(word, other, score_cutoff=1) == 1
        and other.isalpha()
        and twin_key(word, language) != twin_key(other, language)
    )


def misspellings(
    words: Mapping[str, int], language: str, keys_of: Callable[[str], set[str]] | None = None
) -> dict[str, str]:
    """Each word that looks like a slip, with the commonest that it may be meant for.

    Two words are compared if they have one of their keys in common. By default all are that are
    one edit apart: they are equal once at most one letter is deleted from each.
    """
    keys_of = keys_of or (lambda w: {w, *(w[:at] + w[at + 1 :] for at in range(1, len(w)))})
    words = {w: n for w, n in words.items() if SHORTEST_MISSPELLING - 1 <= len(w) <= 40}
    least = _TIMES_AS_COMMON * min(words.values(), default=0)
    common = defaultdict(list)
    for word in (word for word, count in words.items() if count >= least):
        for key in keys_of(word):
            common[key].append(word)
    found = {}
    for word, count in words.items() if common else ():
        near = (other for key in keys_of(word) for other in common.get(key, ()))
        if meant := [o for o in near if is_misspelling_of(word, o, count, words[o], language)]:
            found[word] = min(meant, key=lambda other: (-words[other], other))
    return found


@cache
def dictionary_of(language: str) -> Callable[[str], bool] | None:
    from simplemma import is_known

    code = base_language(language)
    try:
        is_known("a", code, low_memory=True)
    except ValueError:
        return None
    return lru_cache(1 << 12)(lambda word: is_known(word, code, low_memory=True))


def known_slips(live: Grams, seeded: Grams | None, language: str) -> set[str]:
    """Hiding a real word would be worse than showing a slip, so every sign of one counts.

    A slip has the wrong vowel, a letter doubled or single, or two swapped. No dictionary or seed
    has it, and what was searched after it was searched after the right word too.
    """
    words = live.counts_of("1")
    slips = misspellings(
        words, language, lambda w: {_VOWEL_OR_REPEAT.sub("", w), "".join(sorted(w))}
    )
    is_word = dictionary_of(language) if slips else None
    return {
        slip
        for slip, meant in slips.items()
        if is_word
        and not any(is_word(w) for w in (slip, *live.forms_of("1" + slip)))
        and not (seeded and seeded.is_public("1" + slip))
        and all(f"2{meant} {after}" in live for after in live.counts_of(f"2{slip} "))
    }


def maybe_unfinished(live: Grams) -> Iterator[tuple[Gram, list[Gram]]]:
    """Each whole search whose last word others lengthen, with the commonest of those."""
    counts = live.counts_of(QUERY)
    texts = list(counts)
    for place, text in enumerate(texts[:-1], 1):
        if texts[place].startswith(text) and text[-1].isalpha():
            longer = texts[
                bisect_left(texts, text + "0", place) : bisect_left(texts, text + "\uffff", place)
            ]
            longer = sorted(longer, key=counts.__getitem__, reverse=True)[:_LONGER_SEARCHES]
            if 2 * sum(map(counts.__getitem__, longer)) > counts[text]:
                yield QUERY + text, [QUERY + other for other in longer]


def half_words(
    live: Grams, searches: Mapping[Gram, list[Gram]], records: Mapping[Gram, bytes]
) -> set[str]:
    """Words that are at the floor only by voters who went on to finish them.

    Only small records name their voters. A search with a large one is ranked as it is counted.
    """
    typing: Counter[str] = Counter()
    for search, longer in searches.items():
        own = _votes(records[search])
        later = [_votes(records[other]) for other in longer] if own else []
        typing[search[1:].rpartition(" ")[2]] += sum(
            any(0 <= votes.get(voter, -1) - tick <= _TYPING_TICKS for votes in later)
            for voter, tick in own.items()
        )
    floor = live.table.sizes.floor
    return {w for w, n in typing.items() if n >= floor > live.count("1" + w, live.longest) - n}


def _votes(record: bytes) -> dict[tuple[int, int], int]:
    cells = np.frombuffer(record, CELL).tolist()
    return {(start, end): tick for tick, start, end in cells} if cells and cells[0][0] else {}
