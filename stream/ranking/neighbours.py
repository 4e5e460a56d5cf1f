"""What the shown grams tell about the surroundings of an n-gram.

Changes arrive in any order, so a gram may be shown before the shorter ones in it. Those get their
numbers all the same, and keep them for as long as a longer gram needs them.
"""

import numpy as np

from stream.core.gram import MAX_ORDER, QUERY, Gram, Numbers
from stream.ranking.table import NOTHING, Column, Table, whole

# The n-gram of no words, which every word follows.
EMPTY = "0"
_SHORTER_KIND = {str(order + 1): str(order) for order in range(1, MAX_ORDER)}


class Neighbours:
    def __init__(self, table: Table, windows: int, views: int) -> None:
        self._table = table
        # An n-gram without its last word, and without its first. A query's `end` is its last word.
        self.start, self.end = table.new_column(), table.new_column()
        # In each view, the weight of the n-grams that lengthen this one to the right.
        self.followed = [table.new_column() for _ in range(views)]
        # The votes for those that lengthen it to the left, in the longest window, but for one vote
        # of each: these say nothing of a new context.
        self.preceded = table.new_column()
        # For a word, the votes for the whole searches that end on it.
        self.ended = table.new_column()
        # Kneser-Ney's count in each window: how many different words come before it. Only n-grams
        # at the floor are counted, so `a pills`, `b pills` and `c pills` from one user do nothing
        # for `pills`. The start of a search and all words under the floor stand together as one.
        self.predecessors = [table.new_column() for _ in range(windows)]
        # A hint: the n-gram that lengthens it and had most of that weight, when it last changed.
        self.sequel = table.new_column()
        self._holders = table.new_column()

    def hold(self, gram: Gram) -> int:
        """The gram's number, which stays its own until it is let go of."""
        number = self._table.numbers.get(gram)
        if number is None:
            start = end = NOTHING
            if kind := _SHORTER_KIND.get(gram[0]):
                start = self.hold(kind + gram[1 : gram.rfind(" ")])
                end = self.hold(kind + gram[gram.find(" ") + 1 :])
            elif gram[0] == QUERY:
                end = self.hold("1" + gram[gram.rfind(" ") + 1 or 1 :])
            elif gram[0] == "1":
                start = self.hold(EMPTY)
            number = self._table.add(gram)
            self.start[number], self.end[number] = start, end
        self._holders[number] += 1
        return number

    def let_go(self, number: int) -> None:
        self._holders[number] -= 1
        if not self._holders[number]:
            self._table.remove(number)
            if start := self.start[number]:
                self.let_go(start)
            if end := self.end[number]:
                self.let_go(end)

    def change(self, numbers: Numbers, old: list[Numbers], new: list[Numbers]) -> None:
        """Take grams' weights in each view, where the windows' views come first."""
        start, end = whole(self.start)[numbers], whole(self.end)[numbers]
        for followed, before, after in zip(self.followed, old, new, strict=True):
            _add(followed, start, after - before)
        ngram_end = np.where(start, end, NOTHING)
        for predecessors, before, after in zip(self.predecessors, old, new, strict=False):
            step = np.sign(after) - np.sign(before)
            _add(predecessors, numbers, step)
            _add(predecessors, ngram_end, step)
        longest = len(self.predecessors) - 1
        before, after = old[longest], new[longest]
        leads = 2 * after > whole(self.followed[longest])[start]
        whole(self.sequel)[start[leads]] = numbers[leads]
        _add(self.preceded, ngram_end, np.maximum(after, 1) - np.maximum(before, 1))
        _add(self.ended, end - ngram_end, after - before)


def _add(sums: Column, numbers: Numbers, steps: Numbers) -> None:
    np.add.at(whole(sums), numbers, steps)
    sums[NOTHING] = 0
