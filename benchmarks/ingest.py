"""Searches a second, and CPU a search: ours and the peers', timed alike.

In most rows a run is a backlog, written beforehand. It is timed from its release until all of it is
counted, and for us until lookups show it. Nothing expires, since the windows are the default ones.
In the row `expiring` the windows are short and the searches keep coming, so as many votes expire as
arrive. Its runs are stretches that follow one warm-up.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import islice
from typing import NamedTuple, Protocol

from prometheus_client.parser import text_string_to_metric_families

from benchmarks import ours
from benchmarks.feeder import STAMPED_BY_BROKER, Backlog, BatchFeeder, after
from benchmarks.peers import launch
from benchmarks.rig import CORES, Rig
from benchmarks.usage import Stopwatch
from benchmarks.workload import Search
from stream.core.count_config import CountConfig

ROWS = {
    "usual": "ingest",
    "tenfold": "ingest, ten times the state",
    "log": "ingest, a real log",
    "expiring": "ingest, while votes expire",
}
WITH_ENTITIES = ", with an entity model"
# Keystrokes are still looked for, but a backlog's last searches don't wait 2 s for more of them.
_BACKLOG_SETTLE_S = 0.05
_JVM_WARM_UP_S = 20
_PATIENCE_S = 120


class Counting(Protocol):
    """A system that counts a topic."""

    topic: str

    @property
    def parts(self) -> dict[str, list[int]]: ...

    def read(self) -> int: ...


class Subject(NamedTuple):
    name: str
    # Each starts with an empty store.
    on_backlog: Callable[[], AbstractContextManager[Counting]]
    on_short_windows: Callable[[], AbstractContextManager[Counting]]
    least_backlog: int


def ingest(rig: Rig, *, entities: bool = False) -> None:
    """With an entity model there is one row: the real log, where few texts are tagged twice."""
    model = ["--entity-model", rig.entity_model] if entities else []
    running = partial(ours.running, rig, *model, workers=rig.workers)
    name = ours.NAME if rig.workers == CORES else f"{ours.NAME}, --workers {rig.workers}"
    subject = Subject(
        name + WITH_ENTITIES * entities,
        partial(running, "--settle", _BACKLOG_SETTLE_S),
        partial(running, *ours.windows_flag(rig.short_windows_s), topic_config=STAMPED_BY_BROKER),
        ours.BACKLOG * rig.workers,
    )
    _time_rows(rig, subject, ["log"] if entities else rig.rows)


def time_peer(rig: Rig, peer: launch.Peer) -> None:
    """A peer with tumbling windows does another job, and has only the row `expiring`."""
    launch.check(rig, peer)
    on_short_windows = partial(launch.running, rig, peer, rig.short_windows_s, STAMPED_BY_BROKER)
    jvm = launch.WarmJvm(rig, peer, CountConfig().windows_s)
    subject = Subject(peer.name, jvm.counting, on_short_windows, peer.backlog)
    if peer.slides and (rows := [row for row in rig.rows if row != "expiring"]):
        with jvm:
            warm = after(_JVM_WARM_UP_S * min(1, rig.searches / 1_000_000))
            with jvm.counting() as system:
                backlog, searches = _backlog(rig, system), rig.workload.searches(1)
                while not warm():
                    _count(rig, system, backlog, islice(searches, rig.searches // 4))
            _time_rows(rig, subject, rows)
    if "expiring" in rig.rows or not peer.slides:
        _time_rows(rig, subject, ["expiring"])


def _time_rows(rig: Rig, subject: Subject, rows: Sequence[str]) -> None:
    stretch, workload = rig.searches // 2, rig.workload

    def runs(row: str) -> Iterator[dict[str, float]]:
        if row == "expiring":
            yield from _time_expiring(rig, subject)
        elif row == "tenfold":
            # Filling takes long, so the runs are the last stretches of one fill.
            searches = workload.searches(scale=10)
            yield from _time_backlogs(rig, subject, searches, 10 * rig.searches, stretch, rig.runs)
        else:
            for run in range(rig.runs):
                if row == "usual":
                    plan = workload.searches(run), rig.searches, stretch
                else:
                    # As it stands, with each line from a user of its own.
                    plan = enumerate(rig.log), len(rig.log), len(rig.log) * 9 // 10
                yield from _time_backlogs(rig, subject, *plan)

    for row in rows:
        for figures in runs(row):
            rig.results.add(ROWS[row], subject.name, figures)


def _time_backlogs(
    rig: Rig, subject: Subject, searches: Iterator[Search], total: int, stretch: int, runs: int = 1
) -> Iterator[dict[str, float]]:
    """Counts `total` searches, and times the last `runs` stretches of them."""
    with subject.on_backlog() as system:
        backlog = _backlog(rig, system)
        _count(rig, system, backlog, islice(searches, total - runs * stretch))
        for _ in range(runs):
            figures = _count(rig, system, backlog, islice(searches, stretch))
            if isinstance(system, ours.Ours):
                figures["Redis B/search, busy"] = system.stored_bytes() / backlog.sent
                system.wait_for_rest()
                figures["Redis B/search"] = system.stored_bytes() / backlog.sent
            yield figures


def _backlog(rig: Rig, system: Counting) -> Backlog:
    return Backlog(rig.kafka.address, system.topic, rig.partitions)


def _count(
    rig: Rig, system: Counting, backlog: Backlog, searches: Iterator[Search]
) -> dict[str, float]:
    backlog.write(searches)
    with _measuring(rig, system) as figures:
        backlog.release()
        _wait_until_read(system, backlog.sent)
        if isinstance(system, ours.Ours):
            system.catch_up()
    return figures


def _wait_until_read(system: Counting, goal: int) -> None:
    """Asks seldom while the end is far off, since each answer costs the system some CPU."""
    start, stuck = time.monotonic(), after(_PATIENCE_S)
    first = last = system.read()
    while (done := system.read()) < goal:
        if done > last:
            last, stuck = done, after(_PATIENCE_S)
        elif stuck():
            raise TimeoutError(f"stuck at {done} of the {goal} searches in {system.topic}")
        left_s = (time.monotonic() - start) * (goal - done) / (done - first) if done > first else 0
        time.sleep(min(max(0.05, left_s / 5), 1) if left_s else 0.1)


def _time_expiring(rig: Rig, subject: Subject) -> Iterator[dict[str, float]]:
    batches = rig.batches
    with (
        subject.on_short_windows() as system,
        BatchFeeder(rig.kafka.address, system.topic, batches) as feeder,
    ):

        def keep_busy(seconds: float) -> None:
            """Counts rise in large steps, so it ends just after one."""
            feeder.keep_busy(system.read, subject.least_backlog, after(seconds))
            done = system.read()
            feeder.keep_busy(system.read, subject.least_backlog, lambda: system.read() > done)

        # Time for the feeder to reach the top rate, for a JVM's compiler, and for expiry to begin.
        keep_busy(rig.window_s * 2)
        for _ in range(rig.runs):
            with _measuring(rig, system) as figures:
                keep_busy(rig.seconds * 3)
            if isinstance(system, ours.Ours):
                # Putting off expiry, or the index, would be cheaper than the real work.
                pages = [program.metrics() for program in (*system.workers, system.endpoint)]
                for name in ("expiry_backlog", "staleness"):
                    most_s = max(page[f"querygram_{name}_seconds"] for page in pages)
                    figures[f"{name.replace('_', ' ')} s"] = most_s
            yield figures


@contextmanager
def _measuring(rig: Rig, system: Counting) -> Iterator[dict[str, float]]:
    """Its figures are there afterwards. `CPU µs` leaves out the broker and the benchmark itself."""
    figures: dict[str, float] = {}
    is_ours = isinstance(system, ours.Ours)
    others = {"broker": [rig.kafka.pid]}
    if is_ours:
        appended, write_s = system.appended_bytes(), _write_seconds(system)
        others["builder alone"] = [system.endpoint.builder_pid()]
    beside, stopwatch = Stopwatch(others), Stopwatch(system.parts)
    before, own_s = system.read(), time.process_time()
    yield figures
    elapsed_s, own_s = stopwatch.elapsed_s(), time.process_time() - own_s
    searches = system.read() - before
    costs = stopwatch.cpu_us_each(searches)
    figures |= {"searches/s": searches / elapsed_s, "CPU µs": sum(costs.values())}
    figures |= (costs if is_ours else {}) | beside.cpu_us_each(searches)
    figures["feeder CPU µs"] = own_s * 1e6 / searches
    if is_ours:
        if rig.append_only:
            figures["appended B/search"] = (system.appended_bytes() - appended) / searches
        spent_s = _write_seconds(system) - write_s
        figures |= {f"{outcome} share": s / spent_s.total() for outcome, s in spent_s.items()}
        # Dropping searches would be cheaper than counting them.
        figures["counted share"] = system.counted_share()


def _write_seconds(system: ours.Ours) -> Counter[str]:
    """The workers' time on writes, by its outcome."""
    seconds: Counter[str] = Counter()
    for worker in system.workers:
        for family in text_string_to_metric_families(worker.metrics_page()):
            for sample in family.samples:
                if sample.name == "querygram_write_seconds_total":
                    seconds[sample.labels["outcome"]] += sample.value
    return seconds
