"""What the operator can do to the rules, by command or over HTTP."""

import asyncio
from collections.abc import Callable, Iterable

import msgspec

from consumers.opening import voters_of
from stream.core.errors import QuerygramError
from stream.core.settings import Settings
from stream.counting.forgetting import remove_votes
from stream.rules.naming import name_of
from stream.rules.rule import Rule
from stream.store.store import Store

# By then every worker has the rule, and the votes that it had already sent have landed.
_SPREAD_S = 1.0


class RuleList(msgspec.Struct, forbid_unknown_fields=True):
    """What is exported and imported."""

    rules: list[Rule]


class Added(msgspec.Struct, omit_defaults=True):
    added: int
    # Of a forgotten user, votes. Of a forgotten text, grams.
    removed: int | None = None
    note: str | None = None


def listed(store: Store) -> RuleList:
    return RuleList(sorted(store.rules.values(), key=lambda r: (r.action, r.segment or "", r.text)))


def parse_rules(text: bytes) -> list[Rule]:
    """One rule, or a whole export."""
    try:
        value = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
        if "rules" in value:
            return msgspec.json.decode(text, type=RuleList).rules
        return [msgspec.json.decode(text, type=Rule)]
    except (ValueError, RecursionError) as error:
        raise QuerygramError(
            f'expected {{"action": …, "text": …}} or {{"rules": […]}}: {error}'
        ) from None


async def rule_to_forget(store: Store, settings: Settings, user: str) -> Rule:
    if user.strip() in ("", "-"):
        raise QuerygramError("name the user to forget")
    voters = await voters_of(store, settings)
    return Rule("forget-user", voters.of_user(user.strip()).hex())


async def add_rules(
    store: Store, rules: list[Rule], on_progress: Callable[[float], None] = lambda share: None
) -> Added:
    """The rules act at once. If any forget something, this returns when its votes are gone."""
    await store.save_rules(await asyncio.to_thread(_by_name, store, rules))
    forgets = [rule for rule in rules if rule.action.startswith("forget")]
    if not forgets:
        return Added(len(rules))
    await asyncio.sleep(_SPREAD_S)
    result = Added(len(rules))
    async for share, result.removed in remove_votes(store, forgets):
        on_progress(share)
    if store.stored.shape.count == "searches" and any(r.action == "forget-user" for r in forgets):
        result.note = (
            'under count = "searches" a vote doesn\'t tell its user, so the old ones stay until '
            "they expire, or until `querygram rebuild`"
        )
    return result


async def remove_rules(store: Store, rules: list[Rule]) -> None:
    await store.refresh()
    named = _by_name(store, rules)
    for name, rule in named.items():
        if name not in store.rules:
            where = f" in the segment {rule.segment!r}" if rule.segment else ""
            raise QuerygramError(f"there is no {rule.action} rule for {rule.text!r}{where}")
    await store.save_rules(dict.fromkeys(named))


def _by_name(store: Store, rules: Iterable[Rule]) -> dict[str, Rule]:
    return {name_of(rule, store.stored.shape): rule for rule in rules}
