"""The one primitive under every lookup: the heaviest grams that start with a prefix.

A narrow prefix is answered by sorting its grams. A wide one gets a node in a trie, which keeps its
leaders and its sums, and which `put` updates on its way down. So nothing is ever stale, and the
cost of an answer doesn't grow with the number of grams.
"""

from collections.abc import Sequence

from stream.core.gram import Counts, Gram
from stream.ranking.leaders import DEEPEST, KEPT, Leaders, Ranked, by_weight
from stream.ranking.sorted_grams import SortedGrams
from stream.ranking.tally import Tally, packer, unpack, unpack_weight
from stream.ranking.views import View

# A prefix with more grams than this gets a node when it is first asked for.
_NARROW = 24
# One with more than this is too slow to scan: it is worked out ahead, from its branches.
_SCANNABLE = 2_048
_LONGEST_NODE = 80
_NEW_GRAMS_PER_WARMING = 128
_REMEMBERED_TOTALS = 100_000
_CLOSED = float("inf")


class _Node:
    __slots__ = ("branches", "gate", "leaders", "tally")

    def __init__(self) -> None:
        self.branches: dict[str, _Node] = {}
        self.leaders: dict[int, Leaders] = {}
        # A gram with fewer voters than this is under the bar of all these leaders.
        self.gate = _CLOSED
        self.tally: int | None = None


