"""Folds the searches that a box sends while its user types into one."""

from stream.counting.intake import Accepted
from stream.rules.personal import holds_personal_data
from stream.store.checkpoint import Typing
from stream.text.keystrokes import is_typed_on, keys_of


class Keystrokes:
    """Searches are `link`ed as they arrive, and `settle`d later, in the same order."""

    def __init__(self, settle_ms: float, typing: list[Typing]) -> None:
        self._settle_ms = settle_ms
        self._latest: dict[bytes, Accepted] = {}
        # For each user whose last settled search was continued: the longest text so far.
        self._longest = {run.user: (run.query, run.found) for run in typing}

    def link(self, searches: list[Accepted]) -> bool:
        """Mark the searches that these continue. Returns whether any of these may be continued."""
        if not self._settle_ms:
            return False
        latest, waits = self._latest, False
        for search in searches:
            if user := search.user:
                waits = True
                last = latest.get(user)
                latest[user] = search
                if last and abs(search.time_ms - last.time_ms) <= self._settle_ms:
                    same_box = last.segment == search.segment
                    last.continued = same_box and is_typed_on(last.query, search.query)
        return waits

    def settle(self, searches: list[Accepted]) -> list[Accepted]:
        """Those that end a run of keystrokes, each with the text that counts."""
        if not self._settle_ms:
            return searches
        latest, longest_of, ended = self._latest, self._longest, []
        for search in searches:
            if user := search.user:
                longest = longest_of.pop(user, None) if longest_of else None
                if search.continued:
                    kept = longest and _erased_to(longest[0], search.query)
                    longest_of[user] = longest if longest and kept else (search.query, search.found)
                    continue
                if latest.get(user) is search:
                    del latest[user]
                if longest and _mostly_erased(longest[0], search.query):
                    search.query, search.found = longest
            ended.append(search)
        return ended

    def typing(self) -> list[Typing]:
        """What a restart needs, to fold the unsettled searches as we would."""
        return [
            Typing(user, query, found)
            for user, (query, found) in self._longest.items()
            if not holds_personal_data(query)
        ]


def _erased_to(longest: str, text: str) -> bool:
    return keys_of(longest).startswith(keys_of(text))


def _mostly_erased(longest: str, text: str) -> bool:
    return 2 * len(keys_of(text)) < len(keys_of(longest)) and _erased_to(longest, text)
