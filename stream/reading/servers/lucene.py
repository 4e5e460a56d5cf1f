"""The words that a person typed, out of the Lucene query that an application built on them."""

import re
from collections import Counter

_CLAUSE = re.compile(
    r"""(?<![^\s(])(?P<negated>-|!|NOT\ )?\+?
    (?P<field>[A-Za-z_][\w.]{0,60}|\*):(?![\s/])
    (?P<value>"[^"]{0,500}"|\([^()]{0,500}\)|[\[{][^\[\]{}]{0,200}[\]}]|(?:\\.|[^\s()\\])++)""",
    re.VERBOSE,
)
_OPERATORS = re.compile(r'\b(?:AND|OR|NOT)\b|&&|\|\||(?<!\\)[()"]|(?<!\S)[+-](?!\S)')
_MODIFIERS = re.compile(r"(?<!\\)(?:[\^~][\d.]*+|\*)")
_ESCAPE = re.compile(r"\\(.)")
_KEY_FIELD = re.compile(
    r"(?:^|[_.])(?i:id|uid|uuid|guid|key|url)s?(?:_|$)|[a-z](?:Id|ID|Guid|Url)s?$"
)


def typed_words(query: str) -> str:
    """`title:(red shoes)^2 OR body:(red shoes)` gives `red shoes`; a lookup by id gives nothing.

    Words outside any field win, since the fielded clauses beside them are usually filters.
    """
    clauses = list(_CLAUSE.finditer(query))
    if not clauses:
        return _bare(query)
    if free := _bare(_OPERATORS.sub(" ", _CLAUSE.sub(" ", query))):
        return free
    values = Counter(
        words
        for clause in clauses
        if not clause["negated"]
        and clause["value"][0] not in "[{"
        and not _KEY_FIELD.search(clause["field"])
        and (words := _bare(_OPERATORS.sub(" ", clause["value"])))
    )
    return max(values, key=lambda words: (values[words], words.count(" ")), default="")


def _bare(text: str) -> str:
    return " ".join(_ESCAPE.sub(r"\1", _MODIFIERS.sub("", text)).split())
