"""Whether one text in a search box is a step on the way to the next."""

import re

from stream.text.folding import fold

# What an input method shows before it converts: Latin letters, hiragana or bopomofo.
_LATIN = re.compile(r"[a-z' -]+")
_UNCONVERTED = re.compile(r"[a-z' \-ぁ-ゖーㄅ-ㄯˇˉˊˋ˙\u0300-\u0307]+")
_HAN = re.compile("[\u3400-\u9fff々]")
_KANA = re.compile("[ぁ-ヺ]")
_AS_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
# Pinyin's longest syllable, zhuang, and its separator.
_MOST_KEYS_A_CHARACTER = 7


def keys_of(text: str) -> str:
    return fold(text).strip()


def is_typed_on(before: str, after: str) -> bool:
    """Whether typing, erasing or an input method's conversion leads from one text to the other."""
    before, after = keys_of(before), keys_of(after)
    if after.startswith(before) or before.startswith(after):
        return True
    if after.isascii():
        return False
    same = next(n for n, keys in enumerate(zip(before, after, strict=False)) if keys[0] != keys[1])
    return _is_converted(before[same:], after[same:].lstrip())


def _is_converted(keys: str, text: str) -> bool:
    if len(keys) > _MOST_KEYS_A_CHARACTER * len(text) or not _UNCONVERTED.fullmatch(keys):
        return False
    if _HAN.search(text):
        return True
    if not _KANA.match(text):
        return False
    # A phone's keypad turns か into き or が in place.
    is_cycled = len(keys) == len(text) == 1
    return is_cycled or bool(_LATIN.fullmatch(keys)) or _is_katakana_of(keys, text)


def _is_katakana_of(keys: str, text: str) -> bool:
    return text.translate(_AS_HIRAGANA).startswith(keys.rstrip("abcdefghijklmnopqrstuvwxyz"))
