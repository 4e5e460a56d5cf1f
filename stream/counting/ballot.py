"""Gathers the votes of many searches, so that Redis touches each gram once."""

from collections import defaultdict
from collections.abc import Container
from itertools import count

from stream.core.search import DEFAULT_SEGMENT, Reason
from stream.counting.analyzer import Analyzer, Text
from stream.counting.flood import FloodGuard
from stream.counting.intake import Accepted
from stream.store.checkpoint import COUNTED, Tally
from stream.store.portions import Votes


class Ballot:
    def __init__(self, analyzer: Analyzer, segments: Container[str], oldest_ms: int) -> None:
        self._analyzer = analyzer
        self._segments = segments
        self._oldest_ms = oldest_ms
        self._votes = Votes([], [], [], [], [], [])
        self._text_numbers: dict[Text, int] = {}
        self._gram_numbers: defaultdict[str, int] = defaultdict(count().__next__)

    def add(self, searches: list[Accepted], flood: FloodGuard, tally: Tally) -> None:
        numbers, known, oldest_ms = self._text_numbers, self._analyzer.known, self._oldest_ms
        forgotten, allows = self._analyzer.forgotten_users, flood.allows
        _, grams, sizes, texts, times_ms, voters = self._votes
        number_of_gram, counted = self._gram_numbers.__getitem__, len(texts)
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
            number = numbers.get(text)
            if number is None:
                names = known.get(text) or self._analyzer.learn(text)
                if isinstance(names, str):
                    tally[names] += 1
                    continue
                number = numbers[text] = len(sizes)
                grams += map(number_of_gram, names)
                sizes.append(len(names))
            texts.append(number)
            times_ms.append(time_ms)
            voters.append(search.voter)
        tally[COUNTED] += len(texts) - counted

    def votes(self) -> Votes:
        return self._votes._replace(names=list(self._gram_numbers))
