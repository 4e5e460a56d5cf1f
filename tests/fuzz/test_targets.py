"""The fuzz targets without atheris, so that every run checks them a little."""

import random

import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_parsers_keep_their_promises_on_spliced_inputs(name):
    check, first_inputs = TARGETS[name]
    chance = random.Random(1)
    for _ in range(200):
        head, tail = chance.choices(first_inputs, k=2)
        check(head[: chance.randrange(len(head))] + tail[chance.randrange(len(tail)) :])
