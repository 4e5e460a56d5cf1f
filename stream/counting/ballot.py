"""Gathers the votes of many searches, so that Redis touches each gram once."""

from collections import defaultdict
from collections.abc import Container, Iterable
from itertools import count

from stream.core.gram import PICK, QUERY
from stream.core.search import DEFAULT_SEGMENT, Reason
from stream.counting.analyzer import Analyzer, Text
from stream.counting.flood import FloodGuard
from stream.counting.intake import Accepted
from stream.store.batches import Votes
from stream.store.checkpoint import COUNTED, Tally

# A write takes about 60 bytes of memory for each vote, and five times that for each different gram.
_MOST_VOTES, _VOTES_PER_GRAM = 3_500_000, 5


class _Box:
    def __init__(self) -> None:
        self.votes = Votes([], [], [], [], [], [])
        self.text_numbers: dict[object, int] = {}
        self.gram_numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._weighed = self._vote_count = 0

    def add(self, text: object, names: Iterable[str], time_ms: int, voter: bytes) -> None:
        votes = self.votes
        if text not in self.text_numbers:
            self.text_numbers[text], before = len(votes.sizes), len(votes.grams)
            votes.grams.extend(map(self.gram_numbers.__getitem__, names))
            votes.sizes.append(len(votes.grams) - before)
        votes.texts.append(self.text_numbers[text])
        votes.times_ms.append(time_ms)
        votes.voters.append(voter)

    def weight(self) -> int:
        """The memory that writing these would take, in votes."""
        texts = self.votes.texts
        self._vote_count += sum(map(self.votes.sizes.__getitem__, texts[self._weighed :]))
        self._weighed = len(texts)
        return self._vote_count + _VOTES_PER_GRAM * len(self.gram_numbers)

    def close(self) -> Votes:
        return self.votes._replace(names=list(self.gram_numbers))


class Ballot:
    def __init__(self, analyzer: Analyzer, segments: Container[str], oldest_ms: int) -> None:
        self.counted: list[Accepted] = []
        self._analyzer = analyzer
        self._segments = segments
        self._oldest_ms = oldest_ms
        self._typed, self._picked = _Box(), _Box()

    def add(self, searches: list[Accepted], flood: FloodGuard | None, tally: Tally) -> None:
        box, known, oldest_ms = self._typed, self._analyzer.known, self._oldest_ms
        forgotten, counted = self._analyzer.forgotten_users, self.counted
        _, grams, sizes, texts, times_ms, voters = box.votes
        numbers, number_of_gram = box.text_numbers, box.gram_numbers.__getitem__
        before = len(counted)
        for search in searches:
            query, user, time_ms = search.query, search.user, search.time_ms
            text: Text = query
            if time_ms <= oldest_ms:
                tally[Reason.TOO_OLD] += 1
                continue
            if user in forgotten:
                tally[Reason.FORGOTTEN] += 1
                continue
            if search.segment != DEFAULT_SEGMENT or not search.found or search.category:
                if search.segment not in self._segments:
                    tally[Reason.TOO_MANY_SEGMENTS] += 1
                    continue
                text = (query, search.segment, search.found, search.category)
            if flood and not (
                flood.allows(user, text, len(query), time_ms)
                if user
                else flood.allows_anonymous(search, text)
            ):
                tally[Reason.FLOOD] += 1
                continue
            number = None if search.picked else numbers.get(text)
            if number is None:
                names = known.get(text) or self._analyzer.learn(text)
                if isinstance(names, str):
                    tally[names] += 1
                    continue
                if search.picked:
                    self._add_pick(search, text, names)
                    continue
                # As _Box.add does, written out since it runs for every search.
                number = numbers[text] = len(sizes)
                grams += map(number_of_gram, names)
                sizes.append(len(names))
            texts.append(number)
            times_ms.append(time_ms)
            voters.append(search.voter)
            counted.append(search)
        tally[COUNTED] += len(counted) - before

    def is_full(self) -> bool:
        return self._typed.weight() + self._picked.weight() >= _MOST_VOTES

    def votes(self) -> Votes:
        return self._typed.close()

    def picks(self) -> Votes:
        """Votes that only grams at the floor get."""
        return self._picked.close()

    def _add_pick(self, search: Accepted, text: Text, names: tuple[str, ...]) -> None:
        self.counted.append(search)
        # Dated outside every window but the longest, its votes can't make a trend.
        time_ms = search.time_ms - self._analyzer.pick_age_ms
        if time_ms > self._oldest_ms:
            self._picked.add(text, names, time_ms, search.voter)
            if names[0][0] == QUERY:
                self._typed.add((PICK, names[0]), [PICK + names[0][1:]], time_ms, search.voter)
