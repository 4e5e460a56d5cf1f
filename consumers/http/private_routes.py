"""The routes behind the token."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import msgspec

from consumers import rules
from consumers.http.exchange import Answer, limit_of, parameters_of, private_json, read_body
from consumers.http.lookups import window_of
from consumers.http.posting import MAX_BODY_BYTES, InboxPosting, KafkaPosting
from consumers.status import status_of, tally_of
from stream.core.errors import QuerygramError
from stream.core.search import DEFAULT_SEGMENT
from stream.core.settings import Settings
from stream.lookup.follower import Follower
from stream.rules.rule import Rule
from stream.store.store import Store

Handler = Callable[[Any, Any], Awaitable[Answer]]

_MAX_TOP = 100_000
_STATUS_WAIT_S = 2


class _Forget(msgspec.Struct, forbid_unknown_fields=True):
    user: str | int | None = None
    text: str | None = None
    segment: str | None = None


class PrivateRoutes:
    def __init__(
        self,
        store: Store,
        follower: Follower,
        posting: KafkaPosting | InboxPosting,
        settings: Settings,
        broker: str | None,
    ) -> None:
        self._store = store
        self._follower = follower
        self._posting = posting
        self._settings = settings
        self._broker = broker
        self.routes: dict[str, dict[str, Handler]] = {
            "/top": {"GET": self._top},
            "/status": {"GET": self._status},
            "/searches": {"POST": self._post_searches},
            "/rules": {"GET": self._rules, "POST": self._add_rules, "DELETE": self._remove_rules},
            "/forget": {"POST": self._forget},
            "/reports": {"GET": self._report},
        }

    async def _top(self, scope: Any, _: Any) -> Answer:
        given = parameters_of(scope.query_string)
        mirror = await self._follower.catch_up()
        grams = mirror.segment(given.get("segment") or DEFAULT_SEGMENT).top(
            given.get("kind") or "query",
            given.get("prefix", ""),
            limit_of(given, _MAX_TOP),
            window=window_of(mirror, given),
        )
        return private_json({"grams": grams})

    async def _status(self, *_: Any) -> Answer:
        # In this order, so that lookups here already show all that `read` counts.
        tally = await tally_of(self._store)
        await asyncio.wait([_quietly(self._follower.catch_up())], timeout=_STATUS_WAIT_S)
        mirror = self._follower.mirror
        shown, segments = (mirror.size(), mirror.segment_names()) if mirror else (0, [])
        status = await status_of(self._store, self._settings, tally, shown, segments)
        status.kafka = self._broker or status.kafka
        return private_json(status)

    async def _post_searches(self, scope: Any, protocol: Any) -> Answer:
        body = await read_body(scope, protocol, MAX_BODY_BYTES)
        return private_json(await self._posting.post(body), 202)

    async def _rules(self, *_: Any) -> Answer:
        await self._store.refresh()
        return private_json(rules.listed(self._store))

    async def _add_rules(self, scope: Any, protocol: Any) -> Answer:
        return await self._add(rules.parse_rules(await read_body(scope, protocol, MAX_BODY_BYTES)))

    async def _remove_rules(self, scope: Any, protocol: Any) -> Answer:
        given = rules.parse_rules(await read_body(scope, protocol, MAX_BODY_BYTES))
        await rules.remove_rules(self._store, given)
        await self._follower.step()
        return private_json({"removed": len(given)})

    async def _forget(self, scope: Any, protocol: Any) -> Answer:
        problem = 'expected {"user": …} or {"text": …}'
        try:
            asked = msgspec.json.decode(
                await read_body(scope, protocol, MAX_BODY_BYTES), type=_Forget
            )
        except (ValueError, RecursionError) as error:
            raise QuerygramError(f"{problem}: {error}") from None
        if asked.text is not None and asked.user is None:
            return await self._add([Rule("forget-text", asked.text, asked.segment)])
        if asked.user is None or asked.text is not None or asked.segment:
            raise QuerygramError(problem)
        return await self._add(
            [await rules.rule_to_forget(self._store, self._settings, str(asked.user))]
        )

    async def _add(self, given: list[Rule]) -> Answer:
        added = await rules.add_rules(self._store, given)
        await self._follower.step()
        return private_json(added)

    async def _report(self, scope: Any, _: Any) -> Answer:
        from consumers.http.reports import REPORT_NAMES, report

        name = scope.path.removeprefix("/reports").removeprefix("/")
        if not name:
            return private_json({"reports": REPORT_NAMES})
        given, mirror = parameters_of(scope.query_string), await self._follower.catch_up()
        return private_json(await asyncio.to_thread(report, name, given, mirror))


def _quietly(work: Awaitable[object]) -> "asyncio.Task[None]":
    async def run() -> None:
        with suppress(QuerygramError):
            await work

    return asyncio.create_task(run())
