"""What a child process does first."""

import multiprocessing
import os
import signal
import threading
import time

from consumers.logs import start_logging

_GRACE_S = 15


def begin_child() -> None:
    """Start logging, and stop when the parent has gone, even if it was killed."""
    start_logging(timed=True)
    parent = multiprocessing.parent_process()

    def outlive_parent() -> None:
        if parent:
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)
            time.sleep(_GRACE_S)
            os._exit(1)

    threading.Thread(target=outlive_parent, daemon=True).start()
