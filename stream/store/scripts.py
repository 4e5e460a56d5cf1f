"""The Lua scripts, each put together from the files in lua/."""

import hashlib
from importlib.resources import files


class Script:
    def __init__(self, name: str, *shared_parts: str) -> None:
        first_line, body = _text(name).split("\n", 1)
        self.source = "\n".join([first_line, *map(_text, shared_parts), body])
        self.sha = hashlib.sha1(self.source.encode(), usedforsecurity=False).hexdigest()


def _text(name: str) -> str:
    return files("stream.store").joinpath("lua", f"{name}.lua").read_text(encoding="utf-8")


_ON_RECORDS = ("clock", "shard", "record")
_ON_GRAMS = (*_ON_RECORDS, "pages")

VOTE = Script("vote", *_ON_GRAMS)
SWEEP = Script("sweep", *_ON_RECORDS)
REVOTE = Script("revote", *_ON_GRAMS)
ERASE = Script("erase", *_ON_GRAMS)
SCAN = Script("scan", *_ON_RECORDS, "walk")
VOTES = Script("votes", *_ON_GRAMS, "walk")
HORIZONS = Script("horizons", "clock")
SUBSCRIBE = Script("subscribe", "clock", "shard")
MARK = Script("mark", "clock", "shard")
SET_FENCE = Script("set_fence")
DELETE = Script("delete")
LEASE = Script("lease")
CHANGES = Script("changes")
MERGE_RECORDS = Script("merge_records")
ADMIT_SEGMENTS = Script("admit_segments")
INBOX_ADD = Script("inbox_add")
INBOX_TAKE = Script("inbox_take")
