"""Every lookup in one segment, over one version of the index."""

from bisect import bisect_left
from functools import cached_property
from itertools import takewhile
from typing import Any

import msgspec
import numpy as np

from stream.core.compiling import Struct
from stream.core.count_config import CountConfig
from stream.core.gram import QUERY, ZERO_HITS, Gram
from stream.index.grams import Grams
from stream.index.rows import scope_of
from stream.index.seeded import Seeded
from stream.index.table import Table
from stream.suggest import details, labels, models
from stream.suggest.bindings import (
    TokenizedText,
    Workspace,
    folded_previous,
    params_of,
    source_of,
    tokenized,
    workspace,
)
from stream.suggest.lookup import AS_TYPED, CUT
from stream.suggest.options import Options, checked_model
from stream.suggest.prefilter import Prefilter
from stream.suggest.results import NextWord, Suggestion, Suggestions
from stream.suggest.trends import Trends
from stream.suggest.work import DEEPEST, LIVE, SOURCE
from stream.text.lexicon import twin_key
from stream.text.tokenizer import Tokenizer, Typed
from stream.text.words import close_up

_MOST_KEPT_OPTIONS = 256
_WORDS_FILTERED = 12
# After `at&` or `205/`, only lines that are written so fit.
_GLUE = ("&", "/")
_decode = msgspec.json.Decoder(Suggestions).decode
_encode = msgspec.json.Encoder().encode


