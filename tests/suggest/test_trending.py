from stream.rules.rule import Rule
from tests.support.lookups import HOUR, crowd, lookup_of

USUAL = {f"topic {n}": 30 for n in range(20)}
STEADY = crowd(USUAL) + crowd(dict.fromkeys(USUAL, 3), age_s=60)


def trending(searches, text="", rules=(), **options):
    return [(t.text, t.count) for t in lookup_of(searches, rules=rules).trending(text, **options)]


def test_steady_traffic_has_no_trends():
    assert trending(STEADY) == []


def test_evidence_ranks_a_trend_and_not_its_ratio():
    searches = STEADY + crowd({"flood": 5}) + crowd({"flood": 40, "quake": 8}, age_s=60)
    assert trending(searches) == [("flood", 40), ("quake", 8)]
    assert trending(searches, "qu") == [("quake", 8)]
    assert trending(searches, rules=[Rule("block", "flood")]) == [("quake", 8)]


def test_a_high_ratio_on_little_evidence_is_no_trend():
    assert trending(STEADY + crowd({"quake": 3}) + crowd({"quake": 3}, age_s=60)) == []


def test_a_small_site_has_trends_from_a_longer_window():
    searches = crowd(USUAL) + crowd({"quake": 6}, age_s=5 * HOUR)
    assert trending(searches) == [("quake", 6)]
    assert trending(searches, window=0) == []


def test_with_no_past_nothing_is_rising():
    assert trending(crowd({"quake": 50, "flood": 3}, age_s=60)) == []


def test_one_person_who_repeats_every_popular_search_changes_no_trend():
    usual = {f"topic {n}": 8 for n in range(1_500)}
    searches = crowd(usual) + crowd({"quake": 12}, age_s=60)
    before = lookup_of(searches).trending()
    assert [trend.text for trend in before] == ["quake"]
    assert lookup_of(searches + [(text, "bot", 60) for text in usual]).trending() == before


def test_a_steady_search_is_no_trend_for_being_alone_over_the_floor():
    usual = {f"topic {n}": 30 for n in range(100)}
    recent = crowd(dict.fromkeys(usual, 1), age_s=60) + crowd({"weather": 5}, age_s=60)
    assert trending(crowd(usual | {"weather": 150}) + recent) == []
