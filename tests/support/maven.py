"""Class paths for Java programs. As a script, fetches those of the given folders."""

import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.installed import CACHE

JAVA = Path(__file__).parent / "java"


def class_path(project: Path) -> str:
    """The jars of the folder's pom.xml and its own compiled *.java, built once and cached."""
    sources = sorted(project.glob("*.java"))
    content = b"".join(path.read_bytes() for path in [project / "pom.xml", *sources])
    built = CACHE / "java" / f"{project.name}-{hashlib.sha256(content).hexdigest()[:12]}"
    listing = built / "jars.txt"
    if not listing.exists() or not all(map(os.path.exists, listing.read_text().split(os.pathsep))):
        built.mkdir(parents=True, exist_ok=True)
        jars = _fetch_jars(project / "pom.xml")
        if sources:
            subprocess.run(["javac", "-proc:none", "-cp", jars, "-d", built, *sources], check=True)
        listing.write_text(jars)
    return f"{built}{os.pathsep}{listing.read_text()}"


def _fetch_jars(pom: Path) -> str:
    with tempfile.NamedTemporaryFile("r") as output:
        goal = ["dependency:build-classpath", f"-Dmdep.outputFile={output.name}"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", "--file", pom, *goal], check=True)
        return Path(output.name).read_text()


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        class_path(Path(folder))
