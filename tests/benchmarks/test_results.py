from benchmarks import targets
from benchmarks.peers.launch import PEERS
from benchmarks.results import Results


def test_measuring_one_row_again_replaces_it_and_keeps_the_others(tmp_path):
    first = Results(tmp_path / "results.json")
    first.add("ingest", "ours", {"searches/s": 100})
    first.add("ingest", "peer", {"searches/s": 500})
    second = Results(tmp_path / "results.json")
    for rate in 900, 200, 300:
        second.add("ingest", "ours", {"searches/s": rate})
    assert second.markdown().splitlines()[2:] == ["| ours | 300 (200–900) |", "| peer | 500 |"]


def test_a_target_is_judged_only_once_both_of_its_sides_are_measured(tmp_path):
    results = Results(tmp_path / "results.json")
    costs = {"Redis CPU µs": 12, "builder alone CPU µs": 5}
    results.add("ingest", "querygram", {"searches/s": 3_000, **costs})
    results.add("ingest", PEERS["streams"].name, {"searches/s": 2_000})
    verdicts = [line.split(" | ")[-3:] for line in targets.markdown(results).splitlines()[2:]]
    assert verdicts == [
        ["1.5x", "at least 2x", "no |"],
        ["12", "at most 15", "yes |"],
        ["5", "at most 4", "no |"],
    ]
