"""A segment's counts in one window, as `/top` and every report read them."""

from stream.core.count_config import format_window
from stream.core.errors import QuerygramError
from stream.core.gram import ENTITY, QUERY, ZERO_HITS
from stream.suggest.segment import SegmentLookup
from stream.text.expert_kinds import EXPERT_KINDS

_LETTERS = {"query": QUERY, "zero-hits": ZERO_HITS, "entity": ENTITY}
# Read beyond a limit, since some of the commonest may be blocked.
_SPARE_GRAMS = 128


class Snapshot:
    """It is for the operator: blocks apply, but profanity shows. Its index never changes."""

    def __init__(self, lookup: SegmentLookup, window: str | None = None) -> None:
        self.config = lookup.config
        self.segment = lookup.segment
        self.floor = lookup.floor
        self.tokenizer = lookup.tokenizer
        self.language = lookup.tokenizer.language
        self._lookup = lookup
        self._window = lookup.live.longest if window is None else self.config.window_number(window)
        self.window_s = self.config.windows_s[self._window]
        self.window = format_window(self.window_s)

    def grams(self, kind: str, least: int | None = None) -> dict[str, int]:
        """The texts of one kind, with their counts, but for those under the floor or blocked.

        A lower `least` adds those that reach the floor only in a longer window.
        """
        least = least or self.floor
        return {
            gram[1:]: counts[self._window]
            for gram, counts in self._lookup.live.all_counts(self.letter(kind)).items()
            if counts[self._window] >= least and not self._is_blocked(gram)
        }

    def commonest(self, kind: str, prefix: str = "", limit: int = 0) -> list[tuple[str, int]]:
        """Those of `grams` that start with a typed prefix, commonest first. 0 is no limit."""
        live, start = self._lookup.live, self.letter(kind) + self.folded_prefix(kind, prefix)
        every = max(1, live.table.sizes.rows)
        for depth in (limit + _SPARE_GRAMS, every) if limit else (every,):
            ranked = live.top(start, self._window, depth)
            shown = [(gram[1:], count) for gram, count in ranked if not self._is_blocked(gram)]
            if len(shown) >= limit or len(ranked) < depth:
                break
        return shown[: limit or None]

    def written(self, kind: str, text: str) -> str:
        """A text as most of its voters wrote it."""
        return self._lookup.written(self.letter(kind) + text)

    def letter(self, kind: str) -> str:
        """What the grams of a kind start with. It raises if the segment doesn't count that kind."""
        order = self.config.order
        letters = {str(n): str(n) for n in range(1, order + 1)} | _LETTERS
        if self.tokenizer.syntax == "expert":
            letters |= EXPERT_KINDS
        if kind in letters:
            return letters[kind]
        if kind in EXPERT_KINDS:
            raise QuerygramError(
                "operators, fields and terms are counted only with --syntax expert"
            )
        why = f", since n-grams were counted up to --order {order}" * kind.isdecimal()
        raise QuerygramError(f"there is no kind {kind!r}{why}: the kinds are {', '.join(letters)}")

    def folded_prefix(self, kind: str, prefix: str) -> str:
        if kind in EXPERT_KINDS:
            return prefix.lower()
        typed = self.tokenizer.typed(prefix)
        if kind in ("query", "zero-hits"):
            return typed.query_prefix
        return " ".join([*typed.words, typed.partial])

    def floor_notes(self) -> list[str]:
        if self.floor == 1:
            return []
        return [
            f"The floor hides whatever fewer than {self.floor} people searched for. "
            "To see everything, use --min-users 1."
        ]

    def _is_blocked(self, gram: str) -> bool:
        # An entity's type is not the user's text.
        text = gram[1:].partition("\t")[0] if gram[0] == ENTITY else gram[1:].replace("\t", " ")
        return self._lookup.rule_filter.blocked(text)
