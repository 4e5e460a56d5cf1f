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
from stream.ranking.leaders import DEEPEST
from stream.ranking.models import Level
from stream.text.lexicon import stop_words
from stream.text.tokenizer import Tokenizer, Typed

FIRST_PAGE = 10
_SHALLOW = 13
CONV=3
# In any context, all seeds together weigh as much as this many voters.
SEED_VOTERS = 3.0
_CORRECTED_WORDS = 6
_CORRECTED_LINES = 6


class _Reader:
    """One corpus, with its means of completing and correcting."""

    def __init__(self, corpus: Corpus, language: str) -> None:
        self.corpus = corpus
        self.completer = Completer(corpus, stop_words(language))
        self.corrector = Corrector(corpus, language)


# A corpus as one lookup sees it: the model's levels for the typed context, and its share.
_Source = tuple[_Reader, list[Level], Ask, float]


class Tiers:
    def __init__(self, live: Corpus, seeded: Corpus | None, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._stop_words = stop_words(tokenizer.language)
        self._live = _Reader(live, tokenizer.language)
        self._seeded = None if seeded is None else _Reader(seeded, tokenizer.language)

    def of(
        self, typed: Typed, model: str, view: int, previous: list[str], entity_type: str | None
    ) -> Iterator[Tier]:
        sources = self._sources(typed, model, view)
        corrected, convincing = self._corrected(typed, sources)
        if corrected is not None:
            other_sources = self._sources(corrected, model, view)
            for_corrected = self._exact(corrected, other_sources, previous, entity_type)[0]
            if convincing:
                yield Tier(corrected, for_corrected, "fuzzy", _CORRECTED_LINES)

        exact, more = self._exact(typed, sources, previous, entity_type)
        label: Source | None = "fuzzy" if convincing else None
        if more:
            yield Tier(typed, exact, label, FIRST_PAGE)
            deep = [(r, levels, ask._replace(depth=DEEPEST), s) for r, levels, ask, s in sources]
            yield Tier(typed, self._exact(typed, deep, previous, entity_type)[0], label)
            exact = []
        exact, misspelt = self._without_misspellings(typed, exact, sources)
        yield Tier(typed, exact, label)

        fuzzy = self._fuzzy(typed, sources)
        if misspelt:
            yield Tier(typed, fuzzy[:_CORRECTED_LINES], "fuzzy")
            yield Tier(typed, misspelt, "fuzzy")
        yield Tier(typed, fuzzy, "fuzzy")
        if corrected is not None:
            yield Tier(corrected, for_corrected, "fuzzy")
            yield Tier(corrected, self._fuzzy(corrected, other_sources), "fuzzy")

    def _sources(self, typed: Typed, model: str, view: int) -> list[_Source]:
        live = self._live
        levels = live.corpus.levels(model, view, live.completer.context(typed.words, view))
        sources = [(live, levels, Ask(model, view, _SHALLOW), 1.0)]
        if self._seeded is not None:
            seeded, model = self._seeded, models.STUPID_BACKOFF
            context = seeded.completer.context(typed.words, 0)
            seed_levels = seeded.corpus.levels(model, 0, context)
            # Live votes in the seed's own context, or a longer one, outweigh it as they grow.
            rivals = [
                lv for lv in levels if seed_levels and lv.prefix[0] >= seed_levels[0].prefix[0]
            ]
            voters = live.corpus.index.tally(rivals[-1].prefix, view).voters if rivals else 0
            share = SEED_VOTERS / (SEED_VOTERS + voters) * models.BACKOFF ** max(0, len(rivals) - 1)
            sources.append((seeded, seed_levels, Ask(model, 0, _SHALLOW), share))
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
        if live.has_entities:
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
        if live.has_entities:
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
        self, typed: Typed, exact: list[Candidate], sources: list[_Source]
    ) -> tuple[list[Candidate], list[Candidate]]:
        """Set apart the lines whose word is a common slip for one that the typed text misses."""
        reader, _, ask, _ = sources[0]
        if not exact or len(exact) > 2 * FIRST_PAGE:
            return exact, []
        guesses = reader.corrector.guesses(typed.partial, ask)[:2]
        slips = {
            word
            for word in {tail.partition(" ")[0] for _, tail, _, _ in exact}
            for _, right in guesses
            if reader.corrector.misspells(word, right, ask.view)
        }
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
            word = words[place]
            knowing = [source for source in sources if "1" + word in source[0].corpus.counts]
            for reader, _, ask, _ in knowing[:1] or sources:
                meant = reader.corrector.meant(word, ask.view)
                if not meant:
                    continue
                fitting = _fitting(meant, words, place, typed.partial, reader.corpus)
                if fitting is not None or len(word) > 4:
                    words = [*words[:place], fitting or meant[0], *words[place + 1 :]]
                    first = place if first is None else first
                    convincing = convincing or (fitting is not None and len(word) > CONV)
                    break
        if first is None:
            return None, False
        text = typed.head(first) + " ".join([*words[first:], typed.partial])
        return self._tokenizer.typed(text), convincing


def _fitting(
    meant: Sequence[str], words: list[str], place: int, partial: str, corpus: Corpus
) -> str | None:
    """The first correction that has been counted next to one of the word's neighbours."""
    for other in meant:
        if place and f"2{words[place - 1]} {other}" in corpus.counts:
            return other
        if place + 1 < len(words):
            if f"2{other} {words[place + 1]}" in corpus.counts:
                return other
        elif corpus.index.grams.holds(f"2{other} {partial}"):
            return other
    return None
