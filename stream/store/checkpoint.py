"""How far a source has been counted. Each shard keeps its own, written with its votes."""

from collections import Counter

import msgspec

COUNTED = "counted"

# Messages by outcome: COUNTED, or a reason to drop.
Tally = Counter[str]


class Typing(msgspec.Struct, array_like=True):
    """The longest text so far in a run of keystrokes that goes on past the checkpoint."""

    user: bytes
    query: str
    found: bool


class Checkpoint(msgspec.Struct):
    offset: int = 0
    tally: dict[str, int] = {}
    typing: list[Typing] = []
    # Whether any search has told how many results it had.
    has_hits: bool = False
    # Records that were deleted before they were read.
    lost: int = 0
