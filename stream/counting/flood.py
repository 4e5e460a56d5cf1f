"""Caps what one voter can add to Redis."""

from collections.abc import Hashable

from stream.counting.intake import HALF_HOUR_MS, Accepted, Shared

# A user's different searches in a day may hold this many characters, each counting at least
# _LEAST_CHARS: 2,000 ordinary searches, or ten of the longest.
_DAILY_CHARS = 200_000
_LEAST_CHARS = 100
_DAY_MS = 86_400_000
# Below this a user's repeats are charged too, which saves remembering everybody's searches.
_UNWATCHED_CHARS = 5_000
_MOST_ACCOUNTS = 200_000

# A shared voter speaks for many people, so it has more for each half hour, and a search of
# ordinary length costs it little. A site that names no users has all its searches under one.
_SHARED_CHARS = 400_000
_ORDINARY_CHARS = {Shared.UNNAMED: 20, Shared.HALF_HOUR: 2}
_MOST_SHARED_ACCOUNTS = 8


class FloodGuard:
    def __init__(self, longest_window_s: int) -> None:
        self._period_ms = min(_DAY_MS, longest_window_s * 1000)
        self._spent: dict[int, dict[bytes, int]] = {}
        self._seen: dict[tuple[int, bytes], set[int]] = {}
        self._shared: dict[tuple[int, bytes], tuple[int, set[int]]] = {}

    def allows(self, user: bytes, text: Hashable, size: int, time_ms: int) -> bool:
        period = time_ms // self._period_ms
        accounts = self._spent.get(period)
        if accounts is None:
            accounts = self._spent[period] = {}
        spent = accounts.get(user, 0) + (size if size > _LEAST_CHARS else _LEAST_CHARS)
        if spent > _UNWATCHED_CHARS:
            seen = self._seen.setdefault((period, user), set())
            if hash(text) in seen:
                return True
            if spent > _DAILY_CHARS + _UNWATCHED_CHARS:
                return False
            seen.add(hash(text))
        accounts[user] = spent
        return True

    def allows_anonymous(self, search: Accepted, text: Hashable) -> bool:
        if search.shared is None:
            return True
        account = search.time_ms // HALF_HOUR_MS, search.voter
        spent, seen = self._shared.pop(account, (0, set()))
        if hash(text) not in seen:
            size = len(search.query)
            cost = size if size > _LEAST_CHARS else _ORDINARY_CHARS[search.shared]
            if spent + cost <= _SHARED_CHARS:
                spent += cost
                seen.add(hash(text))
        self._shared[account] = spent, seen
        if len(self._shared) > _MOST_SHARED_ACCOUNTS:
            del self._shared[next(iter(self._shared))]
        return hash(text) in seen

    def tidy(self, oldest_ms: int) -> None:
        """Forget periods that have left every window and, if there are too many, light users."""
        first = oldest_ms // self._period_ms
        if any(period < first for period in self._spent):
            self._spent = {period: a for period, a in self._spent.items() if period >= first}
            self._seen = {key: seen for key, seen in self._seen.items() if key[0] >= first}
        if sum(map(len, self._spent.values())) > _MOST_ACCOUNTS + len(self._seen):
            heavy: dict[int, dict[bytes, int]] = {}
            for period, user in self._seen:
                heavy.setdefault(period, {})[user] = self._spent[period].get(user, 0)
            self._spent = heavy
