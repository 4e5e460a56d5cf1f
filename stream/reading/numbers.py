"""Counts as people and spreadsheets write them."""

import re

_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[,.'’\s]\d{2,3}){0,4}[,.'’\s]\d{3}(?=(?:[.,]0{1,2})?$)")
_DECIMAL = re.compile(r"\+?\d{1,15}(?:[.,]\d{1,20})?(?:[eE]\+?\d{1,2})?")


def whole_number(text: str) -> int | None:
    """A count has no fraction, so 1,234 and 1.234 are both more than a thousand."""
    text = text.strip()
    if text.isdecimal() and len(text) < 16:
        return int(text)
    if grouped := _GROUPED.match(text):
        return int(re.sub(r"\D", "", grouped[0]))
    return round(float(text.replace(",", "."))) if _DECIMAL.fullmatch(text) else None
