"""The commands that work on a store, without a service."""

import gzip
import json

import pytest

from tests.support.service import querygram, running

OLD_LOG = "time,user,query\n" + "".join(
    f"2009-05-0{day}T10:00:00,u{day},{query}\n"
    for day in range(1, 5)
    for query in ("Heart failure", f"private {day}")
)


@pytest.fixture
def command(tmp_path):
    (tmp_path / "log.csv").write_text(OLD_LOG)

    def run(*arguments):
        return json.loads(querygram(tmp_path, *arguments, "--json").stdout)

    run.fails = lambda *arguments: _error_of(querygram(tmp_path, *arguments, check=False))
    run.first = lambda text, *flags: run("suggest", text, *flags)["suggestions"][:1]
    return run


def _error_of(result):
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr


def test_an_old_log_needs_shift_and_loading_it_twice_changes_nothing(command):
    assert "--shift" in command.fails("load", "log.csv")
    for _ in range(2):
        summary = command("load", "log.csv", "--shift")
        assert (summary["read"], summary["counted"]) == (8, 8)
        assert summary["hidden"] > 0
        assert command.first("heart ")[0]["count"] == 4
        assert command("status")["read"] == 8


def test_each_row_of_a_gzipped_list_is_a_voter(command, tmp_path):
    (tmp_path / "list.txt.gz").write_bytes(gzip.compress(b"red sofa\n" * 3))
    command("load", "list.txt.gz")
    command("load", "list.txt.gz")
    assert command.first("re")[0]["count"] == 3


def test_an_empty_list_says_how_much_the_floor_hides(command, tmp_path):
    querygram(tmp_path, "load", "-", input="sofa\n")
    assert "the floor hides 2 of 2 grams" in querygram(tmp_path, "suggest", "so").stderr
    assert command.first("so", "--min-users", "1")[0]["text"] == "sofa"


def test_stored_settings_are_taken_and_others_refused_until_a_reset(command):
    command("load", "log.csv", "--shift", "--windows", "7d", "--order", "2")
    assert command("status")["windows"] == ["7d"]
    assert "querygram rebuild --windows 1d" in command.fails("load", "log.csv", "--windows", "1d")
    assert "another voter_key" in command.fails("load", "log.csv", "--voter-key", "other")
    command("block", "lamp")
    assert "Aborted" in command.fails("reset")
    command("reset", "--yes", "--windows", "1d")
    status = command("status")
    assert (status["windows"], status["order"], status["grams"]) == (["1d"], 2, 0)
    assert status["rules"] == 1


def test_a_flag_beats_a_variable_which_beats_the_file(command, tmp_path, monkeypatch):
    (tmp_path / "querygram.toml").write_text('min_users = 5\nwindows = ["1h", "1d"]\ntoken = "t"')
    assert command("settings").items() >= {"min_users": 5, "token": "(set)"}.items()
    monkeypatch.setenv("QUERYGRAM_MIN_USERS", "6")
    assert command("settings")["min_users"] == 6
    assert command("settings", "--min-users", "7")["min_users"] == 7
    (tmp_path / "querygram.toml").write_text("min_user = 5")
    assert "did you mean min_users?" in command.fails("settings")


def test_a_seed_can_be_replaced_and_removed(command, tmp_path):
    for title in ("salon chair", "salon cart"):
        (tmp_path / "titles.txt").write_text(f"{title}\n")
        command("seed", "titles.txt")
        found = command("suggest", "salon c")["suggestions"]
        assert (found[0]["text"], found[0]["source"]) == (title, "seed")
    assert "salon chair" not in str(found)
    command("seed", "--remove", "titles")
    assert command.first("salon c") == []


def test_a_search_cannot_steer_the_terminal(tmp_path):
    line = json.dumps({"query": "red \x1b[2J\x9b sofa", "time": "\x1b[2J"})
    good = json.dumps({"query": "red \x1b[2J\x9b sofa"})
    results = [
        querygram(tmp_path, "load", "-", input=f"{line}\n" + f"{good}\n" * 3),
        querygram(tmp_path, "suggest", "red \x1b"),
        querygram(tmp_path, "status"),
    ]
    output = "".join(result.stdout + result.stderr for result in results)
    assert "sofa" in output
    assert not {"\x1b", "\x9b"} & set(output)


def test_a_running_service_shows_what_commands_do_beside_it(command, tmp_path):
    with running(tmp_path) as service:
        command("load", "log.csv", "--shift")
        assert service.top() == {"heart failure": 4}
        command("reset", "--yes", "--order", "1")
        assert service.top() == {}
        service.post_searches([{"query": "red sofa", "user": user} for user in "abc"])
        assert service.top("1") == {"red": 3, "sofa": 3}
        assert service.get("/status")["order"] == 1
