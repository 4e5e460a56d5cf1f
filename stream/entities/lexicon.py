"""What the training text and the user's word lists say about a word or phrase."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec

from stream.entities.corpus import Sentence
from stream.text.phrases import Phrases

_MAX_PHRASE_WORDS = 12


class Lexicon(msgspec.Struct):
    """Lower-cased words and phrases, each with a short verdict such as `Disease:mostly`."""

    words: dict[str, str]
    phrases: dict[str, str]


class PhraseMarker:
    def __init__(self, verdicts: Mapping[str, str]) -> None:
        self._verdicts = verdicts
        self._phrases = Phrases(phrase.split(" ") for phrase in verdicts)

    def marks(self, words: Sequence[str]) -> list[str]:
        """For each word, its place in the longest match that covers it, and that one's verdict."""
        marks = [""] * len(words)
        spans = self._phrases.spans(words)
        if len(spans) > 1:
            spans.sort(key=lambda span: span[0] - span[1])
        for start, end in spans:
            if not any(marks[start:end]):
                places = "S" if end - start == 1 else "B" + "I" * (end - start - 2) + "E"
                verdict = self._verdicts[" ".join(words[start:end])]
                marks[start:end] = [place + verdict for place in places]
        return marks


class LexiconCounts:
    """How often each word and phrase had each type, block by block.

    A model that trains on a lexicon of its own sentences learns that the lexicon is never wrong.
    So each block trains on the lexicon of the other blocks, as new text will meet it.
    """

    def __init__(self, blocks: Sequence[Sequence[Sentence]], listed: Mapping[str, str]) -> None:
        self._listed = listed
        named = Phrases(
            words[start:end]
            for block in blocks
            for words, spans in block
            for start, end, _ in spans
            if end - start <= _MAX_PHRASE_WORDS
        )
        self._words = [Counter(_word_types(block)) for block in blocks]
        self._phrases = [Counter(_phrase_types(block, named)) for block in blocks]
        self._all_words = sum(self._words, Counter())
        self._all_phrases = sum(self._phrases, Counter())

    def lexicon(self, without: int | None = None) -> Lexicon:
        words, phrases = self._all_words, self._all_phrases
        if without is not None:
            words, phrases = words - self._words[without], phrases - self._phrases[without]
        named = {text: verdict for text, verdict in _verdicts(phrases) if ":" in verdict}
        for text, list_name in self._listed.items():
            named.setdefault(text, list_name)
        return Lexicon(dict(_verdicts(words)), named)


def _word_types(sentences: Iterable[Sentence]) -> Iterator[tuple[str, str]]:
    for words, spans in sentences:
        types = [""] * len(words)
        for start, end, entity_type in spans:
            types[start:end] = [entity_type] * (end - start)
        yield from zip(words, types, strict=True)


def _phrase_types(sentences: Iterable[Sentence], named: Phrases) -> Iterator[tuple[str, str]]:
    for words, spans in sentences:
        types = {(start, end): entity_type for start, end, entity_type in spans}
        covering = {place: (start, end) for start, end in types for place in range(start, end)}
        for start, end in named.spans(words):
            # Being part of a longer entity says nothing against a phrase.
            if (start, end) in types or covering.get(start, 0) != covering.get(end - 1, 1):
                yield " ".join(words[start:end]), types.get((start, end), "")


def _verdicts(counts: Counter[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    by_text: dict[str, dict[str, int]] = defaultdict(dict)
    for (text, entity_type), count in counts.items():
        by_text[text][entity_type] = count
    for text, types in by_text.items():
        total = sum(types.values())
        types.pop("", None)
        if not types:
            yield text, "rare" if total < 3 else "common"
            continue
        commonest = max(types, key=types.__getitem__)
        share = types[commonest] / total
        how_often = "always" if share > 0.9 else "mostly" if share > 0.5 else "often"
        yield text, f"{commonest}:{how_often if share > 0.15 else 'seldom'}"
