"""The floor: how many voters a gram needs before anything may show it."""

from collections.abc import Sequence

import numpy as np

from stream.core.gram import WRITTEN, Gram, Numbers


def written_floor(floor: int) -> int:
    """The voters that a written form needs: a majority of a gram that just reaches the floor."""
    return floor // 2 + 1


def at_floor(grams: Sequence[Gram], counts: Numbers, floor: int) -> np.typing.NDArray[np.bool_]:
    """Which of the grams have enough voters in the longest window."""
    enough: np.typing.NDArray[np.bool_] = counts[-1] >= floor
    doubtful = np.flatnonzero(~enough & (counts[-1] >= written_floor(floor)))
    enough[doubtful] = [grams[place][0] == WRITTEN for place in doubtful.tolist()]
    return enough
