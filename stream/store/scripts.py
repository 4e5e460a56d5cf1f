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


_ON_GRAMS = ("shard", "record", "pages")

VOTE = Script("vote", *_ON_GRAMS)
SWEEP = Script("sweep", "shard", "record")
FORGET_VOTER = Script("forget_voter", *_ON_GRAMS, "walk")
ERASE = Script("erase", *_ON_GRAMS)
SCAN = Script("scan", "shard", "record", "walk")
HORIZONS = Script("horizons", "shard")
SUBSCRIBE = Script("subscribe", "shard")
CHANGES = Script("changes")
MERGE_RECORDS = Script("merge_records")
ADMIT_SEGMENTS = Script("admit_segments")
INBOX_ADD = Script("inbox_add")
INBOX_TAKE = Script("inbox_take")
