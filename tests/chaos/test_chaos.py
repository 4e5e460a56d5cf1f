import pytest

from tests.chaos.run import run_chaos


@pytest.mark.servers
@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("redis", "kinds"),
    [
        ("one", 9),
        pytest.param("cluster", 10, marks=pytest.mark.long),
        pytest.param("sentinel", 10, marks=pytest.mark.long),
        pytest.param("proxy", 9, marks=pytest.mark.long),
    ],
)
def test_counts_equal_the_reference_after_every_kind_of_fault(tmp_path, redis, kinds):
    struck = run_chaos(tmp_path, redis=redis, searches=40_000, faults=10, rounds=1, seed=0)
    assert len(struck) == kinds
