"""Removes the votes that `forget` rules cover. The rules themselves keep new ones out.

Each shard notes which rules it has been cleared of. After a crash or a restore that note is behind,
so whichever process sees it next does the work again.
"""

import asyncio
import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache

from stream.core.count_config import CountConfig
from stream.core.gram import CATEGORY, WRITTEN
from stream.counting.tracing import Searches
from stream.rules.filter import RuleFilter
from stream.rules.rule import Rule
from stream.store.keys import gram_and_segment
from stream.store.lease import Lease
from stream.store.shards import Shards
from stream.store.store import Store
from stream.store.votes import Vote, as_numbers, as_votes, erase, every_vote, move_votes
from stream.store.writer import FencedError, Writer, rounds_of
from stream.text.tokenizer import Tokenizer

_MARK = "forgotten"
_LEASE_S = 2
_POLL_S = 0.05


async def unfinished(store: Store, shards: Shards | None = None) -> dict[str, Rule]:
    """The `forget` rules, by name, whose votes may not all be gone."""
    rules, stamps, complete = _standing(store, store.revision)
    if not rules:
        return {}
    (marks,) = await (shards or store.shards).marks(_MARK)
    if set(marks) == {complete.encode()}:
        return {}
    cleared = []
    for mark in set(marks):
        latest = int(mark.partition(b":")[0]) if mark else 0
        covered = {name: stamp for name, stamp in stamps.items() if stamp <= latest}
        cleared.append(latest if mark == _mark_of(covered).encode() else 0)
    return {name: rule for name, rule in rules.items() if stamps[name] > min(cleared)}


async def finish_forgetting(
    store: Store,
    shards: Shards | None = None,
    on_progress: Callable[[float], None] = lambda share: None,
) -> int:
    """Returns when no forgotten vote is left, with the number that this call removed."""
    removed = 0
    while await unfinished(store, shards):
        work = f"forgetting:{(shards or store.shards).generation}"
        async with Lease(store.connection, work, _LEASE_S).held() as held:
            await store.refresh()
            if held:
                removed += await _forget(store, shards or store.shards, on_progress)
            else:
                await asyncio.sleep(_POLL_S)
    return removed


@lru_cache(maxsize=1)
def _standing(store: Store, revision: int) -> tuple[dict[str, Rule], dict[str, int], str]:
    """The `forget` rules, their stamps and their mark. There may be many, and it is asked often."""
    rules = {name: rule for name, rule in store.rules.items() if rule.action.startswith("forget")}
    stamps = {name: store.stamp_of(name) for name in rules}
    return rules, stamps, _mark_of(stamps)


def _mark_of(stamps: dict[str, int]) -> str:
    """The digest tells if a rule with an earlier stamp has come since."""
    digest = hashlib.sha256(repr(sorted(stamps.items())).encode()).hexdigest()[:16]
    return f"{max(stamps.values(), default=0)}:{digest}"


async def _forget(store: Store, shards: Shards, on_progress: Callable[[float], None]) -> int:
    processes = await shards.processes()
    *_, mark = _standing(store, store.revision)
    rules = list((await unfinished(store, shards)).values())
    if not rules:
        return 0
    await shards.move_fence()
    users = [bytes.fromhex(rule.text) for rule in rules if rule.action == "forget-user"]
    texts = [rule for rule in rules if rule.action == "forget-text"]
    is_forgotten = _matcher(texts, store.stored.config)
    voters, doomed, searches = as_numbers(users), [], Searches()
    size, seen, removed = max(1, await shards.size()), 0, 0

    # 1. Take back the users' votes, and find the grams that hold a text.
    async for held in every_vote(shards):
        if users:
            moves = [(vote._replace(tick=0), 0) for vote in held.cast_by(voters)]
            removed += await move_votes(shards, moves)
        if texts and any(wanted := list(map(is_forgotten, held.names))):
            doomed += [name for name, own in zip(held.names, wanted, strict=True) if own]
            votes = list(held.cast_for(wanted))
            removed += len(votes)
            searches.add(votes)
        seen += len(held.names)
        on_progress(min(0.99, seen / size / (1 + bool(texts))))
    # 2. Take back what those searches cast for other grams.
    if searches.voters:
        removed += await _retract(store, shards, searches, set(doomed))
    # 3. Only now erase the searches, since they are what a second attempt would go by.
    if texts:
        await erase(shards, doomed)
    await shards.set_mark(_MARK, mark, processes)
    on_progress(1.0)
    return removed


async def _retract(store: Store, shards: Shards, forgotten: Searches, doomed: set[str]) -> int:
    async def others() -> tuple[Searches, list[Vote]]:
        voters, kept = as_numbers(forgotten.voters), Searches()
        suspects: list[Vote] = []
        async for held in every_vote(shards):
            votes = [vote for vote in held.cast_by(voters) if vote.name not in doomed]
            kept.add(votes)
            suspects += filter(forgotten.may_have_cast, votes)
        return kept, suspects

    writes = await shards.marks("writes")
    kept, suspects = await others()
    moves = [(v, tick) for v in set(suspects) if (tick := kept.latest_for(v, forgotten)) != v.tick]
    removed = await move_votes(shards, moves)
    if moves and writes != await shards.marks("writes"):
        # A search that was counted meanwhile may have relied on a vote that is now gone.
        kept, _ = await others()
        again = [v._replace(tick=t) for v, to in moves if (t := kept.latest_for(v, forgotten)) > to]
        await _cast(shards, again)
    return removed


async def _cast(shards: Shards, votes: list[Vote]) -> None:
    while votes:
        # Any rule that moves the fence is dealt with after this one, and covers these votes too.
        with suppress(FencedError):
            async with Writer(shards, {}) as writer:
                return await writer.send(rounds_of(as_votes(votes)))


def _matcher(rules: list[Rule], config: CountConfig) -> Callable[[str], bool]:
    """Tells whether a stored name holds a forgotten text."""

    @cache
    def tools_of(segment: str) -> tuple[Tokenizer, RuleFilter]:
        tokenizer = Tokenizer(config.language_of(segment))
        return tokenizer, RuleFilter(rules, segment, tokenizer, profanity=False)

    def is_forgotten(name: str) -> bool:
        gram, segment = gram_and_segment(name)
        tokenizer, rule_filter = tools_of(segment)
        if gram[0] not in (WRITTEN, CATEGORY):
            return rule_filter.forgotten(gram[1:].replace("\t", " "))
        text, _, label = gram[2:].partition("\t")
        return rule_filter.forgotten(text) or (
            gram[0] == CATEGORY and rule_filter.forgotten(" ".join(tokenizer.words(label)))
        )

    return is_forgotten
