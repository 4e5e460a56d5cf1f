"""The definition of a count, written as plainly as it can be, for texts of lower-case words."""

from collections import defaultdict
from typing import NamedTuple


class Vote(NamedTuple):
    query: str
    voter: object
    time_ms: int


def grams_of(query, order=3):
    words = query.split()
    runs = (words[i : i + n] for n in range(1, order + 1) for i in range(len(words) - n + 1))
    return {"q" + " ".join(words), *(f"{len(run)}{' '.join(run)}" for run in runs)}


def counts(votes, since_ms, grams=grams_of):
    """For each gram, its number of different voters after a time."""
    voters = defaultdict(set)
    for vote in votes:
        if vote.time_ms > since_ms:
            for gram in grams(vote.query):
                voters[gram].add(vote.voter)
    return {gram: len(own) for gram, own in voters.items()}


def assert_matches(found, votes, now_ms, window_s):
    """A vote counts for its whole window, and at most 1/60 of it (or 1 s) longer."""
    start_ms = now_ms - window_s * 1000
    least = counts(votes, start_ms)
    most = counts(votes, start_ms - max(1000, window_s * 1000 / 60))
    for gram in {*found, *most}:
        assert least.get(gram, 0) <= found.get(gram, 0) <= most.get(gram, 0), (gram, window_s)
