"""The floor: how many voters a gram needs before anything may show it."""

from collections.abc import Sequence

import numpy as np

from stream.core.gram import Gram, Numbers


def at_floor(grams: Sequence[Gram], counts: Numbers, floor: int) -> np.typing.NDArray[np.bool_]:
    """Which of the grams have enough voters in the longest window. A spelling needs as many."""
    enough: np.typing.NDArray[np.bool_] = counts[-1] >= floor
    return enough
