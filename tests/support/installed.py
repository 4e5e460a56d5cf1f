"""Where .ci/install-servers puts what it downloads."""

import os
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "querygram"


def conda_program(name: str) -> str:
    """conda-forge's build of redis-server, valkey-server, helm or docker-compose."""
    return str(CACHE / name / "bin" / name)
