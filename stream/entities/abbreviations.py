"""Where a text spells out its abbreviations, and where it uses them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_ABBREVIATION_REACH = 20
_MAX_SHORT_CHARS = 10


class Definition(NamedTuple):
    """`long form ( short form )`, as places in a sentence."""

    sentence: int
    long_end: int
    short: tuple[str, ...]


def abbreviations(sentences: Sequence[list[str]]) -> list[dict[tuple[int, int], Definition]]:
    """For each lower-cased sentence, the start and end of each abbreviation that it uses."""
    defined: dict[int, list[Definition]] = defaultdict(list)
    for number, words in enumerate(sentences):
        for definition in _definitions(number, words):
            # A title may use an abbreviation before the first sentence explains it.
            for reached in range(number - 2, number + _ABBREVIATION_REACH):
                defined[reached].append(definition)
    uses = []
    for number, words in enumerate(sentences):
        by_first_word = {definition.short[0]: definition for definition in defined[number]}
        uses.append(
            {
                (start, end): found
                for start, word in enumerate(words)
                if (found := by_first_word.get(word))
                and tuple(words[start : (end := start + len(found.short))]) == found.short
            }
        )
    return uses


def _definitions(number: int, words: list[str]) -> Iterator[Definition]:
    for place, word in enumerate(words):
        if word not in ("(", "["):
            continue
        after = words[place + 1 : place + 7]
        length = next((n for n, w in enumerate(after) if w in (")", "]", ";", ",")), 0)
        short = after[:length]
        letters = [c for c in "".join(short) if c.isalnum()]
        if 2 <= len(letters) <= _MAX_SHORT_CHARS and any(map(str.isalpha, letters)):
            start = _long_form_start(words, place, letters)
            if start is not None and short[0] not in words[start:place][-1:]:
                yield Definition(number, place, tuple(short))


def _long_form_start(words: list[str], end: int, letters: list[str]) -> int | None:
    """Schwartz and Hearst's test: the letters occur in order, the first at a word's start."""
    wanted = letters.copy()
    for place in range(end - 1, max(end - 2 * len(letters) - 4, -1), -1):
        word = words[place]
        for offset in range(len(word) - 1, -1, -1):
            if word[offset] == wanted[-1] and (len(wanted) > 1 or offset == 0):
                wanted.pop()
                if not wanted:
                    return place
    return None
