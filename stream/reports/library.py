"""A folder of documents, indexed by word."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

import regex

from stream.core.errors import QuerygramError
from stream.text.tokenizer import Tokenizer

TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".rst")

# Punctuation that no phrase runs across, and a blank line. A line may be wrapped anywhere.
_BREAK = regex.compile(r"[.,;:!?](?!\w)|[()\[\]{}\"“”—|。，、；：！？]|\n[^\S\n]*\n")


class DocumentText:
    """A document as its clauses, each a list of folded words."""

    def __init__(self, content: str, tokenizer: Tokenizer) -> None:
        self.clauses = [words for part in _BREAK.split(content) if (words := tokenizer.words(part))]
        self.words = Counter(word for clause in self.clauses for word in clause)


class Library:
    def __init__(self, texts: Mapping[str, DocumentText]) -> None:
        self.texts = texts
        self.size = len(texts)
        self._holders: dict[str, set[str]] = defaultdict(set)
        for name, text in texts.items():
            for word in text.words:
                self._holders[word].add(name)

    def holding(self, word: str) -> set[str]:
        return self._holders.get(word, set())

    def frequency(self, word: str) -> int:
        return len(self.holding(word))

    def phrase_frequencies(self, phrases: set[tuple[str, ...]]) -> Mapping[tuple[str, ...], int]:
        beginnings = {phrase[:2] for phrase in phrases}
        lengths = {len(phrase) for phrase in phrases}
        found: Counter[tuple[str, ...]] = Counter()
        for text in self.texts.values():
            stretches = {
                tuple(clause[start : start + length])
                for clause in text.clauses
                for start in range(len(clause) - 1)
                if (clause[start], clause[start + 1]) in beginnings
                for length in lengths
            }
            found.update(stretches & phrases)
        return found


def read_folder(folder: Path) -> tuple[list[Path], int]:
    """The text files in and under a folder, and the number of other files."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    ]
    texts = [p for p in files if Path(p.name.lower().removesuffix(".gz")).suffix in TEXT_SUFFIXES]
    if not texts:
        raise QuerygramError(f"{folder} holds no text files ({', '.join(TEXT_SUFFIXES[1:])})")
    return texts, len(files) - len(texts)
