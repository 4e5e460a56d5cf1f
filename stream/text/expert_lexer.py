"""One lexer for Ovid, PubMed and Lucene searches. It accepts anything, half-typed lines too."""

import re
from collections.abc import Iterator

# Any two or three letters can be a field code, except the endings of node.js or who.org.
_CODE = r"(?!(?:js|net|com|org|gov|edu)\b)[a-z]{2,3}"
# After a stray space (`.ti. ab .`) only the usual codes can be told from a word.
_USUAL_CODE = "(?:ab|af|au|fs|hw|kf|kw|mp|nm|ot|pt|sh|ti|tw)"
_END = r"(?![^\s)\[])"
_OVID_SUFFIX = (
    rf"\.(?:{_CODE}|[ ]{_USUAL_CODE}(?=[.,]))"
    rf"(?:[,.]{_CODE}|[,.][ ]{_USUAL_CODE}){{0,12}},?(?:[ ]?\.)?{_END}"
)
# Dementia/, or with subheadings Dementia/di, pa
_HEADING_SUFFIX = rf"/(?-i:[a-z]{{1,2}}(?:,[ ]?[a-z]{{2}}){{0,20}}|all)?{_END}"
_ALONE = r"""(?![^\s()"#])"""

# The first that matches wins. Every repeat is bounded or consumes what it scans.
_TOKENS = {
    "newline": r"\n",
    # The number or letter that a line is listed under.
    "label": r"""^[ ]*(?:\d{1,4}[a-z]?[.)][ ]|(?-i:[A-Z])\.[ ](?=[\d(#])
        |\d{1,4}[ ](?=[ ("]|exp[ ]|limit[ ]|(?-i:[A-Z][a-z]{2})))""",
    "space": r"[ ]+",
    "command": r"(?P<name>limit(?=[ ]\#?\d+[ ]to\b)|remove[ ]duplicates|from(?=[ ]\d+[ ]keep)).*",
    "set_list": r"(?P<joiner>and|or)[ ]?/[ ]?(?:\d[\d,\- ]*|$)",
    "operator": rf"(?:and|or|not|adj\d*|(?:near|next|pre|[nw])/\d+|near\d+){_ALONE}"
    r"|&&|\|\||(?<![^\s(])[+!-](?=[^\s\d)-])",
    "proximity": rf"(?:near|next){_ALONE}",
    "set": r"\#[ ]?\d+\w?",
    "open": r"\(",
    "close": r"\)",
    "range": r"[\[{][^\[\]{}]{1,40}[ ]to[ ][^\[\]{}]{1,40}[\]}]",
    "suffix": f"{_OVID_SUFFIX}|{_HEADING_SUFFIX}",
    "isotope": r"\[\(?\d{1,3}\)?[a-z]{1,3}\](?=\w)",
    "bracket": r"\[[^\[\]\n]*(?:\]|$)",
    "prefix_field": r"[a-z_][\w.]{0,40}[:=](?![\s.):/])",
    "prefix": r"""exp(?=[ ])|(?<=/[ ])exp$|\*(?="|\w)""",
    "modifier": r"[~^](?:\d+(?:\.\d+)?)?",
    "phrase": r""""[^"\n]*"|(?<!\w)'(?:[^'\n]|'(?=\w)){1,200}'(?!\w)""",
    "open_quote": '"',
    "word": rf"""(?:[^\s()\[\]"~^./&|]+|&(?!&)|(?!{_OVID_SUFFIX}|{_HEADING_SUFFIX})[./])+""",
}
_STYLES = {"suffix": "ovid", "bracket": "pubmed", "prefix_field": "lucene"}
_TOKEN = re.compile(
    "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _TOKENS.items()),
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def tokens(normalized: str) -> Iterator[re.Match[str]]:
    """A search's tokens. Each one's kind is its `lastgroup`."""
    return (match for match in _TOKEN.finditer(normalized) if match.lastgroup != "space")


def style_of(normalized: str) -> str:
    """`ovid`, `pubmed` or `lucene`, by how the first field is written; empty without one."""
    for token in tokens(normalized):
        if token.lastgroup in _STYLES:
            return _STYLES[token.lastgroup]
    return ""
