"""Text has a written form, which is shown, and a folded form, which is matched.

`Café ＣＲÈＭＥ` is written `café crème` and folded `cafe creme`.
"""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from itertools import accumulate

import regex

from stream.text.hangul import KEYS_OF_JAMO

_TABLE_LIMIT = 50_000
_JOINERS = "\u200c\u200d"
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cf}\N{ARABIC TATWEEL}]")
# NFKC would turn these into something that reads differently: 1½ into 11⁄2, Nike™ into NikeTM.
# The last two are Arabic ligatures of a whole phrase, up to 18 letters each.
_NOT_NORMALIZED = regex.compile(r"[¼-¾⅐-⅟™℠ำຳㄱ-ㅣ\ufdfa\ufdfb]")
_LOOKALIKES = {
    **dict.fromkeys("‘’‛ʼʻ´′׳", "'"),
    **dict.fromkeys("“”„‟″״", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    "İ": "i",
}
# Marks on Latin, Greek, Hebrew and Arabic letters. In other scripts a mark changes the letter.
_ACCENT = regex.compile(
    r"[\p{Mn}&&[\u0300-\u036f\u0590-\u06ff\u08a0-\u08ff\u1ab0-\u1aff\u1dc0-\u1dff]]", regex.V1
)
_CYRILLIC = regex.compile(r"\p{Cyrillic}")
# Letters that the keyboards of one language write in two ways.
SAME_LETTERS = {
    **dict.fromkeys("\N{ARABIC LETTER KEHEH}\N{ARABIC LETTER SWASH KAF}", "\N{ARABIC LETTER KAF}"),
    **dict.fromkeys(
        "\N{ARABIC LETTER FARSI YEH}\N{ARABIC LETTER ALEF MAKSURA}", "\N{ARABIC LETTER YEH}"
    ),
    **dict.fromkeys(
        "\N{ARABIC LETTER TEH MARBUTA}\N{ARABIC LETTER TEH MARBUTA GOAL}"
        "\N{ARABIC LETTER HEH GOAL}\N{ARABIC LETTER AE}",
        "\N{ARABIC LETTER HEH}",
    ),
    "\N{ARABIC LETTER ALEF WASLA}": "\N{ARABIC LETTER ALEF}",
    "\N{LATIN SMALL LETTER TURNED E}": "\N{LATIN SMALL LETTER SCHWA}",
    # Older keyboards type these as a consonant, a virama and a joiner.
    **dict(zip("ൺൻർൽൾৎ", ("ണ്", "ന്", "ര്", "ല്", "ള്", "ত্"), strict=True)),
}
# Letters that people type without their stroke or ligature, but Unicode doesn't take apart.
_PLAIN_LETTERS = {
    **dict(zip("ıøłđðħŧё", "iolddhtе", strict=True)),
    **{"æ": "ae", "œ": "oe", "þ": "th"},
    **dict.fromkeys(_JOINERS, ""),
    **SAME_LETTERS,
}
# Normalizing is quadratic in a run of marks, and no script stacks more than a few.
_SURPLUS_MARKS = regex.compile(r"(?<=\p{M}{8})\p{M}+")
# Persian and Indic spelling uses the joiners. Elsewhere they only hide inside a word.
_STRAY_JOINER = regex.compile(rf"(?<![\u0600-\u0dff])[{_JOINERS}]")


class _Table(dict[int, str]):
    """A table for str.translate that works out each character when it first meets it."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        if len(self) >= _TABLE_LIMIT:
            self.clear()
        converted = self[code] = self._convert(chr(code))
        return converted


def base_language(language: str) -> str:
    """`pt` for `pt-BR`."""
    return language.replace("_", "-").partition("-")[0].lower()


def _clean_character(character: str) -> str:
    if character in _JOINERS or _NOT_NORMALIZED.match(character):
        return character
    if _INVISIBLE.match(character):
        return ""
    if character.isspace() or unicodedata.category(character) in ("Cc", "Cs"):
        return " "
    if character not in _LOOKALIKES:
        character = _INVISIBLE.sub("", unicodedata.normalize("NFKC", character))
    return "".join(_LOOKALIKES.get(part, part) for part in character)


@cache
def _has_dotless_i(language: str) -> bool:
    return base_language(language) in ("tr", "az")


@cache
def _cleaning_table(language: str) -> _Table:
    if _has_dotless_i(language):
        return _Table(lambda character: _clean_character(character).replace("I", "ı"))
    return _Table(_clean_character)


def _fold_character(character: str) -> str:
    if character in _PLAIN_LETTERS:
        return _PLAIN_LETTERS[character]
    if _CYRILLIC.match(character):
        return character.casefold()
    if character.isdecimal():
        return str(int(character))
    form: unicodedata._NormalizationForm = "NFKD" if "ㄱ" <= character <= "ㅣ" else "NFD"
    parts = _ACCENT.sub("", unicodedata.normalize(form, character)).casefold()
    plain = "".join(KEYS_OF_JAMO.get(part) or _PLAIN_LETTERS.get(part, part) for part in parts)
    return unicodedata.normalize("NFC", plain)


_FOLDING_TABLE = _Table(_fold_character)


def normalize(text: str) -> str:
    """One form of each character, and none that can't be seen."""
    return text.translate(_cleaning_table("en"))


def clean(text: str, language: str = "en") -> str:
    """Normalized, and in lower case."""
    if text.isascii() and text.isprintable() and ("I" not in text or not _has_dotless_i(language)):
        return text.lower()
    return text.translate(_cleaning_table(language)).lower()


def place_before_cleaning(text: str, place: int) -> int:
    """The index in `text` of what stands at `place` in `clean(text)`."""
    if text.isascii():
        return place
    table = _cleaning_table("en")
    return bisect_right(list(accumulate(len(table[ord(c)]) for c in text)), place)


def is_written_form(cleaned: str) -> bool:
    """A quick check that `written_form` would change nothing. It may say no though it wouldn't."""
    return cleaned.isascii() or (
        cleaned.replace(" ", "").isalnum() and unicodedata.is_normalized("NFC", cleaned)
    )


def written_form(cleaned: str) -> str:
    """Cleaned text with its marks composed."""
    if is_written_form(cleaned):
        return cleaned
    return unicodedata.normalize("NFC", _SURPLUS_MARKS.sub("", _STRAY_JOINER.sub("", cleaned)))


def fold_written(written: str) -> str:
    return written if written.isascii() else written.translate(_FOLDING_TABLE)


def fold(text: str, language: str = "en") -> str:
    """The form that is matched: no case, no accents, and Korean as its keys."""
    return fold_written(written_form(clean(text, language)))
