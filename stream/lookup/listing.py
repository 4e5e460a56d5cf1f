"""From tiers of candidates to the list that is shown: no twins, nothing hidden, as written."""

from collections.abc import Iterable
from functools import lru_cache, partial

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
# Parts two lines, so that no phrase runs from one into the next.
_BETWEEN_LINES = " 0x0 "


class Lister:
    def __init__(self, live: Corpus, tokenizer: Tokenizer, screen: Screen) -> None:
        self.screen = screen
        self._live = live
        self._tokenizer = tokenizer
        self._twin_key = lru_cache(1 << 16)(partial(twin_key, language=tokenizer.language))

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
        seen_by_stem: dict[str, set[str]] = {}
        if self.screen.pins and entity_type is None:
            shown = self._pinned(typed, view, seen_by_stem, explain)[:limit]
        for tier in tiers:
            if tier.candidates:
                stem = stem_of(tier.typed)
                room = min(limit, tier.fill_to) - len(shown)
                seen = seen_by_stem.setdefault(stem, set())
                taken = self._take(tier.candidates, stem, room, seen, entity_type)
                if taken:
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
        self, typed: Typed, view: int, seen_by_stem: dict[str, set[str]], explain: bool
    ) -> list[Suggestion]:
        stem, pinned = stem_of(typed), []
        seen = seen_by_stem.setdefault(stem, set())
        matching = {f: text for f, text in self.screen.pins if f.startswith(typed.query_prefix)}
        for folded, text in matching.items():
            if not self.screen.blocked(folded):
                seen.add(self._twin_key(folded[len(stem) :]))
                live, gram = self._live, QUERY + folded
                count = live.count(gram, view) if live.weight(gram, view) else 0
                why = "Pinned by the operator." if explain else None
                pinned.append(Suggestion(text, count, 1.0, "pinned", why=why))
        return sorted(pinned, key=lambda suggestion: suggestion.text)

    def _take(
        self,
        candidates: list[Candidate],
        stem: str,
        room: float,
        seen: set[str],
        entity_type: str | None,
    ) -> list[Candidate]:
        """The first candidates that may be shown, and are no twins of earlier ones."""
        if room <= 0:
            return []
        if len(stem) > _RECHECKED_CHARS:
            if self.screen.hidden(stem):
                return []
            stem = stem[-_RECHECKED_CHARS:].partition(" ")[2]
        if entity_type is not None:
            wanted = entity_type.casefold()
            candidates = [c for c in candidates if (self._type(stem, c) or "").casefold() == wanted]
        # Hardly any line is hidden, so one look at all of them together usually does.
        fresh = self._without_twins(candidates, room, seen)
        lines = stem + (_BETWEEN_LINES + stem).join([c[1] for c in fresh.values()])
        if fresh and (not lines.isascii() or self.screen.hidden(lines)):
            allowed = (c for c in candidates if not self.screen.hidden(_line(stem, c[1])))
            fresh = self._without_twins(allowed, room, seen)
        seen.update(fresh)
        return list(fresh.values())

    def _without_twins(
        self, candidates: Iterable[Candidate], room: float, seen: set[str]
    ) -> dict[str, Candidate]:
        fresh: dict[str, Candidate] = {}
        key_of = self._twin_key
        for candidate in candidates:
            key = key_of(candidate[1])
            if key not in fresh and key not in seen:
                fresh[key] = candidate
                if len(fresh) >= room:
                    break
        return fresh

    def _suggestions(
        self, tier: Tier, stem: str, taken: list[Candidate], view: int, above: list[Suggestion]
    ) -> list[Suggestion]:
        typed, live, label = tier.typed, self._live, tier.source
        head = typed.head(len(typed.words)) if typed.words else ""
        open_head = not head or head[-1] == " "
        window = live.index.views[view].window
        # Scores fall from tier to tier, and stay under a pin's.
        ceiling = above[-1].score if above else 1.0
        scale = -1.0 if -taken[0][0] < ceiling else 0.99 * ceiling / taken[0][0]
        added = []
        source: Source
        for score, tail, gram, corpus in taken:
            whole = gram[0] == QUERY
            if corpus.has_written_forms or not gram.isascii():
                text = corpus.written(gram) if whole else self._written_tail(tail, gram, corpus)
            else:
                text = gram[1:] if whole else tail
            if not whole:
                text = head + text if open_head else self._tokenizer.join(head, text)
            if corpus is live:
                count, source = corpus.counts[gram][window], "query" if whole else "ngram"
            else:
                count, source = corpus.counts[gram][0], "seed"
            added.append(Suggestion(text, count, score * scale, label or source))
        if live.has_entities:
            for suggestion, candidate in zip(added, taken, strict=True):
                suggestion.type = self._type(stem, candidate)
        return added

    def _written_tail(self, tail: str, gram: str, corpus: Corpus) -> str:
        """The new words as the gram that holds them was written; failing that, one by one."""
        if tail.isascii() and not corpus.has_written_form(gram) and gram.endswith(tail):
            return tail
        words = tail.split(" ")
        written = corpus.written(gram).split(" ") if gram[0] != ENTITY else []
        if len(words) <= len(written) == gram.count(" ") + 1:
            return " ".join(written[-len(words) :])
        return close_up(" ".join([corpus.written("1" + word) for word in words]))

    def _type(self, stem: str, candidate: Candidate) -> str | None:
        _, tail, gram, _ = candidate
        if gram[0] == ENTITY:
            return gram.partition("\t")[2]
        return type_of(stem + tail, tail.count(" ") + 1, self._live)


def _line(stem: str, tail: str) -> str:
    return close_up(stem + tail if stem[-1:] in ("", " ") else f"{stem} {tail}")
