"""Tell phone and card numbers from the other long numbers that people search for.

A search doesn't say which country it is from, so the spelling has to: a country code, an area
code in brackets or after a trunk 0, or the American 3-3-4. All patterns read folded text.
"""

import re
from functools import cache
from itertools import accumulate

# A number that is joined to more letters or digits is part of a code.
_START = r"(?<![a-z0-9])(?<![a-z0-9][./-])"
_END = r"(?:(?=x\d|ext)|(?![a-z0-9]|[./-][a-z0-9]))"
_GAP = r"(?:[ ]?[./-][ ]?|[ ])"

_CARD = re.compile(
    r"(?<![0-9])(?=(\d{13,19}|\d{4}(?:[ .-]{1,3}\d{4}){3}|\d{4}[ .-]\d{6}[ .-]\d{4,5})(?![0-9]))"
)
# Visa, Mastercard and Mir, American Express, Diners, JCB, and Discover, UnionPay or Maestro.
_ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5\d|2[2-7])\d{14}|3[47]\d{13}|3[068]\d{12}|35\d{14}|6\d{15,18}"
)

_INTERNATIONAL = re.compile(
    rf"((?<![a-z0-9+])\+[ ]?|{_START}00[ ]?(?=\d{{1,3}}[ (]|\d{{11,13}}\b))"
    r"([1-9](?:[ ()./-]{0,3}\d){7,16})(?!\d)"
)
_SPELLED_AS_PHONE = re.compile(
    rf"""{_START}(?:
        (?:1{_GAP})?\d{{3}}{_GAP}\d{{3}}{_GAP}\d{{4}}          # 212-555-0123
        |1[3-9]\d[ -]\d{{4}}[ -]\d{{4}}                        # 138 0013 8000
        |0[6-9]\d{{4}}[ ]\d{{5}}                               # 098765 43210
        |8[ -][3489]\d\d[ -]\d{{3}}[ -]\d\d[ -]\d\d            # 8 912 345-67-89
    ){_END}
    |(?<![a-z])\((?!(?:19|20)\d\d\))\d{{2,5}}\)[ -]?\d(?:[ .-]?\d){{6,8}}{_END}  # (11) 91234-5678
    """,
    re.VERBOSE,
)
_AFTER_TRUNK_ZERO = re.compile(
    rf"""{_START}(?<!\d[ ]\d[ ])
    (?!\d{{5}}-\d{{4,5}}\b|\d{{4}}-\d{{4}}-\d\d\b)  # postal codes, car parts, drug codes
    0[1-9]\d{{0,3}}(?:{_GAP}\d{{2,8}}){{1,4}}{_END}""",
    re.VERBOSE,
)
_ANNOUNCED = re.compile(
    r"(?:\b(?:(?:tele)?phone|tele?fono?|tel|call|fax|mobile|whatsapp|sms)|电话|電話)"
    r"(?:[ ](?:number|no|me|at|on)){0,2}[ :#.]{0,3}"
    rf"(?!(?:19|20)\d\d[ /-](?:19|20)\d\d\b)\d(?:[ .-]?\d){{6,11}}{_END}"
)
_BARE = re.compile(rf"{_START}(?:\d{{10,11}}|[2-9]\d\d[ -]\d{{7}}){_END}")
# For a number without separators: the countries whose mobile numbers count, and their trunk.
_TRUNKS = {"US": "1?", "CN": "", **dict.fromkeys(("AU", "DE", "FR", "GB", "JP", "KR", "NL"), "0")}


def holds_card_number(text: str) -> bool:
    candidates = map(_digits, _CARD.findall(text))
    return any(_ISSUED.fullmatch(n) and _passes_luhn(n) and not _is_barcode(n) for n in candidates)


def holds_phone_number(text: str) -> bool:
    return bool(
        _SPELLED_AS_PHONE.search(text)
        or _ANNOUNCED.search(text)
        or any(map(_has_national_length, _AFTER_TRUNK_ZERO.findall(text)))
        or any(_is_international(*found) for found in _INTERNATIONAL.findall(text))
        or any(_is_bare_phone(_digits(number)) for number in _BARE.findall(text))
    )


def _digits(number: str) -> str:
    return re.sub(r"\D", "", number)


def _beginnings(number: str) -> list[str]:
    """A number's digits up to the end of each group: the last groups may be something else."""
    return list(accumulate(re.findall(r"\d+", number)))


def _has_national_length(number: str) -> bool:
    return any(9 <= len(digits) <= 12 for digits in _beginnings(number))


def _is_international(prefix: str, number: str) -> bool:
    import phonenumbers

    return not _is_barcode(prefix + number) and any(
        len(digits) >= 8 and phonenumbers.is_possible_number_string("+" + digits, "ZZ")
        for digits in _beginnings(number)
    )


def _is_bare_phone(digits: str) -> bool:
    return _mobile_numbers().fullmatch(digits) is not None and not _is_isbn_10(digits)


@cache
def _mobile_numbers() -> re.Pattern[str]:
    from phonenumbers import PhoneMetadata

    patterns = []
    for region, trunk in _TRUNKS.items():
        plan = PhoneMetadata.metadata_for_region(region)
        assert plan is not None and plan.mobile is not None
        patterns.append(f"{trunk}(?:{plan.mobile.national_number_pattern})")
    return re.compile("|".join(patterns))


def _passes_luhn(digits: str) -> bool:
    doubled = "".join(str(2 * int(digit)) for digit in digits[-2::-2])
    return sum(map(int, digits[::-2] + doubled)) % 10 == 0


def _is_barcode(digits: str) -> bool:
    if not digits.isdecimal() or len(digits) > 14:
        return False
    return (sum(map(int, digits[::-2])) + 3 * sum(map(int, digits[-2::-2]))) % 10 == 0


def _is_isbn_10(digits: str) -> bool:
    return len(digits) == 10 and sum(n * int(d) for n, d in enumerate(digits, 1)) % 11 == 0
