"""Made-up searches, and the counts that they must give."""

import itertools
import random
import time
from collections import defaultdict

from tests.support.reference import grams_of

WINDOWS = "20s,1h,1d,30d"
# For each window but the first, ages that are in it and stay clear of its edges for half an hour.
_AGES_S = [(0, 1_200), (2 * 3_600, 20 * 3_600), (2 * 86_400, 25 * 86_400)]
_SYLLABLES = [a + b for a in "bdgklmnrvz" for b in "aeiou"]


def _zipf(n):
    return list(itertools.accumulate(1 / rank for rank in range(1, n + 1)))


class Traffic:
    def __init__(self, seed, searches):
        self._chance = chance = random.Random(seed)
        words = ["".join(chance.choices(_SYLLABLES, k=3)) + "x" for _ in range(5_000)]
        weights = _zipf(len(words))
        self._queries = [
            " ".join(chance.choices(words, cum_weights=weights, k=chance.randint(1, 4)))
            for _ in range(searches // 10)
        ]
        self._weights = _zipf(len(self._queries))
        self._users = searches // 4
        self._last_times = {}
        # For each query, each voter's shortest window.
        self._voters = defaultdict(dict)
        self._forgotten_users, self._forgotten_words = set(), set()

    def searches(self, number):
        """Returns messages: one for each search, and for some the keystrokes before it."""
        chance, messages = self._chance, []
        for query in chance.choices(self._queries, cum_weights=self._weights, k=number):
            window = chance.randrange(len(_AGES_S))
            # Some are new, so that expiry is at work throughout.
            is_new = window == 0 and chance.random() < 0.5
            at = time.time() - (0 if is_new else chance.uniform(*_AGES_S[window]))
            user = f"u{chance.randrange(self._users)}"
            while abs(at - self._last_times.get(user, 0)) < 5:
                user = f"u{chance.randrange(self._users)}"
            self._last_times[user] = at
            texts = [query[:2], query[:5], query] if chance.random() < 0.03 else [query]
            messages += [{"query": text, "user": user, "time": at} for text in texts]
            voters = self._voters[query]
            voters[user] = min(window, voters.get(user, window))
        return messages

    def forget_a_user(self):
        self._forgotten_users.add(user := self._chance.choice(list(self._last_times)))
        return user

    def forget_a_word(self):
        query = self._chance.choice(list(self._voters))
        self._forgotten_words.add(word := self._chance.choice(query.split()))
        return word

    def expected(self):
        """Each gram's counts, once the shortest window has emptied."""
        queries_of = defaultdict(list)
        for query in self._voters:
            for gram in grams_of(query) if self._forgotten_words.isdisjoint(query.split()) else ():
                queries_of[gram].append(query)

        def count(queries, window):
            users = {u for q in queries for u, w in self._voters[q].items() if w <= window}
            return len(users - self._forgotten_users)

        return {
            gram: (0, *(count(queries, window) for window in range(len(_AGES_S))))
            for gram, queries in queries_of.items()
            if count(queries, len(_AGES_S))
        }
