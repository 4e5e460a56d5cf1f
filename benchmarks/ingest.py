"""Searches a second, and CPU a search, in a steady state: ours and the peers', timed alike.

Each is started once and warmed up. Its runs are stretches that follow one another.
"""

from collections.abc import Callable
from contextlib import ExitStack

from benchmarks import ours
from benchmarks.feeder import Feeder, after
from benchmarks.peers import launch
from benchmarks.rig import Rig
from benchmarks.usage import Stopwatch
from tests.support.server_process import ServerProcess

STEADY = "ingest"
WITH_ENTITIES = f"{ours.NAME}, with an entity model"


def ingest(rig: Rig, *, entities: bool = False) -> None:
    """Ours, with two short windows, so that as many votes expire as arrive."""
    model = {"entity_model": rig.entity_model} if entities else {}
    with (
        ours.running(rig, windows=ours.windows(rig.short_windows_s), **model) as system,
        system.feeder(rig.workload.searches()) as feeder,
    ):
        feeder.keep_busy(system.read, ours.BACKLOG, until=system.has_read(1))
        feeder.keep_busy(system.read, ours.BACKLOG, until=after(rig.window_s + 5))
        for _ in range(rig.runs):
            goal = system.read() + rig.searches
            enough = after(rig.seconds * 2) if entities else system.has_read(goal)
            figures = _time(rig, feeder, system.servers, system.read, ours.BACKLOG, enough)
            backlog_s = max(
                program.metrics()["querygram_expiry_backlog_seconds"]
                for program in (system.worker, system.endpoint)
            )
            # Dropping searches, or putting off expiry, would be cheaper than the real work.
            checks = {"counted share": system.counted_share(), "expiry backlog s": backlog_s}
            checks["staleness s"] = system.endpoint.metrics()["querygram_staleness_seconds"]
            name = WITH_ENTITIES if entities else ours.NAME
            rig.results.add(STEADY, name, ours.with_total(figures) | checks)


def time_peer(rig: Rig, peer: launch.Peer) -> None:
    launch.check(rig, peer)
    with (
        rig.topic() as topic,
        ExitStack() as stack,
        Feeder(rig.kafka.address, topic, rig.workload.searches()) as feeder,
    ):
        processes = {
            str(number): stack.enter_context(launch.Running(rig, peer, topic, rig.short_windows_s))
            for number in range(peer.processes)
        }

        def reads() -> list[int]:
            return [process.read() for process in processes.values()]

        def read() -> int:
            return sum(reads())

        feeder.keep_busy(read, peer.backlog, until=lambda: all(reads()))
        # On the JVM, time for expiry to start and for the compiler. Python needs neither.
        warm_up_s = rig.window_s * 2 if peer.on_jvm else 6
        feeder.keep_busy(read, peer.backlog, until=after(warm_up_s))
        for _ in range(rig.runs):
            figures = _time(rig, feeder, processes, read, peer.backlog, after(rig.seconds * 2))
            own_us = sum(figures.pop(f"{name} CPU µs") for name in processes)
            rig.results.add(STEADY, peer.name, {"CPU µs": own_us, **figures})


def _time(
    rig: Rig,
    feeder: Feeder,
    servers: dict[str, ServerProcess],
    read: Callable[[], int],
    backlog: int,
    until: Callable[[], bool],
) -> dict[str, float]:
    stopwatch, before = Stopwatch({**servers, "broker": rig.kafka}), read()
    feeder.keep_busy(read, backlog, until)
    searches = read() - before
    return {"searches/s": searches / stopwatch.elapsed_s(), **stopwatch.cpu_us_each(searches)}
