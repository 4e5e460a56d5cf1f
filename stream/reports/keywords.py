"""A document's keywords and phrases: frequent in it, and rare in the background."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby
from math import hypot, log
from typing import Protocol

from stream.core.gram import MAX_ORDER
from stream.reports.library import DocumentText
from stream.reports.report import Report, rows_of, significant
from stream.reports.snapshot import Snapshot
from stream.text.lexicon import stop_words
from stream.text.tokenizer import Tokenizer

type Phrase = tuple[str, ...]


class Background(Protocol):
    """Documents, or a log's voters: how many there are, and how many use a word or phrase."""

    size: int

    def frequency(self, word: str) -> int: ...

    def phrase_frequencies(self, phrases: set[Phrase]) -> Mapping[Phrase, int]: ...


class LogBackground:
    def __init__(self, snapshot: Snapshot) -> None:
        self._grams = [snapshot.grams(str(n + 1)) for n in range(snapshot.config.order)]
        # The floor hides more whole searches than words, so a word may outnumber them all.
        self.size = max([sum(snapshot.grams("query").values()), *self._grams[0].values()])

    def frequency(self, word: str) -> int:
        return self._grams[0].get(word, 0)

    def phrase_frequencies(self, phrases: set[Phrase]) -> Mapping[Phrase, int]:
        return {phrase: self._at_most(phrase) for phrase in phrases}

    def _at_most(self, phrase: Phrase) -> int:
        """A phrase longer than any gram is as frequent as its rarest gram, at most."""
        order = min(len(phrase), len(self._grams))
        parts = (" ".join(phrase[i : i + order]) for i in range(len(phrase) - order + 1))
        return min(self._grams[order - 1].get(part, 0) for part in parts)


def idf(frequency: int, size: int) -> float:
    """Smoothed, as if one more document held every word."""
    return log((1 + size) / (1 + frequency)) + 1


def is_content(word: str, language: str) -> bool:
    return word not in stop_words(language) and any(map(str.isalpha, word))


def tf_idf(text: DocumentText, background: Background, language: str) -> dict[str, float]:
    """The content words' weights as a vector of length 1, the heaviest first."""
    weights = {
        word: count * idf(background.frequency(word), background.size)
        for word, count in text.words.items()
        if is_content(word, language)
    }
    length = hypot(*weights.values())
    return {w: weights[w] / length for w in sorted(weights, key=lambda w: (-weights[w], w))}


def keyword_report(
    text: DocumentText, background: Background, tokenizer: Tokenizer, limit: int
) -> Report:
    weights = tf_idf(text, background, tokenizer.language)
    columns = ["text", "count", "background", "tf_idf"]
    table = [
        (tokenizer.display(word), text.words[word], background.frequency(word), significant(weight))
        for word, weight in list(weights.items())[:limit]
    ]
    return Report(
        title="Keywords",
        columns=columns,
        rows=rows_of(columns, table),
        summary={"words": text.words.total(), "background_size": background.size},
        chart="tf_idf",
    )


def phrase_report(
    text: DocumentText, background: Background, tokenizer: Tokenizer, limit: int
) -> Report:
    counts = _candidates(text, tokenizer.language)
    frequencies = background.phrase_frequencies(set(counts))
    scores = {p: count * idf(frequencies[p], background.size) for p, count in counts.items()}
    # Most phrases occur once and nowhere else. Their words tell them apart.
    weights = tf_idf(text, background, tokenizer.language)
    ranked = sorted(
        scores, key=lambda p: (-scores[p], -sum(weights.get(w, 0) for w in p) / len(p), p)
    )
    columns = ["text", "count", "background", "tf_idf"]
    table = [
        (tokenizer.display(" ".join(p)), counts[p], frequencies[p], significant(scores[p]))
        for p in ranked[:limit]
    ]
    return Report(title="Phrases", columns=columns, rows=rows_of(columns, table), chart="tf_idf")


def _candidates(text: DocumentText, language: str) -> dict[Phrase, int]:
    """Phrases that recur or are a whole run of content words, but not mere parts of another."""
    content = {word for word in text.words if is_content(word, language)}
    counts = Counter(
        phrase
        for clause in text.clauses
        for phrase in _stretches(clause)
        if phrase[0] in content and phrase[-1] in content
    )
    runs = {
        tuple(run) for clause in text.clauses for _, run in groupby(clause, content.__contains__)
    }
    kept = {phrase: count for phrase, count in counts.items() if count > 1 or phrase in runs}
    parts = {
        part
        for phrase, count in kept.items()
        for part in _stretches(list(phrase))
        if part != phrase and kept.get(part) == count
    }
    return {phrase: count for phrase, count in kept.items() if phrase not in parts}


def _stretches(words: list[str]) -> Iterator[Phrase]:
    for length in range(2, MAX_ORDER + 1):
        for start in range(len(words) - length + 1):
            yield tuple(words[start : start + length])
