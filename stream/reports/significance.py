"""Whether something is more common in one body of searches than in another, and by how much."""

from math import log, log2

# The G2 that chance alone passes once in a thousand times (chi-squared, one degree of freedom).
SIGNIFICANT_G2 = 10.83


def log_likelihood(count_a: float, total_a: float, count_b: float, total_b: float) -> float:
    """Dunning's G2 for `count_a` of `total_a` against `count_b` of `total_b`. Never negative."""
    total = total_a + total_b
    hits = count_a + count_b
    cells = (
        (count_a, total_a, hits),
        (count_b, total_b, hits),
        (total_a - count_a, total_a, total - hits),
        (total_b - count_b, total_b, total - hits),
    )
    half = sum(seen * log(seen * total / (row * column)) for seen, row, column in cells if seen > 0)
    return max(2.0 * half, 0.0)


def log_ratio(count_a: float, total_a: float, count_b: float, total_b: float) -> float:
    """The effect size: +1 is twice as common in A, -1 half as common. A zero counts as a half."""
    if not total_a or not total_b:
        return 0.0
    return log2((count_a or 0.5) / total_a * total_b / (count_b or 0.5))
