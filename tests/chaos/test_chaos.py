import pytest

from tests.chaos.run import run_chaos


@pytest.mark.servers
@pytest.mark.timeout(900)
@pytest.mark.parametrize(("cluster", "kinds"), [(False, 7), (True, 8)], ids=["one", "cluster"])
def test_counts_equal_the_reference_after_every_kind_of_fault(tmp_path, cluster, kinds):
    struck = run_chaos(tmp_path, cluster=cluster, searches=40_000, faults=8, rounds=1, seed=0)
    assert len(struck) == kinds
