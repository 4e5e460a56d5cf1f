"""Python's side of the compiled lookup: what it is given, and what is read back."""

import mmap
from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np

from stream.core.compiling import place_of
from stream.core.count_config import CountConfig
from stream.core.gram import ENTITY, MAX_ORDER, QUERY, WRITTEN, ZERO_HITS
from stream.index.grams import Grams
from stream.index.rows import DISPLAY, IN_CATEGORY, ROTATED
from stream.index.seeded import IMPORTED, SEEDED, Seeded
from stream.suggest import lookup
from stream.suggest import work as layout
from stream.suggest.options import MODELS, Options, checked_model
from stream.suggest.prefilter import Prefilter
from stream.suggest.scorer import read_weights
from stream.text.tokenizer import Tokenizer, Typed
from stream.text.words import close_up, is_unspaced

# In the order of a source's ranges.
_OF_CATEGORY = (QUERY, *map(str, range(1, MAX_ORDER + 1)), ROTATED)
_OF_SEGMENT = (ENTITY, ZERO_HITS, WRITTEN, DISPLAY, "1", "")
_ANSWER_BYTES = 2 << 20
_PREVIOUS_CHARS = 100
_NO_SUCH_CATEGORY = 2**31


def source_of(
    grams: Grams, view: int, group: int, category: str | None = None
) -> tuple[object, ...]:
    scope = grams.scope
    own = scope if category is None else f"{scope[:-1]}{IN_CATEGORY}{category}{scope[-1]}"
    prefixes = [own + kind for kind in _OF_CATEGORY] + [scope + kind for kind in _OF_SEGMENT]
    low, high = zip(*map(grams.table.span, prefixes), strict=True)
    depths = [len(prefix.encode()) for prefix in prefixes]
    window = min(view, grams.longest)
    return grams.table.record, low, high, depths, view, window, window, group


def params_of(
    config: CountConfig,
    live: Grams,
    seeded: Seeded | None,
    prefilter: Prefilter,
    tokenizer: Tokenizer,
    guess_chance: float,
    options: Options,
) -> bytes:
    """The bytes of a PARAMS. Whoever keeps it must keep all that it was made from."""
    params, category = np.zeros(1, layout.PARAMS)[0], options.category
    view = live.longest + 1 if options.window is None else options.window
    sources = [source_of(live, view, layout.LIVE, category)]
    params["category"] = -1
    if seeded:
        grams = Grams(seeded.table, live.scope[-1])
        if seeded.is_fading:
            sources.append(source_of(grams, IMPORTED, layout.LIVE, category))
        sources.append(
            source_of(
                grams, SEEDED, layout.TITLES if seeded.catalogue else layout.BACKGROUND, category
            )
        )
        if seeded.catalogue:
            params["catalogue"] = seeded.catalogue.record
        if category is not None:
            names = seeded.category_names
            params["category"] = names.index(category) if category in names else _NO_SUCH_CATEGORY
    params["sources"][: len(sources)] = sources
    wanted = np.frombuffer((options.entity_type or "").encode(), np.uint8)[
        : len(params["entity_type"])
    ]
    params["entity_type"][: len(wanted)], params["entity_type_size"] = wanted, len(wanted)
    params["source_count"], params["order"], params["limit"] = (
        len(sources),
        config.order,
        min(options.limit, layout.MAX_LIMIT),
    )
    params["model"], params["guess_chance"] = (
        MODELS.index(checked_model(options.model)),
        guess_chance,
    )
    params["prefilter"], params["lowers_capitals"] = (
        place_of(prefilter.slots),
        tokenizer.words("I") == ["i"],
    )
    return bytes(params.tobytes())


class TokenizedText(NamedTuple):
    """A text as the compiled lookup takes it, when it can't read it as typed."""

    packed: bytes
    how: int
    # Of a long text, all that comes before what is looked up.
    front: str


def tokenized(text: str, typed: Typed, tokenizer: Tokenizer) -> TokenizedText | None:
    """None if even its last words are too long to look up."""
    how = lookup.TOKENIZED | lookup.SIGNED * bool(typed.sign)
    words, front, head = typed.words, "", typed.head(len(typed.words)) if typed.spans else ""
    line, whole = " ".join([*words, typed.partial]).encode(), typed.query_prefix.encode()
    if max(len(line), len(text)) > layout.LONGEST_BYTES:
        how |= lookup.CUT
        ends = (
            " ".join([*words[first:], typed.partial]).encode() for first in range(1 - MAX_ORDER, 0)
        )
        line = whole = next((end for end in ends if len(end) <= layout.LONGEST_BYTES), b"")
        if not line:
            return None
        front = typed.head(len(words) - 1) if words else head
        text, head = "", head[len(front) :]
    spaced = bare = head
    if head and not head[-1].isspace() and not typed.partial:
        spaced, bare = (tokenizer.join(head, letter)[:-1] for letter in "x一")
    if typed.query_prefix and is_unspaced(typed.query_prefix[-1]):
        how |= lookup.UNSPACED
    if len(head) > layout.LONGEST_BYTES:
        front, spaced, bare = front + head, spaced[len(head) :], bare[len(head) :]
    quoted = [msgspec.json.encode(part)[1:-1] for part in (text, spaced, bare)]
    return TokenizedText(b"\0".join([quoted[0], line, whole, *quoted[1:], b""]), how, front)


def folded_previous(previous: str, tokenizer: Tokenizer) -> bytes:
    folded = " ".join(tokenizer.words(previous[:_PREVIOUS_CHARS])).encode()
    return folded[: layout.LONGEST_BYTES]


class Workspace:
    """A process has one. Lookups take turns in it, so they must all be made in one thread."""

    def __init__(self) -> None:
        self.answer = mmap.mmap(-1, _ANSWER_BYTES)
        self.arena = np.zeros(layout.ARENA_BYTES, np.uint8)
        self._memory = mmap.mmap(-1, layout.WORK.itemsize)
        self.work = np.frombuffer(self._memory, layout.WORK)[0]
        self.work["answer"] = place_of(np.frombuffer(self.answer, np.uint8))
        self.work["arena"]["text"] = place_of(self.arena)
        self.weights = read_weights()
        self.work["scorer"] = place_of(self.weights)
        self.address = place_of(np.frombuffer(self._memory, np.uint8))[0]
        self.suggest = lookup.suggest.load()
        self.params = b""

    def use(self, params: bytes) -> None:
        self._memory[: len(params)] = self.params = params

    def run(self, prefilter: Prefilter, typed: bytes, previous: bytes, how: int) -> bytes:
        """The answer for a text that has been read, once the rules have judged every doubt."""
        prefilter.make_room()
        while (size := self.suggest(self.address, typed, previous, how)) == lookup.NEEDS_RULES:
            for hashed, start, end in self.work["doubts"][: self.work["doubt_count"]].tolist():
                prefilter.judge(hashed, close_up(self.text(start, end)))
        return self.answer[:size]

    def text(self, start: int, end: int) -> str:
        return str(self.arena[start:end].data, "utf-8")


@cache
def workspace() -> Workspace:
    return Workspace()
