"""Fuzz one group of parsers: `python -m tests.fuzz.fuzz TARGET -max_total_time=600`.

Needs `pip install atheris`. TARGET is messages, servers, files, exports, archives or text; the
other arguments go to libFuzzer. A finding is an exception, a broken promise, or an input that takes
over 10 seconds.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["stream"]):
    from tests.fuzz.targets import TARGETS


def main():
    check, first_inputs = TARGETS[sys.argv[1]]
    with tempfile.TemporaryDirectory() as corpus:
        for number, data in enumerate(first_inputs):
            Path(corpus, str(number)).write_bytes(data)
        atheris.Setup([sys.argv[0], "-timeout=10", *sys.argv[2:], corpus], check)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
