"""The routes behind the token."""

import asyncio
from typing import Annotated, Any, Literal

import msgspec
from litestar import Response, delete, get, post
from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler
from litestar.params import PathParameter

from consumers import rules
from consumers.http import parameters as p
from consumers.http import reports
from consumers.http.bodies import json_body, read_body
from consumers.http.exchange import RefusalError, has_token
from consumers.http.openapi import problems
from consumers.http.picks import PickReport
from consumers.http.posting import MAX_BODY_BYTES, Receipt
from consumers.http.resources import Resources
from consumers.status import Status, status_of, tally_of
from stream.core.errors import QuerygramError
from stream.core.search import DEFAULT_SEGMENT
from stream.reports.options import ReportOptions
from stream.reports.report import Report
from stream.reports.snapshot import Snapshot
from stream.reports.top import GramCount, top_grams
from stream.rules.rule import Rule
from stream.store.picks import KEPT_DAYS
from stream.store.totals import totals_of

_STATUS_WAIT_S = 2
_RULE_WAIT_S = 5
_FORGET_SHAPE = '{"user": …} or {"text": …}'


class TopGrams(msgspec.Struct):
    grams: list[GramCount]


class Forget(msgspec.Struct, forbid_unknown_fields=True):
    """A user, or else a text with an optional segment."""

    user: str | int | None = None
    text: str | None = None
    segment: str | None = None


class Removed(msgspec.Struct):
    removed: int


class ReportNames(msgspec.Struct):
    reports: list[str]


async def _check_token(request: ASGIConnection[Any, Any, Any, Any], _: BaseRouteHandler) -> None:
    token = request.app.state.token
    if not token:
        raise RefusalError(403, "this route is off, since no token is set")
    if not has_token(request.headers.get("authorization", ""), token):
        raise RefusalError(401, "this route needs the token, as `Authorization: Bearer TOKEN`")


def _private(tag: str, *statuses: int, **opt: object) -> dict[str, Any]:
    return {
        "guards": [_check_token],
        "security": [{"token": []}],
        "tags": [tag],
        "responses": problems(
            400, 401, 403, 503, *statuses, *((413, 415) if "body" in opt else ())
        ),
        "opt": opt,
    }


@get("/top", **_private("Reports"))
async def top(
    given: p.Given,
    kind: Annotated[str, p.about("`query`, or an n-gram's number of words.")] = "query",
    prefix: p.Prefix = "",
    limit: Annotated[int, p.up_to(100_000)] = 10,
    segment: p.Segment = DEFAULT_SEGMENT,
    window: p.Window = "",
) -> TopGrams:
    """The commonest grams at or over the floor."""
    index = await given.current_index()
    snapshot = Snapshot(index.segment(segment), window or None)
    return TopGrams(top_grams(snapshot, kind, prefix, limit))


@get("/status", **_private("Operations"))
async def status(given: p.Given) -> Status:
    """Health, lag, drops and memory."""
    # In this order, so that lookups here already show all that `read` counts.
    tally = await tally_of(given.store)
    await given.wait_for_index(_STATUS_WAIT_S)
    index = given.reader.index
    shown, segments = (index.size(), index.segment_names()) if index else (0, [])
    answer = await status_of(given.store, given.settings, tally, shown, segments)
    answer.kafka = given.broker or answer.kafka
    return answer


@post("/searches", status_code=202, **_private("Searches", body=Any))
async def post_searches(request: p.AnyRequest, given: p.Given) -> Receipt:
    """Count searches, sent as JSON Lines or JSON. It answers once they are durable."""
    return await given.posting.post(await read_body(request, MAX_BODY_BYTES))


@get("/rules", **_private("Rules"))
async def list_rules(given: p.Given) -> rules.RuleList:
    """Every rule, in the form that POST takes."""
    return await rules.listed_with_progress(given.store)


@post("/rules", status_code=200, **_private("Rules", body=Rule | rules.RuleList))
async def add_rules(request: p.AnyRequest, given: p.Given) -> rules.Added:
    """Add one rule, or a whole export."""
    return await _add(given, rules.parse_rules(await read_body(request, MAX_BODY_BYTES)))


