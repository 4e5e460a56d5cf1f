"""The Lua scripts, each put together from the files in lua/."""

import hashlib
from importlib.resources import files


class Script:
    def __init__(self, name: str, *shared_parts: str, in_full_redis: bool = False) -> None:
        first_line, body = _text(name).split("\n", 1)
        first_line += " flags=allow-oom" * in_full_redis
        self.source = "\n".join([first_line, *map(_text, shared_parts), body])
        self.sha = hashlib.sha1(self.source.encode(), usedforsecurity=False).hexdigest()


def _text(name: str) -> str:
    return files("stream.store").joinpath("lua", f"{name}.lua").read_text(encoding="utf-8")


TAKE = Script("take", "clock", "shard")
WRITE = Script("write")
TAKE_TO_FORGET = Script("take", "clock", "shard", in_full_redis=True)
WRITE_TO_FORGET = Script("write", in_full_redis=True)
SWEEP = Script("sweep", "clock", "shard", "record")
ERASE = Script("erase", "clock", "shard", "record")
SCAN = Script("scan", "clock", "record", "walk")
VOTES = Script("votes", "clock", "record", "walk")
HORIZONS = Script("horizons", "clock")
SUBSCRIBE = Script("subscribe", "clock", "shard")
MARK = Script("mark", "clock", "shard")
SET_FENCE = Script("set_fence")
DELETE = Script("delete")
LEASE = Script("lease")
CHANGES = Script("changes")
MERGE_METADATA = Script("merge_metadata")
ADMIT_SEGMENTS = Script("admit_segments")
INBOX_ADD = Script("inbox_add")
INBOX_TAKE = Script("inbox_take")
