"""The CRF's view of a word: its form, its neighbours, and what the lexicon says of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from stream.entities.abbreviations import abbreviations
from stream.entities.corpus import CONTEXT_SENTENCES
from stream.entities.lexicon import Lexicon, PhraseMarker

# For each word of a sentence, its features.
type Rows = list[list[str]]

EDGE = "<>"
CACHED_WORDS = 50_000
_UNKNOWN = "unknown"
_MAX_SPELLED_CHARS = 40
_STEM_CHARS = 6
# Features that are easy to lean on, at the expense of those that carry over to new text.
_CRUTCHES = (
    *("earlier", "left", "right", "case", "-case", "+case"),
    *("seen", "-seen", "+seen", "mark", "-mark", "+mark"),
)


@lru_cache(CACHED_WORDS)
def shape(word: str) -> str:
    """`Covid19` is `Aa0`."""
    if word.isalpha() and word.islower():
        return "a"
    kinds = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word
    )
    return "".join(kind for kind, _ in groupby(kinds))[:6]


def spelling(word: str) -> list[str]:
    """The features of a lower-cased word by itself."""
    features = ["bias", f"w={word}", f"shape={shape(word)}{min(len(word), 8)}"]
    if not word.isdigit():
        marked = f"<{word[-_MAX_SPELLED_CHARS:]}>"
        features += [marked[:n] for n in (3, 4, 5, 6) if n < len(marked) - 1]
        features += [marked[-n:] for n in (2, 3, 4, 5, 6) if n < len(marked) - 1]
        features += [f"~{marked[i : i + n]}" for n in (3, 4) for i in range(1, len(marked) - n)]
    if word.isalpha() and set(word).isdisjoint("aeiouy"):
        features.append("no vowel")
    return features


def without_crutches(rows: Rows) -> Rows:
    return [[feature for feature in row if not feature.startswith(_CRUTCHES)] for row in rows]


class Features:
    """`wide` adds the whole sentence and the title. It helps a small corpus, at twice the cost."""

    def __init__(self, lexicon: Lexicon, *, wide: bool) -> None:
        self.phrases = PhraseMarker(lexicon.phrases)
        self._verdicts = {**lexicon.words, EDGE: EDGE}
        self._wide = wide

    def own(self, word: str) -> list[str]:
        return [*spelling(word), f"seen={self._seen(word)}"]

    def beside(self, word: str, side: str) -> list[str]:
        """What a word tells about its neighbour."""
        return [f"{side}w={word}", f"{side}end={word[-3:]}", f"{side}seen={self._seen(word)}"]

    def of_search(self, words: list[str]) -> Rows:
        """Only features that depend on one word or mark, so that their scores can be cached."""
        padded = [EDGE, *words, EDGE]
        return [
            [*self.own(word), *self.beside(before, "-"), *self.beside(after, "+"), f"mark={mark}"]
            for before, word, after, mark in zip(
                padded, words, padded[2:], self.phrases.marks(words), strict=False
            )
        ]

    def of_text(self, sentences: Sequence[list[str]]) -> Iterator[Rows]:
        lowered = [[word.lower() for word in words] for words in sentences]
        marks = [self.phrases.marks(words) for words in lowered]
        contexts = self._contexts(lowered)
        vocabularies = list(map(set, lowered)) if self._wide else []
        for number, uses in enumerate(abbreviations(lowered)):
            words = lowered[number]
            near = range(
                max(0, number - CONTEXT_SENTENCES),
                min(number + CONTEXT_SENTENCES + 1, len(lowered)),
            )
            rows = self.of_search(words)
            self._add_neighbours(rows, words, marks[number])
            if sentences[number] != words:
                _add_case(rows, sentences[number])
            for (start, end), definition in uses.items():
                last = definition.long_end - 1
                head = lowered[definition.sentence][last]
                for row in rows[start:end]:
                    row += ["short", f"long mark={marks[definition.sentence][last]}"]
                    row += self.beside(head, "long ")
            for row, word in zip(rows, words, strict=True):
                if used := contexts.get(word):
                    row += dict.fromkeys(feature for n in near for feature in used.get(n, ()))
                if self._wide:
                    place = "title" if not number else "in title" * (word in vocabularies[0])
                    times = min(3, sum(word in vocabularies[n] for n in near))
                    row += [f"{place} {self._seen(word)}", f"times={times} {self._seen(word)}"]
            if self._wide:
                self._add_sentence(rows, words)
            yield rows

    def _seen(self, word: str) -> str:
        return self._verdicts.get(word, _UNKNOWN)

    def _contexts(self, sentences: Sequence[list[str]]) -> dict[str, dict[int, list[str]]]:
        """The neighbours of each word that the lexicon doesn't know, by sentence."""
        contexts: dict[str, dict[int, list[str]]] = defaultdict(dict)
        for number, words in enumerate(sentences):
            padded = [EDGE, *words, EDGE, EDGE]
            for place, word in enumerate(words):
                if word not in self._verdicts and not word.isdigit():
                    before, _, after, second = padded[place : place + 4]
                    told = [f"near-={before}", f"near+={after}", f"near++={after} {second}"]
                    contexts[word][number] = told
        return contexts

    def _add_neighbours(self, rows: Rows, words: list[str], marks: list[str]) -> None:
        padded = [EDGE, EDGE, *words, EDGE, EDGE]
        marks = ["", *marks, ""]
        depth = 0
        for place, row in enumerate(rows):
            far_left, left, word, right, far_right = padded[place : place + 5]
            depth = max(0, depth - (word == ")"))
            row += [
                f"--w={far_left}",
                f"++w={far_right}",
                f"-pair={left} {word}",
                f"+pair={word} {right}",
                f"--pair={far_left} {left}",
                f"++pair={right} {far_right}",
                f"-shape={shape(left)}",
                f"+shape={shape(right)}",
                f"-mark={marks[place]}",
                f"+mark={marks[place + 2]}",
                f"w,+seen={word} {self._seen(right)}",
                f"-seen,seen={self._seen(left)} {self._seen(word)}",
                f"seen,+seen={self._seen(word)} {self._seen(right)}",
                f"bracketed={depth > 0}",
            ]
            depth += word == "("

    def _add_sentence(self, rows: Rows, words: list[str]) -> None:
        padded = [EDGE] * 3 + words + [EDGE] * 3
        seen = list(map(self._seen, words))
        # The last ordinary word, which in a list may be far back: `assessed` a, b and c.
        cue = EDGE
        for place, row in enumerate(rows):
            third_left, _, left, word, right, _, third_right = padded[place : place + 7]
            earlier = words[max(0, place - 40) : place]
            row += dict.fromkeys(
                [
                    *(f"earlier={w[:_STEM_CHARS]}" for w in earlier if len(w) > 3),
                    *(f"left={w}" for w in earlier[-6:]),
                    *(f"right={w}" for w in words[place + 1 : place + 7]),
                    *(f"left seen={s}" for s in seen[max(0, place - 6) : max(0, place - 1)]),
                    *(f"right seen={s}" for s in seen[place + 2 : place + 7]),
                ]
            )
            row += [
                f"first={words[0]}",
                f"cue={cue}",
                f"cue,-w={cue} {left if len(left) < 4 else ''}",
                f"-w,seen={left} {seen[place]}",
                f"seen,+w={seen[place]} {right}",
                f"-stem={left[:5]}",
                f"+stem={right[:5]}",
                f"---w={third_left}",
                f"+++w={third_right}",
                f"shapes={shape(left)} {shape(word)} {shape(right)}",
            ]
            if seen[place] == "common" and len(word) > 3:
                cue = word[:_STEM_CHARS]


def _add_case(rows: Rows, words: list[str]) -> None:
    shapes = [EDGE, *map(shape, words), EDGE]
    for place, row in enumerate(rows):
        before, own, after = shapes[place : place + 3]
        row += [f"case={own}", f"-case={before} {own}", f"+case={own} {after}"]
