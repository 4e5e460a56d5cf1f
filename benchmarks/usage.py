"""CPU time and memory of running servers, from Linux's /proc."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

_INDEX_FOLDER = "querygram-index-"


def _family(pids: Sequence[int]) -> list[list[str]]:
    """The fields after the name in /proc/PID/stat, for processes and all their descendants."""
    fields = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields[int(stat.parent.name)] = stat.read_text().rpartition(")")[2].split()
        except OSError:  # It has just ended.
            continue
    family = list(pids)
    for parent in family:
        family.extend(child for child, its in fields.items() if int(its[1]) == parent)
    return [fields[member] for member in family]


def cpu_s(pids: Sequence[int]) -> float:
    """User and system time, with that of threads and of children, living or ended."""
    return sum(int(t) for fields in _family(pids) for t in fields[11:15]) / os.sysconf("SC_CLK_TCK")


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
    """Starts when it is made. `parts` gives the process ids of each thing that it times."""

    def __init__(self, parts: dict[str, list[int]]) -> None:
        self._before = {name: (pids, cpu_s(pids)) for name, pids in parts.items()}
        self._start = time.monotonic()

    def elapsed_s(self) -> float:
        return time.monotonic() - self._start

    def cpu_us_each(self, things: float) -> dict[str, float]:
        return {
            f"{name} CPU µs": (cpu_s(pids) - before) * 1e6 / things
            for name, (pids, before) in self._before.items()
        }
