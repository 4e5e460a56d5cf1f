"""An operator's rule, as it is stored, listed, exported and imported."""

import hashlib
import re
from typing import Literal

import msgspec

from stream.core.count_config import CountConfig
from stream.core.errors import QuerygramError
from stream.core.search import MAX_SEGMENT_CHARS
from stream.text.tokenizer import Tokenizer

Action = Literal["block", "pin", "forget-text", "forget-user"]
_MAX_RULE_CHARS = 1_000


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    action: Action
    # For "forget-user" this is the voter's hash in hex, never the id.
    text: str
    # None: every segment.
    segment: str | None = None
    # Only in a listing, and only for "forget": whether its votes are all gone.
    finished: bool | None = None


def name_of(rule: Rule, config: CountConfig) -> str:
    """Raises if the rule could never match anything."""
    segment = rule.segment or ""
    if rule.segment is not None and (not segment or segment != segment.strip()):
        raise QuerygramError(
            f"there can be no segment {segment!r}: name one, or leave it out for every segment"
        )
    if rule.action == "forget-user" and segment:
        raise QuerygramError("a user is forgotten in every segment: leave the segment out")
    if len(rule.text) > _MAX_RULE_CHARS or len(segment) > MAX_SEGMENT_CHARS:
        raise QuerygramError(
            f"a rule's text is at most {_MAX_RULE_CHARS:,} characters, and its segment "
            f"{MAX_SEGMENT_CHARS}"
        )
    if not (rule.text + segment).replace("\u200c", "").replace("\u200d", "").isprintable():
        raise QuerygramError(f"the rule {rule.text!r} holds a control character")
    if rule.action == "forget-user" and not re.fullmatch("[0-9a-f]{12}", rule.text):
        raise QuerygramError("a forget-user rule holds a voter's hash: use `forget --user ID`")
    words = Tokenizer(config.language_of(segment)).words(rule.text)
    if not words:
        raise QuerygramError(f"the rule {rule.text!r} holds no word")
    # Hashed, since a deleted rule's name stays on record.
    text = "\n".join([rule.action, segment, *words])
    return hashlib.sha256(text.encode()).hexdigest()[:24]
