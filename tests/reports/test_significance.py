import pytest
from nltk.metrics import BigramAssocMeasures

from stream.reports.significance import SIGNIFICANT_G2, log_likelihood, log_ratio


@pytest.mark.parametrize("table", [(10, 100, 5, 1_000), (3, 7, 0, 50), (40, 400, 100, 1_000)])
def test_g2_matches_nltk(table):
    count_a, total_a, count_b, total_b = table
    margins = (count_a + count_b, total_a)
    expected = BigramAssocMeasures.likelihood_ratio(count_a, margins, total_a + total_b)
    assert log_likelihood(*table) == pytest.approx(expected, abs=1e-9)


def test_the_same_ratio_is_significant_only_with_enough_evidence():
    assert log_ratio(3, 100, 1, 100) == pytest.approx(log_ratio(300, 10_000, 100, 10_000))
    assert log_likelihood(3, 100, 1, 100) < SIGNIFICANT_G2 < log_likelihood(300, 10**4, 100, 10**4)
