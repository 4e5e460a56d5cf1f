"""What the Dockerfile runs, without Docker. Only its paths change."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.deploy.rendered import ROOT
from tests.support.ports import HOST, free_port
from tests.support.server_process import ServerProcess, answers

DOCKERFILE = (ROOT / "Dockerfile").read_text()


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.nb?")}


def test_the_builder_is_sent_every_file_that_is_copied():
    sent = re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M)
    copied = " ".join(re.findall(r"^COPY (?!--)(.+) \S+$", DOCKERFILE, re.M)).split()
    assert sorted(copied) == sorted(sent)


@pytest.mark.long
def test_the_first_start_compiles_nothing(tmp_path, embedded_url):
    image, cache = tmp_path / "image", tmp_path / "cache"
    text = DOCKERFILE.replace("/opt/querygram", str(image))
    variables = dict(re.findall(r"(NUMBA_\w+)=(\S+)", " ".join(re.findall("^ENV .*", text, re.M))))
    assert variables["NUMBA_CPU_NAME"] == "generic"
    variables["NUMBA_CACHE_DIR"] = str(cache)
    variables["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    (compiling,) = re.findall("^RUN (.*ensure_compiled.*)", text, re.M)
    subprocess.run(compiling, shell=True, check=True, env=variables, cwd=tmp_path)
    built = files_in(image / "compiled")
    assert built

    port, entry = free_port(), shutil.copy(ROOT / "deploy" / "entrypoint.sh", image)
    command = [entry, "serve", "--redis-url", f"{embedded_url}?db=9", "--port", port]
    url = f"http://{HOST}:{port}/suggest?q=a"
    with ServerProcess(tmp_path / "home", command, lambda: answers(url), variables) as endpoint:
        assert "compiling" not in endpoint.log.read_text()
    assert files_in(cache) == built
