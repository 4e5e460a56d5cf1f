"""What to hide at once for a `forget --text`, until the store has been cleared and read again.

The rule itself hides `jane roe`. But those who searched for `jane roe clinic` also voted for
`roe clinic`, which must not be suggested meanwhile. In doubt a gram is hidden: it soon comes back.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from stream.core.gram import CATEGORY, WRITTEN, Gram
from stream.index.grams import Grams
from stream.index.rows import DISPLAY, LINE_KINDS, ROTATED
from stream.rules.filter import RuleFilter
from stream.text.phrases import Phrases

# With more, a regular expression is slower than looking at every gram.
_MOST_SOUGHT = 50


def doomed_grams(live: Grams, rule_filter: RuleFilter, order: int) -> list[Gram]:
    """Those that hold a phrase which is at the floor only by the forgotten searches."""
    grams = [gram for gram in live.counts_of("") if gram[0] not in (DISPLAY, ROTATED)]
    # For each phrase, and each kind of forgotten line that holds it: the votes of those lines.
    votes: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for line in _may_hold(grams, rule_filter.phrases()):
        if line[0] in LINE_KINDS and rule_filter.forgotten(line[1:]):
            words, count = tuple(line[1:].split(" ")), live.count(line, live.longest)
            ends = range(len(words) + 1)
            for phrase in {words[max(0, end - n) : end] for end in ends for n in range(order + 1)}:
                votes[phrase][line[0]] += count
    votes.pop((), None)
    gone = [
        phrase
        for phrase, own in votes.items()
        if live.count(f"{len(phrase)}{' '.join(phrase)}", live.longest) - max(own.values())
        < live.table.sizes.floor
    ]
    phrases = Phrases(gone)
    suspects = _may_hold(grams, phrases.texts)
    return [gram for gram in suspects if phrases.occur_in(_line_of(gram).split(" "))]


def _may_hold(grams: list[Gram], phrases: Collection[str]) -> Iterable[Gram]:
    words = {max(phrase.split(" "), key=len) for phrase in phrases}
    if len(words) > _MOST_SOUGHT:
        return grams
    return filter(re.compile("|".join(map(re.escape, words))).search, grams) if words else []


def _line_of(gram: Gram) -> str:
    return gram[1 + (gram[0] in (WRITTEN, CATEGORY)) :].partition("\t")[0]
