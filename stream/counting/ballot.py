"""Gathers the votes of many searches by gram, so that Redis touches each gram once."""

import asyncio
from collections.abc import Container

from stream.core.search import DEFAULT_SEGMENT, Reason
from stream.counting.analyzer import Analyzer, Text
from stream.counting.flood import FloodGuard
from stream.counting.intake import Accepted
from stream.store.checkpoint import COUNTED, Tally
from stream.store.ticks import EPOCH_MS, TICK_BYTES, TICK_MS

_TEXTS_PER_PAUSE = 2_000


class Ballot:
    def __init__(self, analyzer: Analyzer, segments: Container[str], oldest_ms: int) -> None:
        self._analyzer = analyzer
        self._segments = segments
        self._oldest_ms = oldest_ms
        self._by_text: dict[Text, tuple[tuple[str, ...], list[bytes]]] = {}

    def add(self, searches: list[Accepted], flood: FloodGuard, tally: Tally) -> None:
        by_text, known, oldest_ms = self._by_text, self._analyzer.known, self._oldest_ms
        forgotten, allows = self._analyzer.forgotten_users, flood.allows
        counted = 0
        for search in searches:
            query, user, time_ms = search.query, search.user, search.time_ms
            text: Text = query
            if time_ms <= oldest_ms:
                tally[Reason.TOO_OLD] += 1
                continue
            if user in forgotten:
                tally[Reason.FORGOTTEN] += 1
                continue
            if user and not allows(user, query, time_ms):
                tally[Reason.FLOOD] += 1
                continue
            if search.segment != DEFAULT_SEGMENT or not search.found:
                if search.segment not in self._segments:
                    tally[Reason.TOO_MANY_SEGMENTS] += 1
                    continue
                text = (query, search.segment, search.found)
            vote = ((time_ms - EPOCH_MS) // TICK_MS).to_bytes(TICK_BYTES) + search.voter
            if entry := by_text.get(text):
                entry[1].append(vote)
            else:
                names = known.get(text) or self._analyzer.learn(text)
                if isinstance(names, str):
                    tally[names] += 1
                    continue
                by_text[text] = names, [vote]
            counted += 1
        tally[COUNTED] += counted

    async def votes(self) -> dict[str, bytes]:
        """Each gram's votes, by its stored name."""
        by_gram: dict[str, bytes] = {}
        for number, (names, votes) in enumerate(self._by_text.values()):
            joined = b"".join(votes)
            for name in names:
                by_gram[name] = by_gram.get(name, b"") + joined
            if number % _TEXTS_PER_PAUSE == 0:
                await asyncio.sleep(0)
        return by_gram
