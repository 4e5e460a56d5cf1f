"""What the operator can do to the rules, by command or over HTTP."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from consumers.opening import voters_of
from stream.core.errors import QuerygramError, UnavailableError
from stream.core.search import DEFAULT_SEGMENT
from stream.core.settings import Settings
from stream.counting.forgetting import unfinished
from stream.counting.mending import mend, tidy
from stream.rules.filter import RuleFilter
from stream.rules.rule import Rule, name_of
from stream.store.store import Store
from stream.text.tokenizer import Tokenizer


class RuleList(msgspec.Struct, forbid_unknown_fields=True):
    """What is exported and imported."""

    rules: list[Rule]


class Added(msgspec.Struct, omit_defaults=True):
    added: int
    # For `forget`: the votes that this request removed, and whether none is left.
    removed: int | None = None
    finished: bool | None = None
    note: str | None = None


def listed(store: Store) -> RuleList:
    return _in_order(store.rules.values())


async def listed_with_progress(store: Store) -> RuleList:
    await store.refresh()
    rules, pending = store.rules, await unfinished(store)
    return _in_order(
        replace(rule, finished=name not in pending) if _forgets(rule) else rule
        for name, rule in rules.items()
    )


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
    result = Added(len(rules), note=await asyncio.to_thread(_hidden_pin, store, rules))
    forgets = list(filter(_forgets, rules))
    if not forgets:
        return result
    try:
        result.removed, result.finished = await mend(store, on_progress), True
        await tidy(store)
    except UnavailableError as error:
        # The rule stands, so this is no refusal.
        result.finished, result.note = False, f"{error}; the removal will go on by itself"
        return result
    if store.stored.config.count == "searches" and any(r.action == "forget-user" for r in forgets):
        result.note = (
            'under count = "searches" a vote doesn\'t tell its user, so the old ones stay until '
            "they expire"
        )
    return result


async def remove_rules(store: Store, rules: list[Rule]) -> None:
    await store.refresh()
    named, held = _by_name(store, rules), _held_names(store)
    for name, rule in named.items():
        if name not in held:
            where = f" in the segment {rule.segment!r}" if rule.segment else ""
            raise QuerygramError(f"there is no {rule.action} rule for {rule.text!r}{where}")
    await store.save_rules(dict.fromkeys(own for name in named for own in held[name]))


def _forgets(rule: Rule) -> bool:
    return rule.action.startswith("forget")


def _in_order(rules: Iterable[Rule]) -> RuleList:
    return RuleList(sorted(rules, key=lambda r: (r.action, r.segment or "", r.text)))


def _by_name(store: Store, rules: Iterable[Rule]) -> dict[str, Rule]:
    return {name_of(rule, store.stored.config): replace(rule, finished=None) for rule in rules}


def _held_names(store: Store) -> dict[str, list[str]]:
    """For each rule's name today, those it is stored under: words were folded differently once."""
    held: dict[str, list[str]] = {}
    for name, rule in store.rules.items():
        held.setdefault(name, []).append(name)
        with suppress(QuerygramError):
            plain = replace(rule, segment=rule.segment or None)
            held.setdefault(name_of(plain, store.stored.config), []).append(name)
    return held


def _hidden_pin(store: Store, added: list[Rule]) -> str | None:
    """A note if these rules leave a pin without effect."""
    rules = list(store.rules.values())
    hiding = [rule for rule in rules if rule.action in ("block", "forget-text")]
    pins = [rule for rule in rules if rule.action == "pin"]
    for own_pins, own_hiding in (
        ([rule for rule in added if rule.action == "pin"], hiding),
        (pins, [rule for rule in added if rule.action in ("block", "forget-text")]),
    ):
        for segment in {rule.segment for rule in own_pins + own_hiding} if own_pins else ():
            name = segment or DEFAULT_SEGMENT
            tokenizer = Tokenizer(store.stored.config.language_of(name))
            rule_filter = RuleFilter(own_hiding, name, tokenizer, profanity=False)
            for pin in (pin for pin in own_pins if pin.segment in (None, segment)):
                if rule_filter.blocked(" ".join(tokenizer.words(pin.text))):
                    return f'the pin "{pin.text}" stays hidden while a rule blocks some of it'
    return None
