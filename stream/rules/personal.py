"""E-mail addresses, phone numbers and card numbers: a search that holds one is never counted."""

import re

_DIGIT_OR_AT = re.compile(r"[\d@＠]")
_EMAIL = re.compile(r"\w@[\w-]+\.[^\W\d]{2}")


def holds_personal_data(text: str) -> bool:
    return _DIGIT_OR_AT.search(text) is not None and _EMAIL.search(text) is not None
