"""Daily sums of how suggestions were used. They hold no text and no id."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from stream.store.connection import Command, Connection
from stream.store.scripts import Script

KEPT_DAYS = 30
MAX_VARIANTS = 20

_DAY_S = 86_400
_VARIANTS = "qg:{meta}:pick-variants"
_ADMIT = Script("admit_variants")


class Sum(NamedTuple):
    variant: str
    name: str
    segment: str


async def admit_variants(connection: Connection, names: Collection[str]) -> set[str]:
    """Those that have one of the places. A place is free again after a day without a pick."""
    admitted = await connection.run(_ADMIT, [_VARIANTS], MAX_VARIANTS, _DAY_S, *names)
    return {name.decode() for name in admitted}


async def add_sums(connection: Connection, sums: Mapping[Sum, int], now_ms: int) -> None:
    day = _day_key(now_ms, 0)
    commands: list[Command] = [("HINCRBY", day, "\t".join(key), n) for key, n in sums.items()]
    await connection.call_all([*commands, ("EXPIRE", day, KEPT_DAYS * _DAY_S)])


async def read_sums(connection: Connection, days: int, now_ms: int) -> Counter[Sum]:
    sums: Counter[Sum] = Counter()
    for day in await connection.call_all([("HGETALL", _day_key(now_ms, n)) for n in range(days)]):
        sums.update({Sum(*key.decode().split("\t", 2)): int(n) for key, n in day.items()})
    return sums


def _day_key(now_ms: int, days_ago: int) -> str:
    return f"qg:{{meta}}:picks:{now_ms // 1000 // _DAY_S - days_ago}"
