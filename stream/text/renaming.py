"""Today's names for the grams of version 0.2, which kept apart letters that are now one."""

import re

from stream.core.gram import ENTITY, QUERY, WRITTEN, Gram
from stream.text import expert_kinds as kinds
from stream.text.folding import SAME_LETTERS

_LETTERS = str.maketrans(SAME_LETTERS)
# The turned comma was a letter. As an apostrophe, it can only stand inside a word.
_TURNED_COMMAS = re.compile(r"(?<=[^\W\u02bb])(\u02bb)(?=[^\W\u02bb])|\u02bb")
# In these, what follows the tab is a spelling or a label.
_FOLDED_UP_TO_TAB = (WRITTEN, ENTITY, kinds.TERM_FORM, kinds.CASED_FORM)


def renamed_grams(gram: Gram) -> list[Gram]:
    """The grams that get an old gram's votes: its new name, then its spelling if that differs.

    Several old grams may give one name. A gram whose word is no word any more gives none.
    """
    if gram.isascii():
        return [gram]
    kind, text = gram[0], gram[1:]
    if kind == WRITTEN:
        kind, text = gram[:2], gram[2:]
    if "\u02bb" in text:
        text = _TURNED_COMMAS.sub(lambda found: "'" if found[1] else "", text)
        if not all(re.split("[ \t]", text)):
            return []
    folded, tab, rest = text.partition("\t") if kind[0] in _FOLDED_UP_TO_TAB else (text, "", "")
    name = kind + folded.translate(_LETTERS) + tab + rest
    if name != kind + text and (kind == QUERY or kind.isdecimal()):
        return [name, f"{WRITTEN}{name}\t{text}"]
    return [name]
