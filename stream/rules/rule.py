"""An operator's rule, as it is stored, listed, exported and imported."""

from typing import Literal

import msgspec

Action = Literal["block", "pin", "forget-text", "forget-user"]


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    action: Action
    # For "forget-user" this is the voter's hash in hex, never the id.
    text: str
    # None: every segment.
    segment: str | None = None
    # Only in a listing, and only for "forget": whether its votes are all gone.
    finished: bool | None = None
