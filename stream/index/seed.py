"""A seed is text that doesn't expire: a catalogue, background text, or searches with counts."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain

import msgspec
import numpy as np

from stream.core.gram import CATEGORY, QUERY, WRITTEN, ZERO_HITS, Gram
from stream.core.search import SeedRow
from stream.index.catalogue import BREAK, NO_CATEGORY, StoredRows
from stream.index.layout import SCOPE_END
from stream.index.rows import LINE_KINDS, row_maker
from stream.index.table import HEAVIEST, joined
from stream.rules.personal import holds_personal_data
from stream.text.markup import without_markup
from stream.text.renaming import renamed_grams
from stream.text.tokenizer import Tokenizer, TooDeepError

# A larger seed keeps its commonest grams, and all its words.
MAX_SEED_GRAMS = 2_000_000
# Of more whole searches than this, the rarer ones are found only by their start.
_MOST_ROTATED = 200_000
# A longer title is no search that anyone would type.
_LONGEST_SEARCH_WORDS = 6
_PHRASE_END = re.compile(r"[.,;:!?](?=\s)|\s[-–—/]\s|[\n()\[\]|•。、，；！？]")


class Seed(msgspec.Struct, frozen=True):
    # A table's keys, and for each a 32-bit number: its traits, its count, and the part of its count
    # that came from a table of counts, which the floor applies to.
    keys: bytes
    traits: bytes
    counts: bytes
    imported: bytes
    catalogue: StoredRows | None = None
    made_ms: int = 0
    # The rows that were read, those that were left out (under the floor or personal), and grams.
    rows: int = 0
    hidden_rows: int = 0
    grams: int = 0


class _Format2Seed(msgspec.Struct):
    grams: list[Gram]
    counts: list[int]
    all_counted: bool = False


class SeedMaker:
    """A row without a count is public text, and needs no floor."""

    def __init__(self, tokenizer: Tokenizer, order: int, floor: int, background: bool) -> None:
        self._tokenizer, self._order, self._floor = tokenizer, order, floor
        # No catalogue can vouch for a line of expert syntax.
        self._background = background or tokenizer.syntax == "expert"
        self._public: Counter[Gram] = Counter()
        self._imported: Counter[Gram] = Counter()
        self._rows = self._hidden = 0
        self._vocabulary: dict[str, int] = {}
        self._category_names: dict[str, int] = {}
        self._words, self._sizes, self._categories = array("i"), array("i"), array("i")

    def add(self, row: SeedRow) -> None:
        self._rows += 1
        try:
            if row.count is None and row.hits != 0:
                self._add_text(row.text, row.category)
            elif (row.count is not None and row.count < self._floor) or holds_personal_data(
                row.text
            ):
                self._hidden += 1
            elif grams := self._tokenizer.grams(row.text, self._order):
                grams = grams if row.hits != 0 else [ZERO_HITS + grams[0][1:]]
                for gram in chain(grams, _in_category(grams, row.category)):
                    self._imported[gram] += row.count or self._floor
        except TooDeepError:
            self._hidden += 1
        if len(self._public) + len(self._imported) > 3 * MAX_SEED_GRAMS:
            self._keep_commonest()

    def seed(self, now_ms: int) -> Seed:
        self._keep_commonest()
        self._public.update(self._imported)
        catalogue = None
        if self._sizes:
            packed = map(_packed, (self._words, self._sizes, self._categories))
            catalogue = StoredRows(list(self._vocabulary), list(self._category_names), *packed)
        columns = _columns(self._public, self._imported, self._tokenizer.language)
        return Seed(*columns, catalogue, now_ms, self._rows, self._hidden, len(self._public))

    def _add_text(self, text: str, category: str | None) -> None:
        """Phrases stop at punctuation. The first is a search as well, if it is short."""
        tokenizer, vocabulary, before = self._tokenizer, self._vocabulary, len(self._words)
        text = without_markup(text)
        grams: set[Gram] = set()
        for phrase in [text] if tokenizer.syntax == "expert" else _PHRASE_END.split(text):
            own = tokenizer.grams(phrase, self._order)
            if not own:
                continue
            words = own[0][1:].split(" ") if own[0].isascii() else tokenizer.words(phrase)
            if grams or len(words) > _LONGEST_SEARCH_WORDS:
                has_forms = own[-1][0] == WRITTEN
                own = [g for g in own[1:] if g[:2] != WRITTEN + QUERY] if has_forms else own[1:]
            grams.update(own)
            if not self._background:
                self._words.extend([vocabulary.setdefault(word, len(vocabulary)) for word in words])
                self._words.append(BREAK)
        self._public.update(grams)
        if category:
            self._public.update(_in_category(grams, category))
        if len(self._words) > before:
            names = self._category_names
            self._sizes.append(len(self._words) - before)
            self._categories.append(
                names.setdefault(category, len(names)) if category else NO_CATEGORY
            )

    def _keep_commonest(self) -> None:
        room = MAX_SEED_GRAMS
        for counts in (self._imported, self._public):
            if len(counts) > room:
                values = np.fromiter(counts.values(), np.int64, len(counts))
                bar = int(np.partition(values, -room - 1)[-room - 1])
                kept = {g: n for g, n in counts.items() if n > bar or _is_of_one_word(g)}
                counts.clear()
                counts.update(kept)
            room = max(0, room - len(counts))


def build_seed(
    rows: Iterable[SeedRow],
    tokenizer: Tokenizer,
    order: int,
    floor: int,
    now_ms: int,
    *,
    background: bool = False,
) -> Seed:
    maker = SeedMaker(tokenizer, order, floor, background)
    for row in rows:
        maker.add(row)
    return maker.seed(now_ms)


def read_stored(packed: bytes, language: str) -> Seed:
    """A seed of format 2 has no rows and no time, so it is background, and has faded."""
    if "keys" in msgspec.msgpack.decode(packed, type=dict[str, msgspec.Raw]):
        return msgspec.msgpack.decode(packed, type=Seed)
    old = msgspec.msgpack.decode(packed, type=_Format2Seed)
    counts: Counter[Gram] = Counter()
    for gram, count in zip(old.grams, old.counts, strict=True):
        for renamed in renamed_grams(gram):
            counts[renamed] += count
    return Seed(*_columns(counts, counts if old.all_counted else {}, language))


def _is_of_one_word(gram: Gram) -> bool:
    return gram[0] == "1" or gram[:2] == WRITTEN + "1"


def _in_category(grams: Iterable[Gram], category: str | None) -> list[Gram]:
    return [f"{CATEGORY}{g}\t{category}" for g in grams if g[0] in LINE_KINDS] if category else []


def _columns(
    counts: Mapping[Gram, int], imported: Mapping[Gram, int], language: str
) -> tuple[bytes, bytes, bytes, bytes]:
    searches = sorted(count for gram, count in counts.items() if gram[0] == QUERY)
    least_rotated = searches[-_MOST_ROTATED] + 1 if len(searches) > _MOST_ROTATED else 0
    keys, traits, grams, rows = [], array("i"), [], row_maker(language).rows
    for gram, count in counts.items():
        for key, own_traits in rows(gram, SCOPE_END, count >= least_rotated):
            keys.append(key)
            traits.append(own_traits)
            grams.append(gram)
    order = sorted(range(len(keys)), key=keys.__getitem__)
    numbers = [traits, [counts[gram] for gram in grams], [imported.get(gram, 0) for gram in grams]]
    keys = [keys[place] for place in order]
    # Two written forms may give one key.
    is_first = np.array([a != b for a, b in zip(keys, ["", *keys], strict=False)], bool)
    packed = (_packed(np.minimum(np.array(n, float), HEAVIEST)[order][is_first]) for n in numbers)
    return joined(list(dict.fromkeys(keys))), next(packed), next(packed), next(packed)


def _packed(numbers: np.typing.ArrayLike) -> bytes:
    return np.asarray(numbers, "<i4").tobytes()
