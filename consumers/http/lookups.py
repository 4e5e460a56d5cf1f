"""The public lookups. Each is answered from the index, without a pause."""

import re
from binascii import a2b_qp
from collections.abc import Callable
from time import perf_counter

from consumers.http.exchange import (
    ANY_ORIGIN,
    JSON,
    PRIVATE,
    PUBLIC,
    RefusalError,
    encode,
    has_token,
    header_lines,
)
from consumers.metrics import declared as metrics
from consumers.metrics.lookups import RouteMetrics
from stream.core.errors import UnavailableError
from stream.core.settings import Settings
from stream.index.index import Index
from stream.index.reader import IndexReader
from stream.suggest.options import Options
from stream.suggest.segment import SegmentLookup

SUGGESTIONS_JSON = "application/x-suggestions+json"

# The index is confirmed about ten times a second, so this is an outage whatever stale_for says.
_LEAST_STALE_S = 2.0
_MOST_REMEMBERED = 4_096
_LONGEST_LINE = 2_048
_MOST_PARAMETERS = 20
# How the JSON of an answer with no result ends.
_EMPTY = (b"[]}", b"[]]")

# A request line, cut into `q`, `previous` and the rest. The rest is the same for most requests.
_TEXT = rb"([!$'-<>-~]*+(?:%[0-9A-Fa-f]{2}[!$'-<>-~]*+)*)"
_OTHER = rb"(?!q=|previous=)\w++=[!$%'-~]*+"
_SPLIT_LINE = re.compile(
    rb"GET (/[a-z]++(?![^?])(?:[?&]%(other)b)*)(?:[?&]previous=%(text)b)?(?:[?&]q=%(text)b)?"
    rb"((?:&%(other)b)*)(?:&previous=%(text)b((?:&%(other)b)*))?"
    % {b"text": _TEXT, b"other": _OTHER}
).fullmatch
OPTIONS = "limit|segment|window|model|type|category|categories|highlight|explain"
# Any other parameter, such as a number that defeats caches, changes nothing.
_IGNORED = re.compile(rb"[?&](?!(?:%b)=)\w++=[\w.-]*+(?![^&])" % OPTIONS.encode())
_MOST_IGNORED = 4
# Percent-encoding is quoted-printable with another mark, which the standard library decodes in C.
_AS_QUOTED_PRINTABLE = bytes.maketrans(b"%+", b"= ")

# Given the segment, the typed text, the previous search and the options: the JSON.
Route = Callable[[SegmentLookup, bytes, bytes, Options], bytes]


def _next(lookup: SegmentLookup, typed: bytes, _: bytes, options: Options) -> bytes:
    text = typed.decode()
    found = lookup.next_words(text, options.limit, window=options.window, model=options.model)
    return encode({"query": text, "words": found})


def _trending(lookup: SegmentLookup, typed: bytes, _: bytes, options: Options) -> bytes:
    text = typed.decode()
    found = lookup.trending(text, options.limit, window=options.window, explain=options.explain)
    return encode({"query": text, "suggestions": found})


def _opensearch(lookup: SegmentLookup, typed: bytes, _: bytes, options: Options) -> bytes:
    text = typed.decode()
    found = lookup.suggestions(text, "", options)
    return encode([text, [suggestion.text for suggestion in found]])


ROUTES: dict[str, Route] = {
    "suggest": SegmentLookup.suggest_json,
    "next": _next,
    "trending": _trending,
    "opensearch": _opensearch,
}


class Question:
    """All that a lookup asks but its texts, once it has been checked."""

    def __init__(
        self, route: str, segment: str, options: Options, is_public: bool, metrics: RouteMetrics
    ) -> None:
        self.look_up = ROUTES[route]
        self.segment, self.options, self.is_public = segment, options, is_public
        self.metrics = metrics
        self.media_type = SUGGESTIONS_JSON if route == "opensearch" else JSON
        self.headers = PUBLIC if is_public else {**ANY_ORIGIN, **PRIVATE}
        self.head = header_lines({"content-type": self.media_type, **self.headers})


