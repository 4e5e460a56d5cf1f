"""Seeds put straight into a store."""

import msgspec

from stream.core.search import SeedRow
from stream.index.seed import build_seed
from stream.text.tokenizer import Tokenizer


async def save_seed(store, name, titles):
    shape = store.stored.shape
    seed = build_seed(map(SeedRow, titles), Tokenizer(shape.language), shape.order, 3, 0)
    await store.save_seed(name, "default", seed.rows, msgspec.msgpack.encode(seed))
