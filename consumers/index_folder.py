"""The folder in which the builder publishes the index. Only its user can read it."""

import fcntl
import multiprocessing
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "querygram-index-"
# The server holds a lock on this file, which the system lifts however the server ends.
_IN_USE = "in-use"
_SHARED_MEMORY = Path("/dev/shm")
# A container's has 64 MB, which an index may outgrow.
_ROOMY_BYTES = 1 << 30


@contextmanager
def index_folder() -> Iterator[Path]:
    place = _SHARED_MEMORY if _is_roomy(_SHARED_MEMORY) else Path(tempfile.gettempdir())
    _remove_abandoned(place)
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, dir=place, ignore_cleanup_errors=True) as name,
        Path(name, "locking").open("w") as lock,
    ):
        fcntl.flock(lock, fcntl.LOCK_EX)
        Path(lock.name).rename(Path(name, _IN_USE))
        yield Path(name)


def remove_if_orphaned(folder: Path) -> None:
    """For a child that is stopping: a parent that was killed can't remove the folder."""
    parent = multiprocessing.parent_process()
    if parent and not parent.is_alive():
        shutil.rmtree(folder, ignore_errors=True)


def _is_roomy(place: Path) -> bool:
    return os.access(place, os.W_OK) and shutil.disk_usage(place).free >= _ROOMY_BYTES


def _remove_abandoned(place: Path) -> None:
    """Those of servers whose processes were all killed at once."""
    for folder in place.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if folder.lstat().st_uid == os.getuid():
                with (folder / _IN_USE).open() as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