class GramIndex:
    """Grams of any kind with their counts. A view is named by its place in `views`."""

    def __init__(self, counts: dict[Gram, Counts], views: Sequence[View]) -> None:
        self.counts = counts
        self.views = views
        self.grams = SortedGrams(counts)
        self._pack = packer(views)
        self._root = _Node()
        self._nodes: dict[str, _Node] = {"": self._root}
        self._warm_views: dict[str, Sequence[int]] = {}
        self._new_grams = 0
        # The view and total weight of narrow contexts, until one of their grams changes.
        self._totals: dict[str, tuple[int, int]] = {}

    def put(self, gram: Gram, new: Counts | None) -> Counts | None:
        """Set a gram's counts, or remove it with None. Gives the counts that it had."""
        old = self.counts.get(gram)
        if new == old:
            return old
        if new is None:
            voters = self.counts.pop(gram)[-1]
            self.grams.remove(gram)
        else:
            self.counts[gram] = new
            voters = new[-1]
            if old is None:
                self.grams.add(gram)
            elif old[-1] > voters:
                voters = old[-1]
        self._totals.pop(gram[: gram.rfind(" ") + 1 or 1], None)

        branches = self._root.branches
        for character in gram:
            node = branches.get(character)
            if node is None:
                break
            if voters >= node.gate:
                self._tell_leaders(node, gram, old, new)
            if node.tally is not None:
                node.tally += (self._pack(new) if new else 0) - (self._pack(old) if old else 0)
            branches = node.branches

        if new is None:
            self._prune(gram)
        elif old is None:
            self._new_grams += 1
            if not self._new_grams % _NEW_GRAMS_PER_WARMING:
                self._warm_path(gram)
        return old

    def top(self, prefix: str, view: int, limit: int) -> Ranked:
        """Up to `limit` grams with their weights: heaviest first, then by text."""
        if limit > DEEPEST:
            return self._weigh(self.grams.starting(prefix), view)[:limit]
        return self._ranked(prefix, view, limit)[:limit]

    def tally(self, prefix: str, view: int) -> Tally:
        return unpack(self._packed_tally(prefix), view)

    def total_weight(self, prefix: str, view: int) -> int:
        """As in `tally`, but quicker. The prefix is an n-gram's kind and its context."""
        known = self._totals.get(prefix)
        if known is not None and known[0] == view:
            return known[1]
        node = self._nodes.get(prefix)
        if node is not None and node.tally is not None:
            return unpack_weight(node.tally, view)
        grams = self.grams.starting(prefix, _NARROW)
        if len(grams) > _NARROW:
            return unpack_weight(self._packed_tally(prefix), view)
        total = sum(map(self.views[view].weigh, map(self.counts.__getitem__, grams)))
        if len(self._totals) >= _REMEMBERED_TOTALS:
            self._totals.popitem()
        self._totals[prefix] = view, total
        return total

    def warm(self, kind: str, views: Sequence[int]) -> None:
        """Work out the widest prefixes of a kind now, and from now on as they become wide."""
        self._warm_views[kind] = views
        prefixes = [kind]
        while prefixes:
            prefix = prefixes.pop()
            if self._warm_prefix(prefix):
                prefixes += self.grams.branches(prefix)

    def _ranked(self, prefix: str, view: int, needed: int) -> Ranked:
        node = self._nodes.get(prefix)
        if node is not None and (leaders := node.leaders.get(view)) is not None:
            ranked = leaders.ranked()
            if len(ranked) >= needed or not leaders.bar_weight:
                return ranked
        grams = self.grams.starting(prefix, _SCANNABLE)
        if not grams:
            return []
        if len(grams) <= _NARROW:
            return self._weigh(grams, view)
        if len(prefix) > _LONGEST_NODE:
            return self._weigh(self.grams.starting(prefix), view)
        if len(grams) <= _SCANNABLE:
            leaders = Leaders(self._weigh(grams, view))
        else:
            leaders = self._merge_branches(prefix, view, needed)
        node = self._node(prefix)
        node.leaders[view] = leaders
        self._set_gate(node)
        return leaders.ranked()

    def _merge_branches(self, prefix: str, view: int, needed: int) -> Leaders:
        found = list(self._weigh([prefix], view)) if prefix in self.counts else []
        last_known = set()
        for branch in self.grams.branches(prefix):
            ranked = self._ranked(branch, view, needed)
            found += ranked
            node = self._nodes.get(branch)
            if node is not None and view in node.leaders and node.leaders[view].bar_weight:
                last_known.add(ranked[-1])
        # Branches come in text order, and so do equal weights within each.
        ranked = by_weight(found)[:KEPT]
        for place, pair in enumerate(ranked):
            if pair in last_known:
                return Leaders(ranked, place + 1)
        return Leaders(ranked)

    def _weigh(self, grams: list[Gram], view: int) -> Ranked:
        weights = map(self.views[view].weigh, map(self.counts.__getitem__, grams))
        return by_weight(list(zip(grams, weights)))  # noqa: B905 - a keyword doubles zip's cost

    def _packed_tally(self, prefix: str) -> int:
        node = self._nodes.get(prefix)
        if node is not None and node.tally is not None:
            return node.tally
        grams = self.grams.starting(prefix)
        packed = sum(map(self._pack, map(self.counts.__getitem__, grams)))
        if len(grams) > _NARROW and len(prefix) <= _LONGEST_NODE:
            self._node(prefix).tally = packed
        return packed

    def _node(self, prefix: str) -> _Node:
        node = self._nodes.get(prefix)
        if node is None:
            node = self._nodes[prefix] = self._node(prefix[:-1]).branches[prefix[-1]] = _Node()
        return node

    def _tell_leaders(
        self, node: _Node, gram: Gram, old: Counts | None, new: Counts | None
    ) -> None:
        for view, leaders in node.leaders.items():
            weigh = self.views[view].weigh
            weight, bar = weigh(new) if new else 0, leaders.bar_weight
            was = weigh(old) if old else 0
            if weight != was and (weight >= bar or was >= bar):
                leaders.note(gram, weight)
                if leaders.bar_weight != bar:
                    self._set_gate(node)

    def _set_gate(self, node: _Node) -> None:
        node.gate = min(
            leaders.bar_weight // self.views[view].most_per_voter
            for view, leaders in node.leaders.items()
        )

    def _prune(self, gram: Gram) -> None:
        """Drop the nodes that the removal of a gram left without any."""
        length = 1
        while length <= len(gram) and gram[:length] in self._nodes:
            length += 1
        for end in range(length - 1, 0, -1):
            if self.grams.holds(gram[:end]):
                return
            del self._nodes[gram[:end]], self._nodes[gram[: end - 1]].branches[gram[end - 1]]

    def _warm_path(self, gram: Gram) -> None:
        if gram[0] in self._warm_views:
            for end in range(1, len(gram)):
                if not self._warm_prefix(gram[:end]):
                    return

    def _warm_prefix(self, prefix: str) -> bool:
        """Whether the prefix is wide enough to need it."""
        node = self._nodes.get(prefix)
        views = self._warm_views[prefix[0]]
        is_context = len(prefix) == 1 or prefix[-1] == " "
        if node is None or any(view not in node.leaders for view in views):
            half = _SCANNABLE // 2
            if len(prefix) > _LONGEST_NODE or len(self.grams.starting(prefix, half)) <= half:
                return False
            for view in views:
                self._ranked(prefix, view, 1)
        if is_context:
            self._packed_tally(prefix)
        return True
