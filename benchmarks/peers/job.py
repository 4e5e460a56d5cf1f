"""What the Python peers share. Each runs as: PEER MODE BROKER TOPIC WINDOWS CHECK_AFTER.

A peer prints `read N` as it goes. If CHECK_AFTER isn't 0, then after that many searches it writes
counts.json: each gram's list of counts, one for each window.
"""

import json
import re
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


def grams(query: str) -> list[str]:
    """The whole query and its 1- to 3-grams, with none of querygram's folding or filters."""
    words = re.findall("[a-z0-9]+", query.lower())
    runs = (
        f"{order}{' '.join(words[start : start + order])}"
        for order in (1, 2, 3)
        for start in range(len(words) - order + 1)
    )
    return list(dict.fromkeys([f"q{' '.join(words)}", *runs]))


class Job(NamedTuple):
    broker: str
    topic: str
    window_s: int
    check_after: int

    @classmethod
    def from_arguments(cls) -> Job:
        _, broker, topic, windows, check_after = sys.argv[1:]
        return cls(broker, topic, int(windows.split(",")[-1]), int(check_after))

    def report(self, read: Callable[[], int], counts: Callable[[], dict[str, int]]) -> None:
        def loop() -> None:
            while not self.check_after or read() < self.check_after:
                print("read", read(), flush=True)
                time.sleep(0.1)
            time.sleep(2)  # For the last searches' other grams.
            Path("counts.json").write_text(json.dumps({g: [n] for g, n in counts().items()}))
            print("checked", flush=True)

        threading.Thread(target=loop, daemon=True).start()
