"""The compiled lookup against a slow, plain one, through updates, expiry and merges."""

import math
import random
from collections import Counter, defaultdict

import pytest

from stream.suggest.scorer import FEATURE_NAMES, GENERATOR_NAMES, read_weights
from tests.support.lookups import DAY, counts_of, later, lookup_of, move_to, random_searches

# No plurals, stop words or near misses, so that no other generator or rule has a say.
WORDS = ["oak", "olive", "onyx", "pine", "plum", "teak"]
WEIGHTS = dict(zip(GENERATOR_NAMES, read_weights().tolist(), strict=True))
DEPTH = 12


class Plain:
    def __init__(self, searches):
        counts = {gram: own for gram, own in counts_of(searches).items() if own[-1] >= 3}
        self.voters = {gram: own[-1] for gram, own in counts.items()}
        self.weight = {
            gram: sum(bonus * n for bonus, n in zip((9, 3, 1), own, strict=True) if n >= 3)
            for gram, own in counts.items()
        }
        self.followed, self.preceded, self.ended = Counter(), Counter(), Counter()
        for gram, voters in self.voters.items():
            words = gram[1:].split()
            if gram[0] == "q":
                self.ended["1" + words[-1]] += voters
            elif len(words) > 1:
                self.followed[f"{len(words) - 1}{' '.join(words[:-1])}"] += voters
                self.preceded[f"{len(words) - 1}{' '.join(words[1:])}"] += voters - 1

    def chances(self, typed):
        """Of the real lines for a text of one or two words, as MLE has them."""
        words, partial = typed.count(" "), typed.rpartition(" ")[2]
        text = {
            "constant": 1,
            "typed": len(partial) / 4,
            "after_space": not partial,
            "one_word": words,
        }
        odds, evidence = defaultdict(float), 0
        ngrams = "live_whole_context" if words else "live_first_words"
        for kind in ["q", *map(str, range(words + 1, 4))]:
            grams = [gram for gram in self.voters if gram.startswith(kind + typed)]
            ranked = sorted(grams, key=lambda gram: (-self.weight[gram], gram))
            for gram in ranked[: DEPTH if kind in ("q", str(words + 1)) else DEPTH // 3]:
                voters, added = self.voters[gram], gram[1 + len(typed) :]
                features = text | {
                    "share": math.log(self.weight[gram] / sum(map(self.weight.get, grams))),
                    "voters": math.log(voters - 0.7),
                    "has_further_word": " " in added,
                    "added_to_word": math.log1p(len(added.split(" ")[0])),
                    "word_is_typed": added.startswith(" "),
                    "longest_gram": kind == "3",
                    "further_words": added.count(" "),
                    "added": math.log1p(len(added)),
                    "adds_one_byte": len(added) == 1,
                    "goes_on": min(1, self.followed[gram] / voters),
                    "bound": min(1, self.preceded[gram] / voters),
                    "ends": min(1, self.ended[gram] / voters),
                }
                features["share_typed"] = features["share"] * features["typed"]
                odds[gram[1:]] += _odds("live_searches" if kind == "q" else ngrams, features)
            if kind == str(words + 1):
                evidence = math.log1p(sum(map(self.voters.get, grams)))
            if kind != "q" and len(odds) >= DEPTH + DEPTH // 2:
                break
        total = sum(odds.values()) + _odds("no_line", text | {"outweighed": evidence})
        return {line: own / total for line, own in odds.items()} if evidence else {}


def _odds(generator, features):
    weights = zip(FEATURE_NAMES, WEIGHTS[generator], strict=True)
    return math.exp(sum(weight * features.get(name, 0) for name, weight in weights))


@pytest.mark.parametrize("seed", range(6))
def test_lines_come_in_the_order_of_a_plain_scorer(seed):
    generator, compared = random.Random(seed), 0
    searches = random_searches(generator, WORDS, 300)
    lookup = lookup_of(searches)
    for _ in range(4):
        plain = Plain(searches)
        for typed in ["o", "ol", "p", "te", "oak ", "oak o", "olive p", "pine ", "plum on"]:
            expected = plain.chances(typed)
            found = [s for s in lookup.suggest(typed, 5, model="mle") if s.text in expected]
            # A line that no search ends on may have given way to its longer ones.
            kept = [t for t in expected if "q" + t in plain.voters or t in {s.text for s in found}]
            ranked = sorted(kept, key=expected.get, reverse=True)[: len(found)]
            assert [expected[s.text] for s in found] == pytest.approx(
                [expected[t] for t in ranked], rel=1e-3
            )
            for line in found:
                assert line.score == pytest.approx(expected[line.text], rel=1e-3, abs=1e-5)
                size = line.text.count(" ") + 1
                assert line.count == (
                    plain.voters.get("q" + line.text) or plain.voters[f"{size}{line.text}"]
                )
            assert len(found) >= min(5, len(kept))
            compared += len(found)
        searches = later(searches, 11 * DAY) + random_searches(generator, WORDS, 150)
        move_to(lookup, searches)
    assert compared > 80
