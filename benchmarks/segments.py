"""What the builder spends on the same searches, in one segment and spread over many."""

import time

from benchmarks import ours
from benchmarks.rig import Rig
from benchmarks.usage import Stopwatch

SEGMENTS = "2,000 searches/s"
ONE, MANY = "in 1 segment", "in 300 segments"
_SEARCHES_PER_S = 2_000


def segments(rig: Rig) -> None:
    for name, count in (ONE, 1), (MANY, 300):
        names = [f"site-{number}" for number in range(count)]
        with ours.running(rig) as system:
            system.fill(rig.workload.searches(), rig.searches // 5, names)
            system.catch_up()
            with system.searched(_SEARCHES_PER_S, names):
                for _ in range(rig.runs):
                    stopwatch = Stopwatch({"builder": [system.endpoint.builder_pid()]})
                    read = system.read()
                    time.sleep(rig.seconds)
                    elapsed_s, metrics = stopwatch.elapsed_s(), system.endpoint.metrics()
                    figures = {
                        "builder cores": stopwatch.cpu_us_each(elapsed_s * 1e6)["builder CPU µs"],
                        "searches/s": (system.read() - read) / elapsed_s,
                        "grams shown": metrics["querygram_shown_grams"],
                        # A builder that falls behind would look cheap.
                        "staleness s": metrics["querygram_staleness_seconds"],
                    }
                    rig.results.add(SEGMENTS, name, figures)
