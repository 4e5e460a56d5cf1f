"""Carries searches from one generation of counts into the next, by the votes that they cast."""

from collections import defaultdict

import numpy as np
from msgspec.structs import replace

from stream.core.count_config import CountConfig
from stream.core.gram import CATEGORY, ENTITY, QUERY, WRITTEN
from stream.counting.analyzer import Analyzer
from stream.counting.tracing import Parts, parts_of
from stream.store import activity
from stream.store.cells import voter_numbers
from stream.store.keys import stored_name
from stream.store.shards import Shards
from stream.store.store import Store, Stored
from stream.store.votes import Held, every_vote
from stream.store.writer import Writer, rounds_of
from stream.text.tokenizer import Tokenizer

_CLOSED = "closed"


def earlier_shards(store: Store, generation: int) -> Shards:
    config = store.stored.earlier_config or store.stored.config
    return store.shards_of(replace(store.stored, generation=generation, config=config))


async def hand_over(store: Store) -> None:
    """Stop all writes to earlier generations, and go on from where their sources stand."""
    stored, live = store.stored, store.shards
    for generation in await live.other_generations() if stored.generation else ():
        old = earlier_shards(store, generation)
        if generation > stored.generation or all((await old.marks(_CLOSED))[0]):
            continue
        processes = await old.processes()
        await old.move_fence()
        if stored.keeps(generation):
            for key, file in (await activity.read_files(old)).items():
                await activity.add_file(live, key, file)
            checkpoints = (await old.checkpoints()).items()
            own = {source: c for source, c in checkpoints if source not in stored.recounted}
            async with Writer(live, {}) as writer:
                await writer.send([], own)
        await old.set_mark(_CLOSED, "1", processes)


async def carry_over(
    old: Shards,
    old_config: CountConfig,
    new: Shards,
    writer: Writer,
    stored: Stored,
    model: str | None,
) -> None:
    """Cast the old generation's votes in the new one, with the grams of its own settings."""
    translation = _Translation(old_config, stored.config, model)
    oldest = max((await old.horizons())[-1], (await new.horizons())[-1])
    spelt = await translation.spelt_searches(old)
    # Whole searches first, as in every write.
    for whole in (True, False):
        async for held in every_vote(old):
            parts = list(map(parts_of, held.names))
            new_names = [
                translation.names_for(name, own) if own.is_whole == whole else []
                for name, own in zip(held.names, parts, strict=True)
            ]
            kept = held.cells["tick"] >= oldest
            for place, name in enumerate(held.names if spelt else ()):
                if name in spelt:
                    kept &= (held.grams != place) | ~np.isin(voter_numbers(held.cells), spelt[name])
            alive = Held(held.names, held.grams[kept], held.cells[kept])
            await writer.send(rounds_of(alive.renamed(new_names)))


class _Translation:
    def __init__(self, old: CountConfig, new: CountConfig, entity_model: str | None) -> None:
        self._old, self._new = old, new
        self._adds_grams = new.order > old.order or bool(entity_model)
        self._analyzer = Analyzer(new, entity_model)
        self._same_dialects = replace(old, windows_s=new.windows_s, order=new.order) == new

    async def spelt_searches(self, old: Shards) -> dict[str, list[int]]:
        """Where words are folded anew, the voters whose own spelling speaks for their search."""
        voters = defaultdict(list)
        if not self._same_dialects:
            async for held in every_vote(old):
                for vote in held.cast_for([n.startswith(WRITTEN + QUERY) for n in held.names]):
                    gram = parts_of(vote.name)
                    if not self._keeps_dialect(gram.segment):
                        name = stored_name(QUERY + gram.text, gram.segment)
                        voters[name].append(int.from_bytes(vote.voter))
        return voters

    def names_for(self, name: str, gram: Parts) -> list[str]:
        if not self._keeps_dialect(gram.segment):
            if gram.kind == QUERY:
                return self._analysed(gram)
            return [name] if gram.is_whole or gram.kind == ENTITY else []
        if gram.kind == QUERY and self._adds_grams:
            return [name, *filter(self._is_added, self._analysed(gram))]
        return [] if gram.kind.isdecimal() and int(gram.kind) > self._new.order else [name]

    def _keeps_dialect(self, segment: str) -> bool:
        old, new = self._old, self._new
        return self._same_dialects or (
            old.language_of(segment) == new.language_of(segment)
            and old.syntax_of(segment) == new.syntax_of(segment)
        )

    def _analysed(self, search: Parts) -> list[str]:
        text = search.label if search.note == WRITTEN else Tokenizer().display(search.text)
        category = search.label if search.note == CATEGORY else None
        names = self._analyzer.learn((text, search.segment, True, category))
        return [] if isinstance(names, str) else list(names)

    def _is_added(self, name: str) -> bool:
        kind = parts_of(name).kind
        return kind == ENTITY or (kind.isdecimal() and int(kind) > self._old.order)
