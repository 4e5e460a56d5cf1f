"""CPU time and memory of running servers, from Linux's /proc."""

import os
import subprocess
import time
from pathlib import Path

import psutil

from tests.support.server_process import ServerProcess

_INDEX_FOLDER = "querygram-index-"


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


def memory_mb(pid: int) -> float:
    """The proportional set size of a server's processes, with all of its index, mapped or not."""
    parent = psutil.Process(pid)
    processes = [parent, *parent.children(recursive=True)]
    folder = next(Path(f.path).parent for f in parent.open_files() if _INDEX_FOLDER in f.path)
    maps = (mapped for process in processes for mapped in process.memory_maps())
    # A file that was deleted but is still mapped takes memory too.
    own = sum(m.pss for m in maps if _INDEX_FOLDER not in m.path or not Path(m.path).exists())
    used_kb = subprocess.run(["du", "-sk", folder], capture_output=True).stdout.split()[0]
    return (own + int(used_kb) * 1024) / 1e6


class Stopwatch:
    """Starts when it is made."""

    def __init__(self, servers: dict[str, ServerProcess | psutil.Process]) -> None:
        self._before = {name: (server.pid, cpu_s(server.pid)) for name, server in servers.items()}
        self._start = time.monotonic()

    def elapsed_s(self) -> float:
        return time.monotonic() - self._start

    def cpu_us_each(self, things: float) -> dict[str, float]:
        return {
            f"{name} CPU µs": (cpu_s(pid) - before) * 1e6 / things
            for name, (pid, before) in self._before.items()
        }
