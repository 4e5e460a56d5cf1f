"""What the shown grams tell about the surroundings of an n-gram, in the longest window."""

from stream.core.gram import MAX_ORDER, QUERY, Counts, Gram

_SHORTER_KIND = {str(order + 1): str(order) for order in range(1, MAX_ORDER)}


class Neighbours:
    def __init__(self, counts: dict[Gram, Counts]) -> None:
        # The votes for the n-grams that lengthen this one to the right.
        self.followed: dict[Gram, int] = {}
        # As much to the left, but for one vote of each: these say nothing of a new context.
        self.preceded: dict[Gram, int] = {}
        # For a word, the votes for the whole searches that end on it.
        self.ended: dict[str, int] = {}
        # Room to remember an n-gram's commonest sequel, until one of its sequels changes.
        self.sequels: dict[Gram, Gram] = {}
        for gram, gram_counts in counts.items():
            self.change(gram, 0, gram_counts[-1])

    def change(self, gram: Gram, old: int, new: int) -> None:
        if kind := _SHORTER_KIND.get(gram[0]):
            start = kind + gram[1 : gram.rfind(" ")]
            self.sequels.pop(start, None)
            _add(self.followed, start, new - old)
            _add(self.preceded, kind + gram[gram.find(" ") + 1 :], (new or 1) - (old or 1))
        elif gram[0] == QUERY:
            _add(self.ended, gram[gram.rfind(" ") + 1 or 1 :], new - old)


def _add(sums: dict[str, int], key: str, step: int) -> None:
    if total := sums.get(key, 0) + step:
        sums[key] = total
    else:
        sums.pop(key, None)
