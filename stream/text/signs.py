"""The signs that carry meaning in names, sizes and codes: at&t, 205/55, 5' x 7', 50%, $20.

They are shown but not matched. Any other sign between two words is shown as a space.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

_CURRENCY = "$¢£¥\u20a0-\u20bf"
_AFTER_NUMBER = re.compile(rf"""''|['"]| ?[%‰°]|[{_CURRENCY}]| [{_CURRENCY}](?![^ ])""")
_BEFORE_NUMBER = re.compile(rf"(?:[{_CURRENCY}]|(?<![^ (])(?:[#.±-]|§ ?))\Z")
_BEFORE_LETTER = re.compile(r"(?<![^ (])[#.]\Z")
_INSIDE_NAME = frozenset("&/·・")
_INSIDE_NUMBER = frozenset(",:*×⁄+~،٫٬")
# Nothing is kept from the middle of a longer gap.
_LONGEST_GAP = 12
_DIGIT, _LETTER, _HEBREW, _EDGE = "9", "a", "א", ""

# Whether ASCII text has a sign that is outside its words and may be kept.
find_ascii_sign = re.compile(r"""[&/%$#+]|\d['",:*~]|(?<![^ (])[.-]""").search


class Gap(NamedTuple):
    """What is shown between two words."""

    suffix: str
    link: str
    prefix: str


_SPACE, _NOTHING = Gap("", " ", ""), Gap("", "", "")


def gaps_of(cleaned: str, spans: Sequence[tuple[int, int]]) -> list[Gap]:
    """The gap before each word, and the one after the last."""
    gaps, end, open_quote = [], 0, ""
    # A query taken raw from a URL has + for every space.
    plus_is_sign = " " in cleaned[spans[0][0] : spans[-1][1]]
    for start, next_end in (*spans, (len(cleaned), 0)):
        between = cleaned[end:start]
        if between in ("", " "):
            gaps.append(_SPACE if between else _NOTHING)
        else:
            if open_quote and open_quote in between:
                between, open_quote = between.replace(open_quote, " ", 1), ""
            if between[-1] in "'\"" and between[-2:-1] in ((" ", "(") if end else ("", " ", "(")):
                open_quote = between[-1]
            if len(between) > _LONGEST_GAP:
                between = f"{between[:3]} ; {between[-3:]}"
            before, after = _kind(cleaned[end - 1 : end]), _kind(cleaned[start : start + 1])
            is_name = cleaned[max(end - 2, 0) : end].isascii()
            gaps.append(_gap(before, between, after, plus_is_sign, is_name))
        end = next_end
    return gaps


def plain_gaps(spans: Sequence[tuple[int, int]]) -> list[Gap]:
    """As `gaps_of`, with no sign kept."""
    apart = (spans[place - 1][1] < spans[place][0] for place in range(1, len(spans)))
    return [_NOTHING, *(_SPACE if is_apart else _NOTHING for is_apart in apart), _NOTHING]


def is_suffix(word: str, ending: str) -> bool:
    """Whether `ending`, typed right after a word, is shown as a part of it."""
    if len(ending) > 2:
        return False
    return _gap(_kind(word[-1]), ending, _EDGE, True, word[-2:].isascii()).suffix == ending


def _kind(character: str) -> str:
    if character.isnumeric():
        return _DIGIT
    return character and (_HEBREW if "א" <= character <= "ת" else _LETTER)


@lru_cache(maxsize=4096)
def _gap(before: str, between: str, after: str, plus_is_sign: bool, is_name: bool) -> Gap:
    between = re.sub(" +", " ", between)
    suffix = _suffix(before, between, after, is_name)
    between = between[len(suffix) :]
    # Where a word comes just before, a sign is at the start of the next only after a space.
    found = (_BEFORE_NUMBER if after == _DIGIT else _BEFORE_LETTER).search(before + between)
    prefix = found[0] if found and after and (before, found[0]) != (_DIGIT, "-") else ""
    between = between[: len(between) - len(prefix)]
    if not before or not after:
        return Gap(suffix, "", prefix)
    in_number = before == after == _DIGIT
    if (
        not between
        or between in _INSIDE_NAME
        or (in_number and between in _INSIDE_NUMBER)
        or (between == "+" and plus_is_sign and is_name)
        or (between == "-" and (suffix or prefix))
        or (between == '"' and before == after == _HEBREW)
    ):
        return Gap(suffix, between, prefix)
    sign = between.strip()
    if sign in ("&", "×") or between == " + " or (in_number and between in (" / ", " * ")):
        return Gap(suffix, f" {sign} ", prefix)
    return Gap(suffix, " ", prefix)


def _suffix(before: str, between: str, after: str, is_name: bool) -> str:
    if before == _DIGIT:
        # The next word is added so that the $ of `2 $50` stays with the 50.
        found = _AFTER_NUMBER.match(between + after)
        return found[0] if found else ""
    if before == _LETTER and is_name:
        if (between + after)[:2] in ("+", "+ "):  # disney+
            return "+"
        if between[:1] == "°":  # n°5
            return "°"
    return ""
