"""Compiled code doesn't check its indexes. Here it does, in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parent.parent
CHECKED = [
    "index/test_table.py",
    "store/test_merging.py",
    "suggest/test_half_applied_changes.py",
    "suggest/test_reference.py",
]
OUT_OF_BOUNDS = """
from stream.index.table import Table
from tests.index.test_table import peak_and_mass
table = Table.empty(4, 3, 3)
peak_and_mass(table.record, 0, 0, 5)
"""


def with_bounds_checks(*arguments):
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=TESTS.parent,
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
    )


def test_the_checks_are_on():
    assert "IndexError" in with_bounds_checks("-c", OUT_OF_BOUNDS).stderr


@pytest.mark.timeout(900)
def test_the_property_tests_stay_within_every_array():
    run = with_bounds_checks("-m", "pytest", "-q", "-x", *(TESTS / name for name in CHECKED))
    assert run.returncode == 0, run.stdout[-4000:]
