"""What a language knows about its words: which carry no topic, and which are forms of one."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

import Stemmer

from stream.text.folding import base_language, fold

# These are NLTK's lists, which bm25s ships; NLTK itself would have to download them. Its Chinese
# and Korean lists hold content words, as do those of the packages that are made for stop words:
# stop-words and stopwordsiso list "computer", "home" and "research".
_STOP_LISTS = {
    **{code: code for code in ("da", "de", "es", "fr", "it", "nl", "no", "pt", "ru", "sv", "tr")},
    "en": "en_plus",
    "nb": "no",
}
# Listed as halves of contractions, which stay whole here. Alone they are content: vitamin d.
_ENGLISH_FRAGMENTS = {"d", "m", "o", "s", "t", "y", "ma", "don", "won", "haven"}
_PART = re.compile(r"[^ _-]+")
# Separators tell numbers apart (5.5mm, 55mm), but not words.
_SEPARATOR = re.compile(r"'|(?<![0-9])[ .]|[ .](?![0-9])")
_ENGLISH_PLURAL = re.compile(r"(?<=[sxzhoi])es?$|(?<![su])s$")


@cache
def stop_words(language: str) -> frozenset[str]:
    """A language's function words, folded. Empty for a language without a list."""
    name = _STOP_LISTS.get(base_language(language))
    if name is None:
        return frozenset()
    # Only now, since it imports Numba.
    from bm25s.tokenization import Tokenizer

    words = frozenset(fold(word, language) for word in Tokenizer(stopwords=name).stopwords)
    return words - _ENGLISH_FRAGMENTS if name == "en_plus" else words


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    try:
        stem_word: Callable[[str], str] = Stemmer.Stemmer(base_language(language), 0).stemWord
    except KeyError:
        return str
    return stem_word


def stem(word: str, language: str) -> str:
    """The Snowball stem, or the word itself in a language that has no stemmer."""
    return _stemmer(language)(word)


def twin_key(folded_text: str, language: str) -> str:
    """Equal for wi-fi, wifi and wi fi, and for a singular and its plural."""
    parts = _PART.findall(folded_text.replace("'", ""))
    return _SEPARATOR.sub("", " ".join([_without_number(part, language) for part in parts]))


@lru_cache(maxsize=50_000)
def _without_number(word: str, language: str) -> str:
    stemmed = stem(word, language)
    if base_language(language) != "en":
        return stemmed
    # The English stemmer goes too far (organ, organization), but knows that news is no plural.
    if stemmed == word and word.endswith("s"):
        return word
    singular = _ENGLISH_PLURAL.sub("", word)
    return singular[:-1] + "i" if singular.endswith("y") else singular
