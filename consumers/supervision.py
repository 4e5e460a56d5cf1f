"""A child process that is started again when it dies or freezes."""

import asyncio
import logging
import multiprocessing
import signal
import sys
import time
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from typing import Any

import psutil
import uvloop

from consumers.children import begin_child
from consumers.logs import printable
from stream.core.errors import QuerygramError

log = logging.getLogger(__name__)

CHECK_EVERY_S = 0.25
# Silence is counted in checks, so that it doesn't grow while the whole machine is suspended.
_FROZEN_AFTER_CHECKS = round(5 / CHECK_EVERY_S)
# A child that is silent but uses the processor is in a long computation, or in an endless one.
_STUCK_AFTER_CHECKS = round(900 / CHECK_EVERY_S)
_BEAT_EVERY_S = 0.5
_LONGEST_PAUSE_S = 30

# Forking would copy threads' locks, and metrics made before their folder was set.
_spawn = multiprocessing.get_context("spawn")

Work = Callable[..., Coroutine[Any, Any, None]]


class Child:
    """Runs `work(*arguments())` in a process of its own. SIGTERM cancels the work."""

    def __init__(self, name: str, work: Work, arguments: Callable[[], tuple[object, ...]]) -> None:
        self.name = name
        self.process: BaseProcess | None = None
        self._work, self._arguments = work, arguments
        self._beats = _spawn.RawValue("Q")
        self._last_beats, self._last_cpu_s = 0, 0.0
        self._silent_checks = self._idle_checks = 0
        self._start_at = self._pause_s = 0.0

    def check(self) -> bool:
        """Call it every CHECK_EVERY_S. Returns whether the process has just ended."""
        if not self.process:
            if time.monotonic() >= self._start_at:
                self._start()
        elif self.process.exitcode is not None:
            self._note_end(self.process.exitcode)
            return True
        elif self._is_frozen(self.process):
            log.warning("%s is frozen, so it is killed", self.name)
            self.process.kill()
        return False

    def _start(self) -> None:
        process = _spawn.Process(target=_run, args=(self._work, self._beats, self._arguments()))
        process.start()
        self.process = process
        self._silent_checks = self._idle_checks = 0
        log.info("%s is process %s", self.name, process.pid)

    def _note_end(self, status: int) -> None:
        """One that fails again and again is given longer and longer pauses."""
        was_brief = status >= 0 and time.monotonic() - self._start_at < _LONGEST_PAUSE_S
        self._pause_s = min(2 * self._pause_s + 0.5, _LONGEST_PAUSE_S) if was_brief else 0
        self._start_at = time.monotonic() + self._pause_s
        self.process = None
        log.warning("%s has ended, with status %d", self.name, status)

    def _is_frozen(self, process: BaseProcess) -> bool:
        if self._beats.value != self._last_beats:
            self._last_beats, self._silent_checks, self._idle_checks = self._beats.value, 0, 0
            return False
        self._silent_checks += 1
        self._idle_checks = 0 if self._is_working(process) else self._idle_checks + 1
        return self._idle_checks > _FROZEN_AFTER_CHECKS or self._silent_checks > _STUCK_AFTER_CHECKS

    def _is_working(self, process: BaseProcess) -> bool:
        """Waiting for a core or for the disk counts, since a busy machine is no fault of its."""
        with suppress(psutil.Error):
            seen, before_s = psutil.Process(process.pid), self._last_cpu_s
            self._last_cpu_s = sum(seen.cpu_times()[:2])
            is_ready = seen.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
            return is_ready or self._last_cpu_s != before_s
        return False


def stop_all(children: Iterable[Child], timeout_s: float) -> None:
    processes = [child.process for child in children if child.process]
    deadline = time.monotonic() + timeout_s
    for process in processes:
        process.terminate()
    for process in processes:
        process.join(max(0, deadline - time.monotonic()))
        process.kill()
        process.join()


async def together(*loops: Coroutine[Any, Any, object]) -> None:
    """Run loops until one fails or this is cancelled, and leave none of them running."""
    tasks = [asyncio.create_task(loop) for loop in loops]
    try:
        await asyncio.gather(*tasks)
    finally:
        # A cancellation can be lost if it meets a reply from Redis, so it is repeated.
        while running := [task for task in tasks if task.cancel()]:
            await asyncio.wait(running, timeout=_BEAT_EVERY_S)


def _run(work: Work, beats: Any, arguments: tuple[object, ...]) -> None:
    # Ctrl-C reaches the whole group. The parent passes it on, in the right order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    begin_child()
    try:
        uvloop.run(_beat_during(work(*arguments), beats))
    except QuerygramError as error:
        sys.exit(f"querygram: {printable(str(error))}")


async def _beat_during(work: Coroutine[Any, Any, None], beats: Any) -> None:
    task = asyncio.create_task(work)
    # A second signal must not cut short the cleaning up that the first began.
    asyncio.get_running_loop().add_signal_handler(
        signal.SIGTERM, lambda: task.cancelling() or task.cancel()
    )
    while not task.done():
        beats.value += 1
        await asyncio.wait([task], timeout=_BEAT_EVERY_S)
    if not task.cancelled():
        task.result()
