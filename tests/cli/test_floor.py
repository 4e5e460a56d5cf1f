"""Fewer than min_users people change nothing that is shown, whichever way their searches come."""

import json

from tests.support.service import Service, by_users, querygram, running

SECRET = "jane roe hiv test"


def top(folder, *flags):
    report = json.loads(querygram(folder, "top", "--json", *flags).stdout)
    return {row["text"]: row["count"] for row in report["rows"]}


def test_a_list_that_grows_keeps_its_voters(tmp_path):
    lines = ["sofa", SECRET]
    for _ in range(3):
        lines.append("sofa")
        (tmp_path / "list.txt").write_text("\n".join(lines))
        querygram(tmp_path, "load", "list.txt")
    assert top(tmp_path, "--min-users", 1) == {"sofa": 4, SECRET: 1}


def test_only_a_serving_command_lowers_the_floor_and_says_so_at_each_start(tmp_path):
    querygram(tmp_path, "load", "-", "--min-users", 1, input=f"{SECRET}\n")
    querygram(tmp_path, "rebuild", "--min-users", 1, check=False)
    assert top(tmp_path) == {}
    for flags in (["--min-users", 1], []):
        with Service(tmp_path, *flags, command="serve") as service:
            assert SECRET in service.texts("jane roe hiv t")
    assert service.log.read_text().count("min_users is 1") == 2


def test_posts_are_capped_for_a_user_and_for_those_without_one(tmp_path):
    with running(tmp_path) as service:
        for turn in range(3):
            service.post_searches([{"query": f"w{turn}x{n}", "user": "bot"} for n in range(2_000)])
        assert service.get("/status")["counted"] == 2_050

        for user in ({"user": None}, {}):
            before = service.get("/status")["counted"]
            long = (" ".join(f"a{n}b{m}" for m in range(1_000)) for n in range(300))
            service.post_searches([{"query": query, **user} for query in long])
            # Twice the bound, if a half hour ends meanwhile.
            assert 40 < service.get("/status")["counted"] - before < 110
        service.post_searches(by_users("sofa"))
        assert service.top() == {"sofa": 3}


def test_a_report_on_a_file_takes_no_old_search_for_a_keystroke(tmp_path):
    rows = ["2020-01-05,u,sofa", "2020-02-05,u,sofa bed", "2020-12-05,v,lamp"]
    (tmp_path / "log.csv").write_text("\n".join(["time,user,query", *rows]))
    assert top(tmp_path, "log.csv") == {"sofa": 1, "sofa bed": 1, "lamp": 1}
