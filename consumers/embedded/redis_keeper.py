"""Runs a server for as long as any process holds a shared lock on a file.

Commands share the embedded Redis, and any of them may be the last to leave, or be killed.

    python redis_keeper.py LOCK_FILE PROGRAM ARGUMENT...
"""

import fcntl
import subprocess
import sys
import threading
from pathlib import Path


def main(lock_path: str, *command: str) -> int:
    server = subprocess.Popen(command)
    with Path(lock_path).open("a") as lock:

        def stop_when_unused() -> None:
            # Held until we exit, so that a new user waits until the server has gone.
            fcntl.flock(lock, fcntl.LOCK_EX)
            server.terminate()

        threading.Thread(target=stop_when_unused, daemon=True).start()
        return server.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
