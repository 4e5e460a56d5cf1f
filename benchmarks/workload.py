"""Searches to send: real queries, drawn by Zipf's law, from random users."""

import gzip
import json
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from urllib.parse import quote_plus

import numpy as np

SEARCHES_PER_USER = 4
# A user, and a query.
Search = tuple[int, str]
_quoted = cache(json.dumps)


def read_queries(path: Path, encoding: str) -> list[str]:
    """One query a line, after an optional `number:` as in TREC's files."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding=encoding) as lines:
        queries = (re.sub(r"^\d+:", "", line).strip() for line in lines)
        return [query for query in queries if query]


class Workload:
    """The query of rank r has weight 1/r. A twentieth of the queries are `novel`: never sent."""

    def __init__(self, queries: Iterable[str], searches: int) -> None:
        different = sorted(set(queries))
        random.Random(0).shuffle(different)
        held_out = max(1, len(different) // 20)
        self.novel, self.queries = different[:held_out], different[held_out:]
        self.users = searches // SEARCHES_PER_USER
        weights = 1 / np.arange(1, len(self.queries) + 1)
        self._chances = weights / weights.sum()

    def searches(self, seed: int = 0, scale: int = 1) -> Iterator[Search]:
        """An endless stream, from `scale` times the usual number of users."""
        generator = np.random.default_rng(seed)
        while True:
            ranks = generator.choice(len(self.queries), 50_000, p=self._chances).tolist()
            users = generator.integers(self.users * scale, size=len(ranks)).tolist()
            yield from zip(users, map(self.queries.__getitem__, ranks), strict=True)

    def later_queries(self, seed: int) -> list[str]:
        """The queries of further searches by the same crowd. Popular ones recur, as they do."""
        return [query for _, query in islice(self.searches(seed), 10_000)]

    def titles(self, count: int) -> Iterator[str]:
        """Like a shop's: a query, a few more of the queries' words, and a model number."""
        chance = random.Random(0)
        words = [word for query in self.queries for word in query.split()]
        for _ in range(count):
            code = f"{chance.choice('ABCDEFGHKMX')}{chance.randrange(10_000)}"
            more = chance.choices(words, k=chance.randint(2, 6))
            yield " ".join([chance.choice(self.queries), *more, code])


def message(user: int, query: str, segment: str | None = None) -> bytes:
    more = f',"segment":"{segment}"' if segment else ""
    return f'{{"query":{_quoted(query)},"user":"u{user}"{more}}}'.encode()


def key(user: int) -> bytes:
    return b"u%d" % user


def keystrokes(queries: Sequence[str]) -> list[str]:
    # Solr's FreeText suggester answers 500 to a text without a letter or digit.
    typed = (query for query in queries if re.match("[A-Za-z0-9]", query))
    return [query[:end] for query in typed for end in range(1, len(query) + 1)]


def lookups(queries: Sequence[str]) -> list[str]:
    """The parameters of each keystroke. A third of the searches name the one before them."""
    return [
        f"q={quote_plus(typed)}"
        + f"&previous={quote_plus(queries[number - 1])}" * (number % 3 == 2)
        for number, query in enumerate(queries)
        for typed in keystrokes([query])
    ]
