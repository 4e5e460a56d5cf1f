"""The order of a list: exact matches, then corrections. A tier is worked out only if it's needed.

The first page comes from the first few grams of each list, whatever the limit is. Longer lists go
on from deeper ones, so a short list is always the start of a long one.
"""

from collections.abc import Iterator, Sequence

from stream.core.gram import ENTITY, QUERY
from stream.lookup import related
from stream.lookup.candidates import Ask, Candidate, Tier
from stream.lookup.completions import Completer
from stream.lookup.corpus import Corpus
from stream.lookup.corrections import Corrector
from stream.lookup.entity_lines import entities_of_type, finish_entity
from stream.lookup.results import Source
from stream.ranking import models
from stream.ranking.index import DEEPEST
from stream.ranking.models import Level
from stream.ranking.typos import SHORTEST_MISSPELLING
from stream.text.lexicon import stop_words
from stream.text.tokenizer import Tokenizer, Typed

FIRST_PAGE = 10
_SHALLOW = 13
# In any context, all seeds together weigh as much as this many voters, and some more for each
# different word that they know there.
SEED_VOTERS = 3.0
SEED_VOTERS_PER_WORD = 0.2
# A list with this many exact lines, or one that the finished words bear out, needs no guesses.
_ENOUGH_EXACT = 5
# A shorter word is one edit from too many others, unless a neighbour bears the correction out.
_CORRECTED_ALONE = 5
_CORRECTED_IN_CONTEXT = 4
_CORRECTED_WORDS = 6
_CORRECTED_LINES = 3


class _Reader:
    """One corpus, with its means of completing and correcting."""

    def __init__(self, corpus: Corpus, language: str) -> None:
        self.corpus = corpus
        self.completer = Completer(corpus, stop_words(language))
        self.corrector = Corrector(corpus, language)

    def levels(self, model: str, view: int, typed: Typed) -> list[Level]:
        return models.levels_of(model, self.corpus.index, view, self.completer.context(typed.words))


# A corpus as one lookup sees it: the model's levels for the typed context, and its share.
_Source = tuple[_Reader, list[Level], Ask, float]


