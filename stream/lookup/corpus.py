"""Counted grams and what follows from them. Live counts are one corpus, the seeds another."""

from collections.abc import Sequence

from stream.core.gram import ENTITY, WRITTEN, Gram, Numbers
from stream.ranking.index import GramIndex
from stream.ranking.table import NOTHING
from stream.ranking.typos import Vocabulary
from stream.ranking.views import View
from stream.text.tokenizer import Tokenizer

_MOSTLY = 0.9


class Corpus:
    def __init__(
        self, views: Sequence[View], order: int, tokenizer: Tokenizer, *, is_seed: bool = False
    ) -> None:
        self.is_seed = is_seed
        self.index = GramIndex(views)
        self.order = order
        # A window's view has the window's number.
        self.longest_view = max(view.window for view in views)
        self._tokenizer = tokenizer
        self._vocabulary: Vocabulary | None = None
        # For a gram, the WRITTEN grams that name it; for an entity's words, its ENTITY grams.
        self.forms: dict[Gram, list[Gram]] = {}
        self.types: dict[str, list[Gram]] = {}

    def __lt__(self, other: "Corpus") -> bool:
        """Settles a tie between two candidates: the live one comes first."""
        return self.is_seed < other.is_seed

    def vocabulary(self) -> Vocabulary:
        """Built when first asked for, since reports never need it."""
        if self._vocabulary is None:
            self._vocabulary = Vocabulary(gram[1:] for gram in self.index.starting("1"))
        return self._vocabulary

    def put(self, grams: Sequence[Gram], counts: Numbers) -> None:
        added, removed = self.index.put(grams, counts)
        for changed, is_added in [(added, True), (removed, False)]:
            for gram in changed:
                if gram[0] == "1" and self._vocabulary is not None:
                    (self._vocabulary.add if is_added else self._vocabulary.remove)(gram[1:])
                elif gram[0] in (WRITTEN, ENTITY):
                    self._file_label(gram, is_added)

    def voters(self, gram: Gram) -> int:
        return self.index.count(gram, self.longest_view)

    def mostly_ends_searches(self, word: str) -> bool:
        number = self.index.numbers.get("1" + word, NOTHING)
        return self.index.neighbours.ended[number] >= _MOSTLY * self.index.voters[number]

    def written(self, gram: Gram) -> str:
        """A gram's text as most of its voters wrote it."""
        forms = self.forms.get(gram)
        if forms and gram in self.index:
            voters = list(map(self.voters, forms))
            if max(voters) >= self.voters(gram) - sum(voters):
                return self._commonest(forms)
        return self._tokenizer.display(gram[1:])

    def entity_type(self, folded_text: str) -> str | None:
        """The type that these words were most often tagged with."""
        grams = self.types.get(folded_text)
        return self._commonest(grams) if grams else None

    def _commonest(self, grams: list[Gram]) -> str:
        return min(grams, key=lambda gram: (-self.voters(gram), gram)).partition("\t")[2]

    def _file_label(self, gram: Gram, is_added: bool) -> None:
        labels = self.forms if gram[0] == WRITTEN else self.types
        labelled = gram[1:].partition("\t")[0]
        if is_added:
            labels.setdefault(labelled, []).append(gram)
        else:
            labels[labelled].remove(gram)
            if not labels[labelled]:
                del labels[labelled]
