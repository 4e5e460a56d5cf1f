"""From tiers of candidates to the list that is shown: no twins, nothing hidden, as written."""

from collections.abc import Iterable
from functools import lru_cache

from stream.core.gram import ENTITY, QUERY
from stream.lookup.candidates import Candidate, Tier, stem_of
from stream.lookup.corpus import Corpus
from stream.lookup.entity_lines import type_of
from stream.lookup.reasons import reason
from stream.lookup.results import Source, Suggestion
from stream.rules.screen import Screen
from stream.text.lexicon import twin_key
from stream.text.tokenizer import Tokenizer, Typed
from stream.text.words import close_up

# Of a longer text only the end is checked again with every line; the whole is checked once.
_RECHECKED_CHARS = 400
_REMEMBERED_TAILS = 1 << 16
_REMEMBERED_STEMS = 1 << 12
# A line is put to the rules only if the risks of its typed and its new words add up to _SUSPECT.
_SAFE, _PART_OF_A_RULE, _SUSPECT = 0, 1, 2
# Among the twin keys of a list, marks that it has its one singular with a plural.
_PAIR = " "
# The less likely of the two has at least this share of the score of the other.
_COMPARABLE = 0.02

# For each twin key, the line that took it: None for a pin.
_Seen = dict[str, Candidate | None]


