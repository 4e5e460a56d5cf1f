"""Searches a second, and CPU a search, in a steady state: ours and the peers', timed alike."""

from collections.abc import Callable

from benchmarks import ours
from benchmarks.feeder import Feeder, after
from benchmarks.peers import launch
from benchmarks.rig import Rig
from benchmarks.usage import Stopwatch
from tests.support.server_process import ServerProcess

STEADY = "ingest"


def ingest(rig: Rig) -> None:
    """Ours, with two short windows, so that as many votes expire as arrive."""
    for run in range(rig.runs):
        with (
            ours.running(rig, windows=ours.windows(rig.short_windows_s)) as system,
            system.feeder(rig.workload.searches(run)) as feeder,
        ):
            feeder.keep_busy(system.read, ours.BACKLOG, until=after(rig.window_s + 2))
            enough = system.has_read(system.read() + rig.searches)
            figures = _time(rig, feeder, system.servers, system.read, ours.BACKLOG, enough)
            backlog_s = max(
                program.metrics()["querygram_expiry_backlog_seconds"]
                for program in (system.worker, system.endpoint)
            )
            # Dropping searches, or putting off expiry, would be cheaper than the real work.
            checks = {"counted share": system.counted_share(), "expiry backlog s": backlog_s}
            rig.results.add(STEADY, ours.NAME, ours.with_total(figures) | checks)


def time_peer(rig: Rig, peer: launch.Peer) -> None:
    launch.check(rig, peer)
    for run in range(rig.runs):
        with (
            rig.topic() as topic,
            launch.Running(rig, peer, topic, rig.short_windows_s) as process,
            Feeder(rig.kafka.address, topic, rig.workload.searches(run)) as feeder,
        ):
            feeder.keep_busy(process.read, peer.backlog, until=process.read)
            # On the JVM, time for the compiler and for expiry to start. Python needs neither.
            warm_up_s = rig.window_s + 2 if peer.on_jvm else 3
            feeder.keep_busy(process.read, peer.backlog, until=after(warm_up_s))
            enough = after(rig.seconds * 2)
            figures = _time(rig, feeder, {"own": process}, process.read, peer.backlog, enough)
            rig.results.add(STEADY, peer.name, {"CPU µs": figures.pop("own CPU µs"), **figures})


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
