"""Removes the votes that a `forget` rule covers. The rule itself keeps new ones out."""

from collections.abc import AsyncIterator
from functools import cache

from stream.core.gram import WRITTEN
from stream.rules.rule import Rule
from stream.rules.screen import Screen
from stream.store.keys import gram_and_segment
from stream.store.store import Store
from stream.text.tokenizer import Tokenizer


async def remove_votes(store: Store, rules: list[Rule]) -> AsyncIterator[tuple[float, int]]:
    """Yields the share of the scan that is done, and the votes or grams removed so far."""
    shape, shards = store.stored.shape, store.shards

    @cache
    def screen_of(segment: str) -> Screen:
        return Screen(rules, segment, Tokenizer(shape.language_of(segment)), profanity=False)

    def is_forgotten(name: str) -> bool:
        gram, segment = gram_and_segment(name)
        # A written form starts with two kinds: its own, and its gram's.
        text = gram[2:] if gram[0] == WRITTEN else gram[1:]
        return screen_of(segment).forgotten(text.replace("\t", " "))

    scans = [shards.forget_voter(bytes.fromhex(r.text)) for r in rules if r.action == "forget-user"]
    if any(rule.action == "forget-text" for rule in rules):
        scans.append(shards.erase(is_forgotten))
    total = max(1, len(scans) * await shards.size())
    done = removed = 0
    for scan in scans:
        async for looked_at, step_removed in scan:
            done, removed = done + looked_at, removed + step_removed
            yield min(done / total, 0.99), removed
    yield 1.0, removed