@delete("/rules", status_code=200, **_private("Rules", body=Rule | rules.RuleList))
async def remove_rules(request: p.AnyRequest, given: p.Given) -> Removed:
    """Remove one rule, or several."""
    unwanted = rules.parse_rules(await read_body(request, MAX_BODY_BYTES))
    await rules.remove_rules(given.store, unwanted)
    await given.wait_for_index(_RULE_WAIT_S)
    return Removed(len(unwanted))


@post("/forget", status_code=200, **_private("Rules", body=Forget))
async def forget(request: p.AnyRequest, given: p.Given) -> rules.Added:
    """Remove a user's or a text's votes, and keep them out."""
    asked = await json_body(request, Forget, _FORGET_SHAPE, MAX_BODY_BYTES)
    if asked.text is not None and asked.user is None:
        return await _add(given, [Rule("forget-text", asked.text, asked.segment)])
    if asked.user is None or asked.text is not None or asked.segment is not None:
        raise QuerygramError(f"expected {_FORGET_SHAPE}")
    rule = await rules.rule_to_forget(given.store, given.settings, str(asked.user))
    return await _add(given, [rule])


async def _add(given: Resources, new_rules: list[Rule]) -> rules.Added:
    added = await rules.add_rules(given.store, new_rules)
    await given.wait_for_index(_RULE_WAIT_S)
    return added


@get("/picks", **_private("Picks"))
async def picks(
    given: p.Given,
    days: Annotated[int, p.up_to(KEPT_DAYS)] = 7,
    segment: Annotated[str, p.about("One segment, and not all.")] = "",
) -> PickReport:
    """How often suggestions were taken in the last days (UTC), by variant."""
    return await given.picks.report(days, segment or None)


@get("/reports", **_private("Reports"))
async def report_names(given: p.Given, segment: p.Segment = DEFAULT_SEGMENT) -> ReportNames:
    """The names of the reports that suit a segment."""
    is_expert = given.store.stored.config.syntax_of(segment) == "expert"
    return ReportNames([name for name in reports.REPORT_NAMES if is_expert or name != "strategy"])


@get("/reports/{name:str}", **_private("Reports", 404, also_as="text/csv"))
async def report(
    given: p.Given,
    name: Annotated[str, PathParameter(schema_extra={"enum": list(reports.REPORT_NAMES)})],
    kind: Annotated[str, p.about("`query`, or an n-gram's number of words.")] = "",
    segment: p.Segment = DEFAULT_SEGMENT,
    window: p.Window = "",
    prefix: p.Prefix = "",
    stop_words: Annotated[
        Literal["keep", "drop", "true", "false", "1", "0"],
        p.about("keep (or true, 1) or drop (or false, 0) grams that begin or end with one."),
    ] = "keep",
    group: Annotated[
        Literal["stem", "lemma", ""], p.about("Add up word forms by stem or lemma.")
    ] = "",
    limit: Annotated[int, p.up_to(10_000)] = 10,
    a: Annotated[str, p.about("For compare: a segment or a window.")] = "",
    b: Annotated[str, p.about("For compare: the other.")] = "",
    form: Annotated[Literal["json", "csv"], p.about("json or csv.", name="format")] = "json",
) -> Response[Report]:
    """A report, as `--json` or `--csv` prints it."""
    options = ReportOptions(
        limit=limit,
        prefix=prefix,
        stop_words="keep" if stop_words in ("keep", "true", "1") else "drop",
        group=group or None,
    )
    asked = reports.Asked(name, kind, segment, window or None, a, b, options)
    index = await given.current_index()
    totals = await totals_of(given.store.shards, segment) if asked.has_shares else None
    made = await asyncio.to_thread(reports.report, asked, index, totals)
    return reports.as_csv(name, made) if form == "csv" else Response(made)


ROUTES = [
    top,
    status,
    post_searches,
    list_rules,
    add_rules,
    remove_rules,
    forget,
    picks,
    report_names,
    report,
]
