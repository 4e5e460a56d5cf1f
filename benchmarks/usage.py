"""CPU time and memory of running servers, from Linux's /proc."""

import os
import time
from pathlib import Path

from tests.support.server_process import ServerProcess


def _family(pid: int) -> list[list[str]]:
    """The fields after the name in /proc/PID/stat, for a process and all its descendants."""
    fields = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields[int(stat.parent.name)] = stat.read_text().rpartition(")")[2].split()
        except OSError:  # It has just ended.
            continue
    family = [pid]
    for parent in family:
        family.extend(child for child, its in fields.items() if int(its[1]) == parent)
    return [fields[member] for member in family]


def cpu_s(pid: int) -> float:
    """User and system time, with that of threads and of children, living or ended."""
    return sum(int(t) for fields in _family(pid) for t in fields[11:15]) / os.sysconf("SC_CLK_TCK")


def resident_mb(pid: int) -> float:
    return sum(int(fields[21]) for fields in _family(pid)) * os.sysconf("SC_PAGE_SIZE") / 1e6


class Stopwatch:
    """Starts when it is made."""

    def __init__(self, servers: dict[str, ServerProcess]) -> None:
        self._before = {name: (server.pid, cpu_s(server.pid)) for name, server in servers.items()}
        self._start = time.monotonic()

    def elapsed_s(self) -> float:
        return time.monotonic() - self._start

    def cpu_us_each(self, things: int) -> dict[str, float]:
        return {
            f"{name} CPU µs": (cpu_s(pid) - before) * 1e6 / things
            for name, (pid, before) in self._before.items()
        }
