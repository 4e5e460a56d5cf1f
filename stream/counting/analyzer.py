"""Decides which grams a search's text votes for, and remembers the answer."""

from collections.abc import Iterable

from stream.core.count_config import CountConfig
from stream.core.gram import CATEGORY, ENTITY, QUERY, ZERO_HITS, Gram
from stream.core.search import DEFAULT_SEGMENT, Reason
from stream.rules.filter import RuleFilter
from stream.rules.personal import holds_personal_data
from stream.rules.rule import Rule
from stream.store.keys import stored_name
from stream.text.tokenizer import Tokenizer, TooDeepError

# A query, alone if it found something in the default segment, or with its segment, `found` and
# category.
type Text = str | tuple[str, str, bool, str | None]

_CATEGORISED = f"{QUERY}{ZERO_HITS}12345"
_MOST_REMEMBERED_GRAMS = 1_000_000
_LONGEST_REMEMBERED = 200


class Analyzer:
    def __init__(self, config: CountConfig, entity_model: str | None = None) -> None:
        self.forgotten_users: frozenset[bytes] = frozenset()
        # The stored names of a text's grams, or why it has none.
        self.known: dict[Text, tuple[str, ...] | Reason] = {}
        self._known_grams = 0
        self._config = config
        # Past the second longest window, and the time by which a vote may outlast that.
        short_ms = config.windows_s[-2] * 1000 if len(config.windows_s) > 1 else 0
        self.pick_age_ms = short_ms and short_ms + max(short_ms // 60, 1000)
        self._forgotten_texts: list[Rule] = []
        self._segments: dict[str, tuple[Tokenizer, RuleFilter]] = {}
        self._tagger = None
        if entity_model:
            from stream.entities.model import load_tagger

            self._tagger = load_tagger(entity_model)

    def set_rules(self, rules: Iterable[Rule]) -> None:
        forgets = [rule for rule in rules if rule.action.startswith("forget")]
        self.forgotten_users = frozenset(
            bytes.fromhex(rule.text) for rule in forgets if rule.action == "forget-user"
        )
        texts = [rule for rule in forgets if rule.action == "forget-text"]
        if texts != self._forgotten_texts:
            self._forgotten_texts = texts
            self._segments.clear()
            self.known.clear()

    def learn(self, text: Text) -> tuple[str, ...] | Reason:
        query, segment, found, category = (
            (text, DEFAULT_SEGMENT, True, None) if isinstance(text, str) else text
        )
        grams = self._grams(query, segment, found)
        if category and not isinstance(grams, Reason) and self._may_name(category, segment):
            grams += [f"{CATEGORY}{gram}\t{category}" for gram in grams if gram[0] in _CATEGORISED]
        if isinstance(grams, Reason):
            names: tuple[str, ...] | Reason = grams
        elif segment == DEFAULT_SEGMENT:
            names = tuple(grams)
        else:
            names = tuple(stored_name(gram, segment) for gram in grams)
        if len(query) <= _LONGEST_REMEMBERED:
            self._known_grams += len(names)
            if self._known_grams > _MOST_REMEMBERED_GRAMS:
                self.known.clear()
                self._known_grams = 0
            self.known[text] = names
        return names

    def _grams(self, query: str, segment: str, found: bool) -> list[Gram] | Reason:
        if holds_personal_data(query):
            return Reason.PERSONAL_DATA
        tokenizer, rule_filter = self._segments.get(segment) or self._add_segment(segment)
        try:
            grams = tokenizer.grams(query, self._config.order)
        except TooDeepError:
            return Reason.TOO_DEEP
        if not grams:
            return Reason.NO_WORDS
        if self._forgotten_texts and rule_filter.forgotten(grams[0][1:]):
            return Reason.FORGOTTEN
        if not found:
            return [ZERO_HITS + grams[0][1:]]
        if self._tagger:
            words = tokenizer.words(query)
            entities = self._tagger.entities(words)
            grams += {f"{ENTITY}{' '.join(words[a:b])}\t{label}" for a, b, label in entities}
        return grams

    def _may_name(self, category: str, segment: str) -> bool:
        tokenizer, rule_filter = self._segments[segment]
        words = " ".join(Tokenizer(tokenizer.language).words(category))
        return not (holds_personal_data(category) or rule_filter.forgotten(words))

    def _add_segment(self, segment: str) -> tuple[Tokenizer, RuleFilter]:
        tokenizer = Tokenizer(self._config.language_of(segment), self._config.syntax_of(segment))
        rule_filter = RuleFilter(self._forgotten_texts, segment, tokenizer, profanity=False)
        self._segments[segment] = tokenizer, rule_filter
        return tokenizer, rule_filter
