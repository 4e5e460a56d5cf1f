"""Every Redis key. The part in braces picks the Redis Cluster slot."""

import itertools
from binascii import crc_hqx
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from stream.core.gram import Gram
from stream.core.search import DEFAULT_SEGMENT

SHARDS = 16
_SLOTS = 16_384

METADATA = "qg:{meta}:records"
SEEDS = "qg:{meta}:seeds"
SEED_PARTS = "qg:{meta}:seed-parts"
INBOX = "qg:{meta}:inbox"
INBOX_LEASE = "qg:{meta}:inbox-lease"
SAMPLES = "qg:{meta}:samples"
WORKERS = "qg:{meta}:workers"

# A gram outside the default segment is stored as: the gram, this mark, the segment.
SEGMENT_MARK = "\x1f"


class ShardKeys(NamedTuple):
    """In the order that the scripts expect. Each script declares all, as resharding demands."""

    grams: str
    pages: str
    feed: str
    state: str
    # Shared by all generations.
    fence: str


def shard_keys(generation: int) -> list[ShardKeys]:
    own = ShardKeys._fields[:-1]
    return [
        ShardKeys._make([*(f"qg:{{{tag}}}:{generation}:{n}" for n in own), f"qg:{{{tag}}}:fence"])
        for tag in map(_tag, range(SHARDS))
    ]


def shard_numbers(names: Sequence[bytes]) -> np.typing.NDArray[np.uint8]:
    return (np.fromiter(map(crc32, names), np.uint32, len(names)) % SHARDS).astype(np.uint8)


def by_shard(names: Sequence[bytes]) -> list[list[bytes]]:
    shards = shard_numbers(names)
    ordered = list(map(names.__getitem__, shards.argsort(kind="stable").tolist()))
    ends = np.bincount(shards, minlength=SHARDS).cumsum().tolist()
    return [ordered[start:end] for start, end in itertools.pairwise([0, *ends])]


def segment_keys(generation: int) -> list[str]:
    """The segments that have a place, and the voters that took one."""
    return [f"qg:{{meta}}:{generation}:{name}" for name in ("segments", "segment-takers")]


def lease_key(work: str) -> str:
    return f"qg:{{meta}}:lease:{work}"


def files_key(generation: int) -> str:
    return f"qg:{{meta}}:{generation}:files"


def stored_name(gram: Gram, segment: str) -> str:
    return gram if segment == DEFAULT_SEGMENT else f"{gram}{SEGMENT_MARK}{segment}"


def gram_and_segment(name: str) -> tuple[Gram, str]:
    gram, _, segment = name.partition(SEGMENT_MARK)
    return gram, segment or DEFAULT_SEGMENT


@cache
def _tag(shard: int) -> str:
    """A tag whose slot lies in the shard's own share of slots, so that shards spread evenly."""
    tags = (f"{shard}.{attempt}" for attempt in itertools.count())
    return next(t for t in tags if crc_hqx(t.encode(), 0) % _SLOTS * SHARDS // _SLOTS == shard)
