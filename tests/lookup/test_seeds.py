from stream.core.shape import Shape
from stream.index.seed import build_seed, merged_counts
from stream.text.tokenizer import Tokenizer
from tests.support.lookups import crowd, lines, lookup_of, move_to

TITLES = [(title, None) for title in ("Salon Chair", "Dining chairs", "Oak chest", "Café table")]


def test_titles_give_suggestions_on_day_one_without_a_floor():
    lookup = lookup_of({}, seed=TITLES)
    first = lookup.suggest("salon ch")[0]
    assert (first.text, first.source) == ("salon chair", "seed")
    assert "salon chairs" not in lines(lookup, "salon ch")
    assert lines(lookup, "cafe")[0] == "café table"
    assert lines(lookup, "slaon")[0].startswith("salon")


def test_a_document_gives_phrases_that_stop_at_punctuation():
    text = "We gave beta blockers to ten of the patients. Renal failure, alas, followed in two."
    lookup = lookup_of({}, seed=[(text, None)])
    assert lines(lookup, "beta b")[0] == "beta blockers"
    assert "2patients renal" not in lookup.seeded.index


def test_live_counts_overtake_a_seed_which_still_fills_gaps():
    lookup = lookup_of({}, seed=[("salon chair", 1_000_000), ("oak chest", 3)])
    move_to(lookup, crowd({"salon champagne": 10}))
    assert lines(lookup, "salon ch")[:2] == ["salon champagne", "salon chair"]
    assert lines(lookup, "sal")[0] == "salon champagne"
    assert lines(lookup, "oak")[0] == "oak chest"


def test_a_row_under_the_floor_stays_hidden_even_if_the_floor_rises_later():
    rows = [("rare rash", 2), ("rash cream", 4)]
    assert lines(lookup_of({}, seed=rows), "ra") == ["rash cream"]
    assert merged_counts([build_seed(rows, Tokenizer(), 3, floor=3)], floor=5) == {}


def test_a_count_of_a_million_takes_the_room_of_a_count_of_3():
    small, large = (
        build_seed([("gout diet", n)], Tokenizer(), Shape().order, 3) for n in (3, 10**6)
    )
    assert small.grams == large.grams
    assert set(large.counts) == {10**6}
