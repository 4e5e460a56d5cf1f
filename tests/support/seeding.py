"""Seeds put straight into a store."""

import msgspec

from stream.core.search import SeedRow
from stream.index.seed import build_seed
from stream.text.tokenizer import Tokenizer


async def save_seed(store, name, titles):
    config = store.stored.config
    seed = build_seed(map(SeedRow, titles), Tokenizer(config.language), config.order, 3, 0)
    await store.save_seed(name, "default", seed.rows, msgspec.msgpack.encode(seed))
