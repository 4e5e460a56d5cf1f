"""conda-forge's OpenSearch, as one node on the loopback interface."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import httpx

from tests.support.installed import CACHE
from tests.support.ports import HOST, free_port
from tests.support.server_process import ServerProcess, answers

_NOBODY = 65534


@contextlib.contextmanager
def opensearch() -> Iterator[tuple[httpx.Client, Path]]:
    """A client, and the folder of the logs."""
    # It refuses to run as root, so it gets a copy that another user can reach and write to.
    with tempfile.TemporaryDirectory(prefix="querygram-opensearch-") as folder:
        prefix = Path(folder, "prefix")
        shutil.copytree(CACHE / "opensearch", prefix, symlinks=True)
        home, port = prefix / "libexec" / "opensearch", free_port()
        (home / "plugins").mkdir(exist_ok=True)
        settings = {
            "discovery.type": "single-node",
            "network.host": HOST,
            "http.port": port,
            "transport.port": free_port(),
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        command = [home / "bin" / "opensearch", *(f"-E{k}={v}" for k, v in settings.items())]
        if os.geteuid() == 0:
            subprocess.run(["chown", "-hR", str(_NOBODY), folder], check=True)
            as_nobody = ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"]
            command = [*as_nobody, *command]
        environment = {
            "PATH": os.environ["PATH"],
            "TZ": "UTC",
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
            "OPENSEARCH_TMPDIR": folder,
        }
        url = f"http://{HOST}:{port}"
        with (
            ServerProcess(folder, command, lambda: answers(f"{url}/_cluster/health"), environment),
            httpx.Client(base_url=url, timeout=120, trust_env=False) as http,
        ):
            yield http, home / "logs"
