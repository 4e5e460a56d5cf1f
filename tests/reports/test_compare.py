import time

import pytest
from scipy.stats import chi2_contingency

from stream.core.errors import QuerygramError
from tests.support.commands import cells, run, run_json, write_log
from tests.support.service import by_users, running


def searches(counts, **fields):
    return [
        {**search, "user": f"{search['user']} {fields}"}
        for text, n in counts.items()
        for search in by_users(text, n, **fields)
    ]


INSIDE, OUTSIDE = {"dose": 40, "price": 10, "trial": 50}, {"dose": 10, "price": 60, "trial": 30}
SEGMENTS = searches(INSIDE, segment="inside") + searches(OUTSIDE, segment="outside")


def test_files_and_segments_compare_by_log_likelihood_and_effect_size(tmp_path):
    a, b = write_log(tmp_path / "a", searches(INSIDE)), write_log(tmp_path / "b", searches(OUTSIDE))
    log, store = write_log(tmp_path / "log", SEGMENTS), ("--data-dir", tmp_path / "data")
    run("load", log, *store)
    g2 = chi2_contingency([[40, 60], [10, 90]], correction=False, lambda_="log-likelihood")[0]
    for names, flags in [
        ((a, b), ()),
        (("inside", "outside"), ("--log", log)),
        (("inside", "outside"), store),
        ((a, "outside"), store),
    ]:
        price, dose, _ = run_json("compare", *names, *flags)["rows"]
        assert (price["text"], price["more_in"]) == ("price", str(names[1]))
        assert (dose["count_a"], dose["count_b"], dose["log_ratio"]) == (40, 10, 2)
        assert dose["log_likelihood"] == pytest.approx(g2, rel=1e-5)


def test_a_window_is_compared_with_the_rest_of_a_longer_one(tmp_path):
    now = int(time.time())
    both = searches(INSIDE, time=now - 60) + searches(OUTSIDE, time=now - 40_000)
    report = run_json("compare", "1h", "1d", "--log", write_log(tmp_path / "log", both))
    assert cells(report, "text", "count_a", "count_b")[0] == ("price", 10, 60)


def test_a_count_under_the_floor_is_unknown_and_makes_no_finding(tmp_path):
    a = write_log(tmp_path / "a", searches({"trial": 50, "rare": 3}))
    b = write_log(tmp_path / "b", searches({"trial": 50, "rare": 2}))
    rare = run_json("compare", a, b, "--min-users", 3, "--prefix", "rare")["rows"][0]
    assert (rare["count_a"], rare["count_b"]) == (3, None)
    assert rare["log_likelihood"] < 1


def test_the_floor_makes_no_finding_in_a_quiet_hour(tmp_path):
    now, usual = int(time.time()), {"and": 3, **{f"word{n}": 1 for n in range(30)}}
    earlier = searches({text: 10 * n for text, n in usual.items()}, time=now - 40_000)
    log = write_log(tmp_path / "log", earlier + searches(usual, time=now - 60))
    report = run_json("compare", "1h", "1d", "--log", log, "--min-users", 3)
    assert set(cells(report, "log_likelihood")) == {(0,)}


def test_a_mistyped_name_is_refused(tmp_path):
    log = write_log(tmp_path / "log", SEGMENTS)
    with pytest.raises(QuerygramError, match=r"'insde' is neither .*inside, outside"):
        run("compare", "insde", "outside", "--log", log)
    with pytest.raises(QuerygramError, match="there is no file 'lgo'"):
        run("compare", log, "lgo", "--data-dir", tmp_path / "none")


def test_the_reports_are_served_with_the_token(tmp_path):
    with running(tmp_path) as service:
        service.post_searches(SEGMENTS + by_users("the dose") + by_users("dsoe", hits=0))
        assert cells(service.get("/reports/top"), "text", "count") == [("the dose", 3)]
        assert cells(service.get("/reports/top", kind=1, stop_words="drop"), "text") == [("dose",)]
        assert cells(service.get("/reports/zero-hits"), "text") == [("dsoe",)]
        compared = service.get("/reports/compare", a="inside", b="outside", limit=1)
        assert cells(compared, "text", "more_in") == [("price", "outside")]
        assert "misspellings" in service.get("/reports")["reports"]
        for path, status, cause in [
            ("strategy", 400, "--syntax expert"),
            ("top?group=x", 400, "stem or lemma"),
            ("top?kind=4", 400, "--order"),
            ("top?window=2h", 400, "no window"),
            ("compare?a=1h", 400, "give a and b"),
            ("compare?a=1h&b=60m", 400, "the same searches"),
            ("other", 404, "no such report"),
        ]:
            answer = service.request("GET", f"/reports/{path}")
            assert (answer.status_code, cause in answer.json()["error"]) == (status, True), path
        assert service.request("GET", "/reports/top", token=None).status_code == 401