class Lookups:
    def __init__(self, reader: IndexReader, settings: Settings) -> None:
        self._reader = reader
        self._settings = settings
        self._stale_for_s = max(settings.stale_for, _LEAST_STALE_S)
        self._metrics = {route: RouteMetrics(route) for route in ROUTES}
        # By the request line without its texts. They hold for as long as `_index` is served.
        self._questions: dict[bytes, Question] = {}
        self._index: Index | None = None

    def refresh(self) -> None:
        """Take up what the builder has published."""
        self._reader.refresh()
        self._follow_reader()
        self.publish_metrics()

    def index(self) -> Index:
        self._follow_reader()
        if self._index:
            return self._index
        if self._reader.index is None:
            raise UnavailableError("the counts are still being loaded from Redis")
        raise UnavailableError(
            f"Redis or the builder has been unavailable for over {self._stale_for_s:g} s "
            "(stale_for)"
        )

    def index_for(self, route: str) -> Index:
        try:
            return self.index()
        except UnavailableError:
            self._metrics[route].failed.inc()
            raise

    def question(self, route: str, segment: str, options: Options, authorization: str) -> Question:
        is_public = segment in self._settings.public_segments
        if not (is_public or self._may_see(segment, authorization)):
            raise RefusalError(
                403, "this segment isn't public: list it in public_segments, or send a token for it"
            )
        return Question(route, segment, options, is_public, self._metrics[route])

    def remember(self, target: bytes, question: Question) -> None:
        """From now on, URLs that differ from this one only in their texts are answered at once."""
        is_short = len(target) <= _LONGEST_LINE and target.count(b"&") < _MOST_PARAMETERS
        if is_short and (match := _SPLIT_LINE(b"GET " + target)):
            if len(self._questions) >= _MOST_REMEMBERED:
                self._questions.clear()
            start, _, _, middle, _, end = match.groups(b"")
            self._questions[_without_ignored(start + middle + end, target)] = question

    def answer(self, index: Index, question: Question, text: bytes, previous: bytes) -> bytes:
        started = perf_counter()
        body = question.look_up(index.segment(question.segment), text, previous, question.options)
        question.metrics.seconds.append(perf_counter() - started)
        if body.endswith(_EMPTY):
            question.metrics.empty += 1
        return body

    def answer_at_once(self, line: bytes, authorization: str) -> tuple[bytes, bytes] | None:
        """The headers and the body for a request line, or None if the routes must see it."""
        if len(line) > _LONGEST_LINE or not (match := _SPLIT_LINE(line)):
            return None
        start, previous_before, text, middle, previous, end = match.groups(b"")
        rest, index = start + middle + end, self._index
        question = self._questions.get(rest) or self._questions.get(_without_ignored(rest, line))
        if question is None or index is None or (previous and previous_before):
            return None
        if not (question.is_public or self._may_see(question.segment, authorization)):
            return None
        text = a2b_qp(text.translate(_AS_QUOTED_PRINTABLE))
        if previous := previous or previous_before:
            previous = a2b_qp(previous.translate(_AS_QUOTED_PRINTABLE))
        try:
            if not (text.isascii() and previous.isascii()):
                text.decode(), previous.decode()
            return question.head, self.answer(index, question, text, previous)
        except Exception:
            # The route will meet the same fault, and report it.
            return None

    def publish_metrics(self) -> None:
        for route in self._metrics.values():
            route.publish()
        if index := self._reader.index:
            metrics.staleness.set(self._reader.age_s())
            metrics.shown_grams.set(index.size())

    def _follow_reader(self) -> None:
        index = self._reader.index
        if index and self._reader.age_s() > self._stale_for_s:
            index = None
        # A question holds its window's number, which another config may not have.
        if not (index and self._index and index.config == self._index.config):
            self._questions.clear()
        self._index = index

    def _may_see(self, segment: str, authorization: str) -> bool:
        tokens = self._settings.token, self._settings.segment_tokens.get(segment)
        return any(has_token(authorization, token) for token in tokens)


def _without_ignored(rest: bytes, url: bytes) -> bytes:
    """A second question mark is part of a value, where it could pass for a parameter's start."""
    return _IGNORED.sub(b"", rest, _MOST_IGNORED) if url.count(b"?") == 1 else rest