class Lister:
    def __init__(self, live: Corpus, tokenizer: Tokenizer, screen: Screen) -> None:
        self._live = live
        self._tokenizer = tokenizer
        self.set_screen(screen)

    def set_screen(self, screen: Screen) -> None:
        language = self._tokenizer.language

        def risk(words: str) -> int:
            if not screen.may_concern(words):
                return _SAFE
            # Other words can still clear these, as `cancer` does `breast`.
            return _SUSPECT if not words.isascii() or screen.hidden(words) else _PART_OF_A_RULE

        self._screen = screen
        self._risk = lru_cache(_REMEMBERED_STEMS)(risk)
        self._looks = lru_cache(_REMEMBERED_TAILS)(lambda t: (twin_key(t, language), risk(t)))

    def fill(
        self,
        typed: Typed,
        tiers: Iterable[Tier],
        limit: int,
        view: int,
        *,
        previous: list[str],
        entity_type: str | None,
        explain: bool,
    ) -> list[Suggestion]:
        shown: list[Suggestion] = []
        seen_by_stem: dict[str, _Seen] = {}
        if self._screen.pins and entity_type is None:
            shown = self._pinned(typed, view, seen_by_stem, explain)[:limit]
        for tier in tiers:
            room = min(limit, tier.fill_to) - len(shown)
            if room > 0 and (candidates := tier.candidates):
                stem = stem_of(tier.typed)
                if entity_type is not None:
                    candidates = self._of_type(entity_type.casefold(), stem, candidates)
                if taken := self._take(candidates, stem, room, seen_by_stem.setdefault(stem, {})):
                    added = self._suggestions(tier, stem, taken, view, shown)
                    if explain:
                        for suggestion, candidate in zip(added, taken, strict=True):
                            suggestion.why = reason(
                                suggestion, candidate, tier, typed, view, previous
                            )
                    shown += added
            if len(shown) >= limit:
                break
        return shown

    def _pinned(
        self, typed: Typed, view: int, seen_by_stem: dict[str, _Seen], explain: bool
    ) -> list[Suggestion]:
        stem, pinned = stem_of(typed), []
        seen = seen_by_stem.setdefault(stem, {})
        matching = {f: text for f, text in self._screen.pins if f.startswith(typed.query_prefix)}
        for folded, text in matching.items():
            if not self._screen.blocked(folded):
                seen[self._looks(folded[len(stem) :])[0]] = None
                live, gram = self._live, QUERY + folded
                count = live.index.count(gram, view) if live.index.weight(gram, view) else 0
                why = "Pinned by the operator." if explain else None
                pinned.append(Suggestion(text, count, 1.0, "pinned", why=why))
        return sorted(pinned, key=lambda suggestion: suggestion.text)

    def _of_type(self, wanted: str, stem: str, candidates: list[Candidate]) -> list[Candidate]:
        return [c for c in candidates if (self._type(stem, c) or "").casefold() == wanted]

    def _take(
        self, candidates: list[Candidate], stem: str, room: float, seen: _Seen
    ) -> list[Candidate]:
        """The first candidates that may be shown, and are no twins of earlier ones."""
        screen, looks = self._screen, self._looks
        if len(stem) > _RECHECKED_CHARS:
            if screen.hidden(stem):
                return []
            stem = stem[-_RECHECKED_CHARS:].partition(" ")[2]
        suspect = _SUSPECT - self._risk(stem)
        taken = []
        for candidate in candidates:
            key, risk = looks(candidate[1])
            if key in seen:
                if _PAIR in seen or not _lead_apart(seen[key], candidate):
                    continue
                key = _PAIR
            if risk >= suspect and screen.hidden(_line(stem, candidate[1])):
                continue
            seen[key] = candidate
            taken.append(candidate)
            if len(taken) >= room:
                break
        return taken

    def _suggestions(
        self, tier: Tier, stem: str, taken: list[Candidate], view: int, above: list[Suggestion]
    ) -> list[Suggestion]:
        typed, live, label = tier.typed, self._live, tier.source
        head = typed.head(len(typed.words)) if typed.words else ""
        open_head = not head or head[-1] == " "
        numbers, counts = live.index.numbers, live.index.counts[view]
        # Scores fall from tier to tier, and stay under a pin's.
        ceiling = above[-1].score if above else 1.0
        scale = -1.0 if -taken[0][0] < ceiling else 0.99 * ceiling / taken[0][0]
        added = []
        source: Source
        for score, tail, gram, corpus in taken:
            plain = gram not in corpus.forms and gram.isascii()
            if gram[0] == QUERY:
                text, source = gram[1:] if plain else corpus.written(gram), "query"
            else:
                if not (plain and gram.endswith(tail)):
                    tail = _written_tail(tail, gram, corpus)
                text = head + tail if open_head else self._tokenizer.join(head, tail)
                source = "ngram"
            if corpus is live:
                count = counts[numbers[gram]]
            else:
                count, source = corpus.voters(gram), "seed"
            added.append(Suggestion(text, count, score * scale, label or source))
        if live.types:
            for suggestion, candidate in zip(added, taken, strict=True):
                suggestion.type = self._type(stem, candidate)
        return added

    def _type(self, stem: str, candidate: Candidate) -> str | None:
        _, tail, gram, _ = candidate
        if gram[0] == ENTITY:
            return gram.partition("\t")[2]
        return type_of(stem + tail, tail.count(" ") + 1, self._live)


def _lead_apart(shown: Candidate | None, other: Candidate) -> bool:
    """Whether a singular and its plural are the start of different searches: school, schools.

    Where searches end on both, they are one search said in two ways.
    """
    if shown is None or shown[1] == other[1] or not (shown[1] + other[1]).isalpha():
        return False
    return other[0] / shown[0] >= _COMPARABLE and not all(
        gram[0] == QUERY or corpus.mostly_ends_searches(word)
        for _, word, gram, corpus in (shown, other)
    )


def _written_tail(tail: str, gram: str, corpus: Corpus) -> str:
    """The new words as the gram that holds them was written; failing that, one by one."""
    words = tail.split(" ")
    if gram[0] != ENTITY and len(words) <= gram.count(" ") + 1:
        written = corpus.written(gram).split(" ")
        if len(written) == gram.count(" ") + 1:
            return " ".join(written[-len(words) :])
    if tail.isascii() and corpus.forms.keys().isdisjoint(["1" + word for word in words]):
        return tail
    return close_up(" ".join([corpus.written("1" + word) for word in words]))


def _line(stem: str, tail: str) -> str:
    return close_up(stem + tail if stem[-1:] in ("", " ") else f"{stem} {tail}")
