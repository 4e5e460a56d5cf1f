"""One version of the index: every segment's counts and seeds, with the rules that apply."""

from collections.abc import Mapping, Sequence

from stream.core.compiling import ENTRIES
from stream.core.count_config import CountConfig
from stream.core.settings import Settings
from stream.index.grams import Grams
from stream.index.rows import scope_of
from stream.index.seeded import Seeded
from stream.index.table import Table, segments_in
from stream.rules.filter import RuleFilter
from stream.rules.rule import Rule
from stream.store import merging
from stream.suggest.prefilter import Prefilter
from stream.suggest.segment import SegmentLookup
from stream.text.tokenizer import Tokenizer

# A caller can ask for any name.
_MOST_KEPT_SEGMENTS = 2_000


class RuleFilters:
    """The rules as each segment sees them. They outlast the versions of the counts."""

    def __init__(self, config: CountConfig, rules: list[Rule], settings: Settings) -> None:
        self.config, self.rules, self.settings = config, rules, settings
        self._with_rules = {rule.segment for rule in rules}
        self._rule_filters: dict[tuple[str | None, str], RuleFilter] = {}
        self._prefilters: dict[tuple[str | None, str], Prefilter] = {}

    def rule_filter(self, segment: str) -> RuleFilter:
        """Segments of one language with no rules of their own share one."""
        language, settings = self.config.language_of(segment), self.settings
        key = (segment if segment in self._with_rules else None, language)
        if key not in self._rule_filters:
            self._rule_filters[key] = RuleFilter(
                self.rules,
                segment,
                Tokenizer(language),
                profanity=settings.profanity,
                allow=settings.allow,
            )
        return self._rule_filters[key]

    def prefilter(self, segment: str, non_words: Sequence[str]) -> Prefilter:
        is_own = non_words or segment in self._with_rules
        key = (segment if is_own else None, self.config.language_of(segment))
        if key not in self._prefilters or self._prefilters[key].non_words != non_words:
            self._prefilters[key] = Prefilter(self.rule_filter(segment), non_words)
        return self._prefilters[key]


class Index:
    def __init__(
        self,
        table: Table,
        seeds: Mapping[str, Seeded],
        non_words: Mapping[str, Sequence[str]],
        rule_filters: RuleFilters,
    ) -> None:
        self.config, self.floor = rule_filters.config, table.sizes.floor
        self.table, self.seeds, self.non_words, self.rule_filters = (
            table,
            seeds,
            non_words,
            rule_filters,
        )
        self._segments: dict[str, SegmentLookup] = {}
        self._size: int | None = None

    def segment(self, name: str) -> SegmentLookup:
        lookup = self._segments.get(name)
        if lookup is None:
            if len(self._segments) > _MOST_KEPT_SEGMENTS:
                self._segments.clear()
            prefilter = self.rule_filters.prefilter(name, self.non_words.get(name, ()))
            lookup = self._segments[name] = SegmentLookup(
                self.config,
                name,
                self.table,
                self.seeds.get(name),
                prefilter,
                self.rule_filters.settings.guess_chance,
            )
        return lookup

    def segment_names(self) -> list[str]:
        return sorted({*segments_in(self.table), *self.seeds})

    def size(self) -> int:
        """The number of grams at or over the floor."""
        if self._size is None:
            self._size = sum(len(Grams(self.table, scope_of(s))) for s in segments_in(self.table))
        return self._size


def ensure_compiled() -> None:
    """Compile all that writes, the builder and lookups need, or load it if that was done before.

    Importing this module has declared every entry.
    """
    merging.load()
    for entry in ENTRIES:
        entry.load()