class SegmentLookup:
    """`window` is a place in a gram's counts."""

    def __init__(
        self,
        config: CountConfig,
        segment: str,
        table: Table,
        seeded: Seeded | None,
        prefilter: Prefilter,
        guess_chance: float,
    ) -> None:
        self.config, self.segment, self.floor = config, segment, table.sizes.floor
        self.tokenizer = Tokenizer(config.language_of(segment), config.syntax_of(segment))
        self.live, self.seeded = Grams(table, scope_of(segment)), seeded
        self.prefilter, self.rule_filter, self.guess_chance = (
            prefilter,
            prefilter.rule_filter,
            guess_chance,
        )
        self._is_expert = self.tokenizer.syntax == "expert"
        self._params: dict[Options, bytes] = {}

    def suggest_json(self, text: bytes, previous: bytes, options: Options) -> bytes:
        """The answer of /suggest. Both texts are UTF-8.

        Mostly it is the compiled lookup's JSON as it stands. Where Python has something to add or
        take away, it is that of `suggestions`.
        """
        has_details = options.explain or options.highlight or options.categories
        may_be_pinned = self.rule_filter.pins and self._may_be_pinned(text)
        if not (has_details or may_be_pinned or self._is_expert):
            space, params = workspace(), self._params.get(options) or self._params_for(options)
            if space.params is not params:
                space.use(params)
            size = space.suggest(space.address, text, previous, AS_TYPED)
            if size > 0:
                return space.answer[:size]
            query = text.decode()
            given = tokenized(query, self.tokenizer.typed(query), self.tokenizer)
            if given and not (given.how & CUT or query.endswith(_GLUE)):
                return self._compiled_json(space, given, previous.decode())
        query = text.decode()
        return _encode(Suggestions(query, self.suggestions(query, previous.decode(), options)))

    def suggest(
        self, text: str, limit: int = 10, *, previous: str | None = None, **options: Any
    ) -> list[Suggestion]:
        """`options` are the other fields of Options."""
        return self.suggestions(text, previous or "", Options(limit, **options))

    def suggestions(self, text: str, previous: str, options: Options) -> list[Suggestion]:
        if self._is_expert:
            from stream.suggest.expert import expert_suggestions

            found = expert_suggestions(self, text, previous, options)
        else:
            found = self.plain_suggestions(text, previous, options)
        if options.highlight:
            details.highlight(found, text, self.tokenizer.language)
        if options.categories:
            details.categorise(found, self)
        return found

    def plain_suggestions(self, text: str, previous: str, options: Options) -> list[Suggestion]:
        """The compiled lookup's lines, with the front of a long text, their reasons and pins."""
        typed = self.tokenizer.typed(text)
        given = tokenized(text, typed, self.tokenizer)
        if given is None or (
            given.front and self.rule_filter.hidden(close_up(" ".join(typed.words)))
        ):
            return []
        space = workspace()
        space.use(self._params.get(options) or self._params_for(options))
        found = _decode(self._compiled_json(space, given, previous)).suggestions
        if given.how & CUT:
            found = [suggestion for suggestion in found if suggestion.source != "fuzzy"]
            for suggestion in found:
                suggestion.text = given.front + suggestion.text
        if options.explain:
            details.explain(found, self, space, previous, options)
        if text.endswith(_GLUE) and text[-2:-1].isalnum():
            glued = text.rpartition(" ")[2].casefold()
            found = [s for s in found if glued in s.text.casefold()]
        if pinned := self._pinned(typed, options):
            twins = set(map(self._twin, pinned))
            found = (pinned + [s for s in found if self._twin(s) not in twins])[: options.limit]
        return found

    def next_words(
        self, text: str, limit: int = 10, *, window: int | None = None, model: str | None = None
    ) -> list[NextWord]:
        """The likeliest words after `text`, all of whose words are taken as finished."""
        view = self.live.longest if window is None else window
        words = self.tokenizer.words(text)
        context = words[max(0, len(words) - self.config.order + 1) :]
        model = checked_model(model)
        if self.rule_filter.blocked(" ".join(words)):
            return []
        for depth in (limit, limit + DEEPEST):
            ranked = self._models.ranked_words(model, view, context, depth)
            before = words[-_WORDS_FILTERED:]
            shown = [
                own
                for own in ranked
                if not self.rule_filter.hidden(close_up(" ".join([*before, own[1]])))
            ]
            if len(shown) >= limit or len(ranked) < depth:
                break
        return [NextWord(self.written("1" + word), n, chance) for chance, word, n in shown[:limit]]

    def trending(
        self, text: str = "", limit: int = 10, *, window: int | None = None, explain: bool = False
    ) -> list[Suggestion]:
        """Rising searches that start with `text`, in the shortest window that shows any."""
        prefix = self.tokenizer.typed(text).query_prefix
        for short in range(self.live.longest) if window is None else [window]:
            shown: dict[str, Suggestion] = {}
            for trend in self._trends.starting(prefix, short):
                key = twin_key(trend.gram[1:], self.tokenizer.language)
                if key not in shown and self._may_trend(trend.gram):
                    why = trend.reason(self.config.windows_s[short]) if explain else None
                    shown[key] = Suggestion(
                        self.written(trend.gram), trend.count, trend.g2, "query", why=why
                    )
                    if len(shown) == limit:
                        break
            if shown:
                return list(shown.values())
        return []

    def written(self, gram: Gram) -> str:
        """A live gram's text as most of its voters wrote it."""
        return labels.written_text(self._source, self.live.table, gram) or self.tokenizer.display(
            gram[1:]
        )

    @cached_property
    def _source(self) -> Struct:
        return np.array([source_of(self.live, self.live.longest, LIVE)], SOURCE)[0]

    @cached_property
    def _models(self) -> models.Models:
        return models.Models(self.live)

    @cached_property
    def _trends(self) -> Trends:
        return Trends(self.live)

    def _compiled_json(self, space: Workspace, given: TokenizedText, previous: str) -> bytes:
        before = folded_previous(previous, self.tokenizer) if previous else b""
        return space.run(self.prefilter, given.packed, before, given.how)

    def _params_for(self, options: Options) -> bytes:
        if len(self._params) > _MOST_KEPT_OPTIONS:
            self._params.clear()
        params = self._params[options] = params_of(
            self.config,
            self.live,
            self.seeded,
            self.prefilter,
            self.tokenizer,
            self.guess_chance,
            options,
        )
        return params

    def _pins_from(self, prefix: str) -> list[tuple[str, str]]:
        pins = self.rule_filter.pins
        places = range(bisect_left(pins, (prefix,)), len(pins))
        return list(takewhile(lambda pin: pin[0].startswith(prefix), map(pins.__getitem__, places)))

    def _may_be_pinned(self, text: bytes) -> bool:
        return bool(self._pins_from(self.tokenizer.typed(text.decode()).query_prefix))

    def _pinned(self, typed: Typed, options: Options) -> list[Suggestion]:
        if not self.rule_filter.pins or options.entity_type is not None:
            return []
        view = self.live.longest if options.window is None else options.window
        why = "Pinned by the operator." if options.explain else None
        pinned = [
            Suggestion(text, self.live.count(QUERY + folded, view), 1.0, "pinned", why=why)
            for folded, text in dict(self._pins_from(typed.query_prefix)).items()
            if not self.rule_filter.blocked(folded)
            and (options.category is None or options.category in details.categories_of(text, self))
        ]
        return sorted(pinned, key=lambda suggestion: suggestion.text)

    def _twin(self, suggestion: Suggestion) -> str:
        return twin_key(" ".join(self.tokenizer.words(suggestion.text)), self.tokenizer.language)

    def _may_trend(self, search: Gram) -> bool:
        text, longest = search[1:], self.live.longest
        return not (
            self.rule_filter.hidden(text)
            or self.live.count(ZERO_HITS + text, longest) > self.live.count(search, longest)
            or any(word in self.prefilter.non_words for word in text.split(" "))
        )
