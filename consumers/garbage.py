"""When Python's garbage collector runs. Counts are many small objects, and make no cycles."""

import gc


def collect_seldom() -> None:
    """For counting, where the default would walk each batch again and again."""
    gc.set_threshold(200_000, 20, 20)


def collect_in_small_steps() -> None:
    """For lookups, which all wait for a collection."""
    gc.set_threshold(1_000, 5, 100_000)


def collect_and_set_aside() -> None:
    """Free what is dead, such as an old index, and leave the rest out of later collections."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
