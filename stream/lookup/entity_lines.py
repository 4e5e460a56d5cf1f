"""What the counted entities say about a line: its type, and whether it stops inside one."""

from stream.core.gram import ENTITY
from stream.lookup.candidates import Ask, Candidate
from stream.lookup.corpus import Corpus
from stream.ranking.index import DEEPEST
from stream.ranking.neighbours import EMPTY
from stream.text.tokenizer import Typed

_LONGEST_ENTITY_WORDS = 6
_LEADING_ENTITIES = 8


def type_of(line: str, new_words: int, corpus: Corpus) -> str | None:
    """The type of the last entity that reaches into the line's last `new_words` words."""
    words = line.rsplit(" ", new_words + _LONGEST_ENTITY_WORDS)
    for end in range(len(words), max(0, len(words) - new_words), -1):
        for start in range(max(0, end - _LONGEST_ENTITY_WORDS), end):
            if found := corpus.entity_type(" ".join(words[start:end])):
                return found
    return None


def finish_entity(candidate: Candidate, typed: Typed, live: Corpus, view: int) -> Candidate:
    """Carry a line on to the end of the entity that most of its searchers went on to."""
    score, tail, gram, _ = candidate
    words = [*typed.words[-_LONGEST_ENTITY_WORDS:], *tail.split()]
    for start in range(max(0, len(words) - _LONGEST_ENTITY_WORDS), len(words)):
        text = " ".join(words[start:])
        if live.entity_type(text):
            break
        longer = live.index.top(f"{ENTITY}{text} ", view, _LEADING_ENTITIES)
        begun = live.index.weight(f"{len(words) - start}{text}", view)
        if longer and 2 * sum(weight for _, weight in longer) >= begun:
            gram = longer[0][0]
            return score, tail + gram[len(ENTITY + text) : gram.index("\t")], gram, live
    return candidate


def entities_of_type(wanted: str, typed: Typed, live: Corpus, ask: Ask) -> list[Candidate]:
    """Entities that complete the typed text, by their share of all words."""
    found: list[Candidate] = []
    total = live.index.weight_after(EMPTY, ask.view) or 1
    for used in range(min(len(typed.words), _LONGEST_ENTITY_WORDS - 1) + 1):
        begun = ENTITY + "".join(f"{word} " for word in typed.words[len(typed.words) - used :])
        for gram, weight in live.index.top(begun + typed.partial, ask.view, DEEPEST):
            text, _, entity_type = gram.partition("\t")
            if entity_type.casefold() == wanted.casefold():
                found.append((-0.1 * weight / total, text[len(begun) :], gram, live))
    return found
