"""Check that time grows in step with a line's length: `python -m tests.fuzz.growth`.

Each fuzz target's first inputs get a long run of one fragment spliced in, at an eighth of the size
limit and at the limit. Eight times the text should take about eight times as long, not sixty-four.
"""

import random
import sys
import time

from stream.core.search import MAX_MESSAGE_BYTES, MAX_QUERY_CHARS
from tests.fuzz.targets import TARGETS

FRAGMENTS = [
    *'a1 ,;:"\\[]{}()&%+-/.@^\t',
    *("a ", "a:", "a:(", " a:[", ' a:"', '",', '{"a":', "1,", "[a]", "{!", " path=/", "GET /", "é"),
    *("source[", "took[", " id[", "v='", "a.", "1 ", "北"),
    *("<b ", "<a>", "&amp;", "&#1", "5/", "a=", "a=b ", "]: ", "1:1 ", "%25", '\\"', "#", "\n\n"),
]
PLACES_TRIED = 12
WORST_RATIO = 24
NOTICEABLE_S = 0.05


def cpu_s(check, data):
    start = time.process_time()
    check(data)
    return time.process_time() - start


def main():
    chance, failures = random.Random(1), 0
    for name in sys.argv[1:] or TARGETS:
        check, first_inputs = TARGETS[name]
        for data in first_inputs:
            check(data)
        # A longer query is refused unread, so its own limit is where its parsers work hardest.
        limits = [MAX_QUERY_CHARS] if name == "text" else [MAX_QUERY_CHARS, MAX_MESSAGE_BYTES]
        slowest = 0.0
        for fragment in map(str.encode, FRAGMENTS * PLACES_TRIED):
            data, limit = chance.choice(first_inputs), chance.choice(limits)
            place = chance.choice([0, chance.randrange(len(data)), max(0, data.find(b"red"))])
            repeats = (limit - len(data)) // len(fragment)
            short, long = (
                cpu_s(check, data[:place] + fragment * times + data[place:])
                for times in (repeats // 8, repeats)
            )
            slowest = max(slowest, long)
            if long > NOTICEABLE_S and long > WORST_RATIO * short:
                failures += 1
                print(f"{name}: {short:.3f} s, then {long:.3f} s: {fragment} after {data[:place]}")
        print(f"{name}: the slowest input took {slowest:.2f} s")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
