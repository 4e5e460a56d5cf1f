"""When Python's garbage collector runs. Counts are many small objects, and make no cycles."""

import gc


def collect_seldom() -> None:
    """For counting, where the default would walk each batch again and again."""
    gc.set_threshold(200_000, 20, 20)
