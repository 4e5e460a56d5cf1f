"""HTML's tags and entities, which catalogues and pasted searches carry, are not words."""

import html
import re
from html.entities import html5

# These may stand inside a word, as in <em>so</em>fa.
_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|kbd|mark|s|small|span|strong|sub|sup|tt|u|wbr"
_BLOCK = (
    "article|blockquote|body|br|center|dd|div|dl|dt|figure|h[1-6]|head|hr|html|iframe|img|li|ol|p"
    "|pre|script|section|style|svg|table|tbody|td|th|thead|title|tr|ul"
)
# Only HTML's own names make a tag, so that `vector<int>` and `a<b and c>d` keep their words.
_ATTRIBUTES = r"(?:\s[^<>=]{0,100}+=[^<>]{0,2000}+|\s*+/?)"
_TAG = re.compile(
    rf"</?(?:(?P<inline>{_INLINE})|{_BLOCK}){_ATTRIBUTES}>|<!--[^<>]{{0,2000}}-->", re.IGNORECASE
)
# Feeds often escape an entity again. Without its semicolon, `&copy` is the end of `cut&copy`.
_ENTITY = re.compile(
    r"&(?:amp;){0,3}(#[0-9]{1,7};|#x[0-9a-f]{1,6};|[a-z][a-z0-9]{1,30};)", re.IGNORECASE
)


def without_markup(text: str) -> str:
    """Entities become their characters, and a tag that parts text becomes a line break."""
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    return _TAG.sub(lambda tag: "" if tag["inline"] else "\n", text) if "<" in text else text


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    if name[0] == "#":
        return html.unescape("&" + name)
    return html5.get(name) or html5.get(name.lower()) or "&" + name
