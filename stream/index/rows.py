"""The rows that a gram takes in a table: its own, and those that let it be found in other ways."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from rapidfuzz.distance import Prefix

from stream.core.gram import CATEGORY, MAX_ORDER, QUERY, WRITTEN, Gram
from stream.core.search import DEFAULT_SEGMENT
from stream.index.layout import ENDS_ON_STOP_WORD, PLURAL_BYTES, SCOPE_END
from stream.text.folding import fold_written
from stream.text.lexicon import stop_words, twin_key
from stream.text.tokenizer import Tokenizer

# A gram, a tab, and how it is shown without a written form, where that isn't its own text.
DISPLAY = "d"
# A whole search from one of its later parts on, a tab, and what comes before that part. Or else a
# search as it is typed without its signs, two tabs, and the search: `att phone` for `at&t phone`.
ROTATED = "r"
# Between a segment and a category in a scope.
IN_CATEGORY = "\x1e"

LINE_KINDS = frozenset([QUERY, *map(str, range(1, MAX_ORDER + 1))])
_LONGEST_ROTATED = 100
_SIGN = re.compile(r"[!-/:-@[-`{-~]")
_LATER_PART = re.compile(r"[ ._-](?=([^ ._-]+))")


def scope_of(segment: str = DEFAULT_SEGMENT, category: str | None = None) -> str:
    name = "" if segment == DEFAULT_SEGMENT else segment
    return f"{name}{SCOPE_END}" if category is None else f"{name}{IN_CATEGORY}{category}{SCOPE_END}"


class RowMaker:
    def __init__(self, language: str) -> None:
        self._language = language
        self._display = Tokenizer(language).display
        self._stop_words = stop_words(language)
        self._traits_of = lru_cache(1 << 14)(self._traits)

    def rows(self, gram: Gram, scope: str, rotated: bool = True) -> Iterator[tuple[str, int]]:
        """Each key with its traits."""
        if gram[0] == CATEGORY:
            yield scope + gram, 0
            gram, _, category = gram[1:].partition("\t")
            scope = f"{scope[:-1]}{IN_CATEGORY}{category}{SCOPE_END}"
        elif gram[0] in LINE_KINDS and not gram.isascii():
            if (shown := self._display(gram[1:])) != gram[1:]:
                yield f"{scope}{DISPLAY}{gram}\t{shown}", 0
        elif gram.startswith(WRITTEN + QUERY) and len(gram) <= 2 * _LONGEST_ROTATED:
            search, _, written = gram[2:].partition("\t")
            if written.count(" ") < search.count(" "):
                yield f"{scope}{ROTATED}{_SIGN.sub('', fold_written(written))}\t\t{search}", 0
        if gram[0] not in LINE_KINDS:
            yield scope + gram, 0
            return
        yield scope + gram, self._traits_of(gram[gram.rfind(" ") + 1 or 1 :])
        if rotated and gram[0] == QUERY and len(gram) <= _LONGEST_ROTATED:
            for part in _LATER_PART.finditer(gram):
                if part[1] not in self._stop_words:
                    yield f"{scope}{ROTATED}{gram[part.end() :]}\t{gram[1 : part.end()]}", 0

    def _traits(self, word: str) -> int:
        last = re.split("[_-]", word)[-1]
        plural = 0
        if last.isalpha():
            # A final y is compared as an i, as in `lady` and `ladies`.
            same = Prefix.similarity(last.replace("y", "i"), self._singular(last))
            plural = len(last[same:].encode()) if same else 0
        return min(plural, PLURAL_BYTES) | ENDS_ON_STOP_WORD * (word in self._stop_words)

    def _singular(self, word: str) -> str:
        return twin_key(word, self._language).replace("y", "i")


@cache
def row_maker(language: str) -> RowMaker:
    return RowMaker(language)
