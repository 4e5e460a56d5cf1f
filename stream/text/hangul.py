"""Korean as the keys that type it, so that a half-typed syllable is a prefix of the whole.

On the way to 가나 a search box shows ㄱ, 가 and 간. As keys, these are ㄱ, ㄱㅏ and ㄱㅏㄴ, each
a prefix of ㄱㅏㄴㅏ.
"""

import re
import unicodedata

# In the order of Unicode's syllable block. A letter that takes two keys is written as both.
_INITIALS = list("ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ")
_VOWELS = re.split(
    " ", "ㅏ ㅐ ㅑ ㅒ ㅓ ㅔ ㅕ ㅖ ㅗ ㅗㅏ ㅗㅐ ㅗㅣ ㅛ ㅜ ㅜㅓ ㅜㅔ ㅜㅣ ㅠ ㅡ ㅡㅣ ㅣ"
)
_FINALS = re.split(
    " ",
    "ㄱ ㄲ ㄱㅅ ㄴ ㄴㅈ ㄴㅎ ㄷ ㄹ ㄹㄱ ㄹㅁ ㄹㅂ ㄹㅅ ㄹㅌ ㄹㅍ ㄹㅎ "
    "ㅁ ㅂ ㅂㅅ ㅅ ㅆ ㅇ ㅈ ㅊ ㅋ ㅌ ㅍ ㅎ",
)

_INITIAL_JAMO, _VOWEL_JAMO, _FINAL_JAMO = (
    {keys: chr(first + place) for place, keys in enumerate(letters)}
    for first, letters in ((0x1100, _INITIALS), (0x1161, _VOWELS), (0x11A8, _FINALS))
)
KEYS_OF_JAMO = {
    jamo: keys
    for letters in (_INITIAL_JAMO, _VOWEL_JAMO, _FINAL_JAMO)
    for keys, jamo in letters.items()
}


def _any_of(letters: list[str]) -> str:
    return "|".join(sorted(letters, key=len, reverse=True))


# A consonant before a vowel starts the next syllable.
_SYLLABLE = re.compile(
    f"({_any_of(_INITIALS)})({_any_of(_VOWELS)})(?:({_any_of(_FINALS)})(?![ㅏ-ㅣ]))?"
)


def compose(keys: str) -> str:
    """What a Korean keyboard shows for these keys. Other text stays as it is."""
    return _SYLLABLE.sub(_syllable, keys)


def _syllable(match: re.Match[str]) -> str:
    jamo = _INITIAL_JAMO[match[1]] + _VOWEL_JAMO[match[2]] + _FINAL_JAMO.get(match[3], "")
    return unicodedata.normalize("NFC", jamo)
