import pytest

from stream.core.errors import QuerygramError
from tests.support.commands import cells, run_json

LOG = """time,user,query
2027-01-31 23:30,a,january
2027-02-01 00:00,b,first
2027-02-28 23:59,c,last
2027-03-01 00:00,d,march
"""


@pytest.fixture
def top(tmp_path):
    def texts(*flags, log=LOG):
        (tmp_path / "log.csv").write_text(log)
        return {text for (text,) in cells(run_json("top", tmp_path / "log.csv", *flags), "text")}

    return texts


def test_a_report_on_a_file_covers_the_chosen_days_whole(top):
    assert top("--since", "2027-02-01", "--until", "2027-02-28") == {"first", "last"}
    assert top("--until", "2027-02-01 00:00") == {"january"}
    assert top("--since", "2027-03-01T00:30+01:00") == {"last", "march"}


@pytest.mark.parametrize(
    ("flags", "log", "message"),
    [
        ("--since 02/03/2027", LOG, "--since takes a day"),
        ("--since 2027-03-01 --until 2027-02-01", LOG, "is not before"),
        ("--since 2028-01-01", LOG, "no rows in that period"),
        ("--since 2027-01-01", "a\nb\n", "has no times"),
    ],
)
def test_a_period_that_chooses_nothing_is_refused(top, flags, log, message):
    with pytest.raises(QuerygramError, match=message):
        top(*flags.split(), log=log)


def test_the_live_store_has_windows_instead(tmp_path):
    with pytest.raises(QuerygramError, match="give --window"):
        run_json("top", "--since", "2027-01-01", "--data-dir", tmp_path)