class Tiers:
    def __init__(self, live: Corpus, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._stop_words = stop_words(tokenizer.language)
        self._live = _Reader(live, tokenizer.language)
        self._seeded: _Reader | None = None

    def set_seeded(self, seeded: Corpus) -> None:
        self._seeded = _Reader(seeded, self._tokenizer.language)

    def of(
        self, typed: Typed, model: str, view: int, previous: list[str], entity_type: str | None
    ) -> Iterator[Tier]:
        sources = self._sources(typed, model, view)
        corrected, convincing = self._corrected(typed, sources) if typed.words else (None, False)
        if corrected is not None and convincing:
            others = self._sources(corrected, model, view)
            lines = self._exact(corrected, others, previous, entity_type)[0]
            yield Tier(
                corrected, lines or self._fuzzy(corrected, others), "fuzzy", _CORRECTED_LINES
            )

        exact, more = self._exact(typed, sources, previous, entity_type)
        label: Source | None = "fuzzy" if convincing else None
        right, misspelt = self._without_misspellings(typed, exact, view)
        if more and not misspelt:
            yield Tier(typed, exact, label, FIRST_PAGE)
            deep = [(r, levels, Ask(a.model, a.view, DEEPEST), s) for r, levels, a, s in sources]
            right = self._exact(typed, deep, previous, entity_type)[0]
        yield Tier(typed, right, label)

        if misspelt or entity_type is not None or not _is_enough(typed, exact):
            fuzzy = self._fuzzy(typed, sources)
            if misspelt:
                yield Tier(typed, fuzzy[:_CORRECTED_LINES], "fuzzy")
                yield Tier(typed, misspelt, "fuzzy")
            yield Tier(typed, fuzzy, "fuzzy")
        if corrected is not None:
            others = self._sources(corrected, model, view)
            yield Tier(corrected, self._exact(corrected, others, previous, entity_type)[0], "fuzzy")
            if not exact:
                yield Tier(corrected, self._fuzzy(corrected, others), "fuzzy")

    def _sources(self, typed: Typed, model: str, view: int) -> list[_Source]:
        live = self._live
        levels = live.levels(model, view, typed)
        sources = [(live, levels, Ask(model, view, _SHALLOW), 1.0)]
        if self._seeded is not None:
            seeded, model = self._seeded, models.STUPID_BACKOFF
            if own := seeded.levels(model, 0, typed):
                share = _seed_share(own[0], seeded.corpus, levels, live.corpus, view)
                sources.append((seeded, own, Ask(model, 0, _SHALLOW), share))
        return sources

    def _exact(
        self, typed: Typed, sources: list[_Source], previous: list[str], entity_type: str | None
    ) -> tuple[list[Candidate], bool]:
        found: list[Candidate] = []
        more = False
        for reader, levels, ask, share in sources:
            candidates, cut_short = reader.completer.complete(typed, levels, ask, share)
            found += candidates
            more = more or cut_short
        live, ask = self._live.corpus, sources[0][2]
        if previous:
            topic = frozenset(previous).difference(self._stop_words, typed.words)
            found = related.favour_shared_words(found, topic)
            for reader, _, its_ask, _ in sources:
                repeats = related.from_previous(previous, typed, reader.corpus, its_ask)
                found += self._ending_well(repeats)
        if live.types:
            found = [
                c if c[2][0] == QUERY else finish_entity(c, typed, live, ask.view) for c in found
            ]
            if entity_type is not None:
                found += entities_of_type(entity_type, typed, live, ask)
        found.sort()
        return found, more

    def _fuzzy(self, typed: Typed, sources: list[_Source]) -> list[Candidate]:
        found: list[Candidate] = []
        for reader, levels, ask, share in sources:
            found += reader.corrector.complete(typed, levels, ask, share)
        live, view = self._live.corpus, sources[0][2].view
        if live.types:
            found = [c if c[2][0] == QUERY else finish_entity(c, typed, live, view) for c in found]
        return sorted(self._ending_well(found))

    def _ending_well(self, candidates: list[Candidate]) -> list[Candidate]:
        return [
            candidate
            for candidate in candidates
            if candidate[2][0] in (QUERY, ENTITY)
            or candidate[1].rpartition(" ")[2] not in self._stop_words
        ]

    def _without_misspellings(
        self, typed: Typed, exact: list[Candidate], view: int
    ) -> tuple[list[Candidate], list[Candidate]]:
        """Set apart the lines whose word is a common slip for one that the typed text misses."""
        partial, slips = typed.partial, set()
        if len(partial) >= SHORTEST_MISSPELLING - 2:
            for word in {candidate[1].partition(" ")[0] for candidate in exact[:_ENOUGH_EXACT]}:
                meant = self._live.corrector.misspelt(word, view)
                if meant and not meant[0].startswith(partial):
                    slips.add(word)
        if not slips:
            return exact, []
        return (
            [c for c in exact if c[1].partition(" ")[0] not in slips],
            [c for c in exact if c[1].partition(" ")[0] in slips],
        )

    def _corrected(self, typed: Typed, sources: list[_Source]) -> tuple[Typed | None, bool]:
        """The typed text with its finished words corrected, and whether their neighbours agree."""
        words = typed.words
        first, convincing = None, False
        for place in range(max(0, len(words) - _CORRECTED_WORDS), len(words)):
            word, asked = words[place], sources
            for source in sources:
                if "1" + word in source[0].corpus.index:
                    asked = [source] if len(word) >= SHORTEST_MISSPELLING else []
                    break
            for reader, _, ask, _ in asked:
                meant = reader.corrector.meant(word, ask.view)
                if not meant:
                    continue
                fitting = self._fitting(meant, words, place, typed.partial, reader.corpus)
                if fitting is not None or len(word) >= _CORRECTED_ALONE:
                    words = [*words[:place], fitting or meant[0], *words[place + 1 :]]
                    first = place if first is None else first
                    convincing |= fitting is not None and len(word) >= _CORRECTED_IN_CONTEXT
                    break
        if first is None:
            return None, False
        text = typed.head(first) + " ".join([*words[first:], typed.partial])
        return self._tokenizer.typed(text), convincing

    def _fitting(
        self, meant: Sequence[str], words: list[str], place: int, partial: str, corpus: Corpus
    ) -> str | None:
        """The first correction that was counted next to a neighbour. A stop word fits any."""
        before = words[place - 1] if place else None
        after = words[place + 1] if place + 1 < len(words) else None
        for other in meant:
            if before and before not in self._stop_words and f"2{before} {other}" in corpus.index:
                return other
            if after is None:
                # An unfinished word that starts no other is a typo itself, and rules nothing out.
                holds = corpus.index.sorted.holds
                if holds(f"2{other} {partial if holds('1' + partial) else ''}"):
                    return other
            elif after not in self._stop_words and f"2{other} {after}" in corpus.index:
                return other
        return None


def _is_enough(typed: Typed, exact: list[Candidate]) -> bool:
    if len(exact) >= _ENOUGH_EXACT:
        return True
    # A gram that is longer than its new words holds finished ones too.
    return bool(typed.words and exact) and len(exact[0][2]) > len(exact[0][1]) + 1


def _seed_share(own: Level, seeded: Corpus, levels: list[Level], live: Corpus, view: int) -> float:
    """Live votes in the seed's own context, or a longer one, outweigh it as they grow."""
    rivals = [level for level in levels if level.prefix[0] >= own.prefix[0]]
    if not rivals:
        return 1.0
    worth = SEED_VOTERS + SEED_VOTERS_PER_WORD * seeded.index.tally(own.prefix, 0).grams
    voters = live.index.tally(rivals[-1].prefix, view).voters
    return worth / (worth + voters) * models.BACKOFF ** (len(rivals) - 1)
