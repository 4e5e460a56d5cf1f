"""E-mail addresses, phone numbers and card numbers: a search that holds one is never counted."""

import re

from stream.rules.numbers import holds_card_number, holds_phone_number
from stream.text.folding import fold
from stream.text.markup import without_markup

_find_clue = re.compile(r"[\d@＠﹫&]").search
_EMAIL = re.compile(
    r"""[\w+"-](?:@|%40)(?!\dx\.)  # icon@2x.png is a file
    (?:(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2}|(?:gmail|hotmail|yahoo|outlook|icloud|aol)\b)""",
    re.VERBOSE,
)
_SEVEN_DIGITS = re.compile(r"\d(?:[ ()./-]{0,3}\d){6}")
# Long numbers that are known not to be personal, by their look or by the word before them.
_PUBLIC_NUMBER = re.compile(
    r"""\b10\.\d{4,9}/\S+  # a DOI
    |\b(?:isbn(?:-?1[03])?|issn|ean|upc|gtin|pmid|sku|mpn|oem|ndc|p/?n|part|model|item|artikel)
        (?:[ ](?:number|no|nr))?[ :#.]{0,3}\d[\d-]*
    |(?<![\d./-])(?:\d\d?([./-])\d\d?\1(?:19|20)\d\d|(?:19|20)\d\d([./-])\d\d?\2\d\d?)(?!\d)
    """,
    re.VERBOSE,
)


def holds_personal_data(text: str) -> bool:
    if _find_clue(text) is None:
        return False
    if _is_personal(fold(text)):
        return True
    return ("&" in text or "<" in text) and _is_personal(fold(without_markup(text)))


def _is_personal(text: str) -> bool:
    if ("@" in text or "%40" in text) and _EMAIL.search(text):
        return True
    # A query taken raw from a URL has + for a space.
    text = re.sub(r"(?<=[\w)])\+", " ", text) if "+" in text else text
    if _SEVEN_DIGITS.search(text) is None:
        return False
    return holds_card_number(text) or holds_phone_number(_PUBLIC_NUMBER.sub(";", text))
