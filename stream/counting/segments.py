"""Keeps the number of segments within its limit."""

import time
from collections import defaultdict

from stream.core.search import DEFAULT_SEGMENT, MAX_SEGMENTS
from stream.counting.intake import Accepted
from stream.store import keys, scripts
from stream.store.shards import Shards

# How long a segment's place may go without renewal, beyond the longest window.
_RENEWAL_S = 60
_PLACES_PER_VOTER = 10
_VOTERS_ASKED = 5
_SEGMENTS_PER_CALL = 200
_REFUSED, _WITHOUT_PLACE, _PLACED = range(3)


class Segments:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards
        self._placed = {DEFAULT_SEGMENT}
        self._renewed_at = 0.0

    async def admit(self, batches: list[list[Accepted]]) -> set[str]:
        """The segments in which these searches may count."""
        if time.monotonic() - self._renewed_at > _RENEWAL_S:
            self._placed, self._renewed_at = {DEFAULT_SEGMENT}, time.monotonic()
        placed, shards = self._placed, self._shards
        voters: defaultdict[str, set[bytes]] = defaultdict(set)
        for search in [s for batch in batches for s in batch if s.segment not in placed]:
            if len(voters[search.segment]) < _VOTERS_ASKED:
                voters[search.segment].add((search.user or search.voter)[:3])
        admitted, new = set(placed), list(voters)
        for at in range(0, len(new), _SEGMENTS_PER_CALL):
            part = new[at : at + _SEGMENTS_PER_CALL]
            answers = await shards.connection.run(
                scripts.ADMIT_SEGMENTS,
                keys.segment_keys(shards.generation),
                *(MAX_SEGMENTS, _PLACES_PER_VOTER, shards.windows_s[-1] + _RENEWAL_S),
                *(value for name in part for value in (name.encode(), b"".join(voters[name]))),
            )
            for name, answer in zip(part, answers, strict=True):
                if answer != _REFUSED:
                    admitted.add(name)
                if answer == _PLACED:
                    placed.add(name)
        return admitted
