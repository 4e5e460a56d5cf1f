import msgspec
import pytest

from stream.core.search import SeedRow
from stream.index.seed import build_seed
from stream.index.seeded import Seeded
from stream.text.tokenizer import Tokenizer
from tests.support.lookups import DAY, crowd, lines, lookup_of, move_to

TITLES = ["Salon Chair", "Dining chairs", "Oak chest", "Café table"]
SHOP = [
    "Apple - iPhone&#xAE; 4 with 16GB Memory - Black",
    "Belkin - Shield Case for Apple iPhone 4 - Clear",
    "Griffin - Car Charger for iPhone",
    "Microsoft - Xbox 360 Wireless Controller",
    *(f"Maker{n} - {n} inch Electric Cooktop - Black" for n in range(30)),
]


def test_titles_give_suggestions_on_day_one_without_a_floor():
    lookup = lookup_of({}, seed=TITLES)
    first = lookup.suggest("salon ch")[0]
    assert (first.text, first.source) == ("salon chair", "seed")
    assert "salon chairs" not in lines(lookup, "salon ch")
    assert lines(lookup, "cafe")[0] == "café table"
    assert lines(lookup, "slaon")[0].startswith("salon")


def test_a_document_gives_phrases_that_stop_at_punctuation():
    text = "We gave beta blockers to ten of the patients. Renal failure, alas, followed in two."
    lookup = lookup_of({}, background=[text])
    assert lines(lookup, "beta b")[0] == "beta blockers"
    assert lines(lookup, "patients ") == []
    assert "lamp black" not in lines(lookup_of({}, seed=["Table Lamp, Black"]), "lamp")


@pytest.mark.parametrize("searches", [{}, {"cooktop": 500, "black cooktop": 40, "360 camera": 9}])
def test_with_a_catalogue_every_line_finds_a_row(searches):
    lookup = lookup_of(searches, seed=SHOP, guess_chance=0)
    assert sorted(lines(lookup, "iphone c")) == [
        "iphone car",
        "iphone case",
        "iphone charger",
        "iphone clear",
    ]
    assert lines(lookup, "xbox 360 c") == ["xbox 360 controller"]
    assert not any(found.guess or found.count for found in lookup.suggest("iphone c"))


def test_background_text_rules_nothing_out():
    assert "iphone cooktop" in lines(lookup_of({}, background=SHOP), "iphone coo")


def test_singular_and_plural_find_the_same_rows():
    lookup = lookup_of({}, seed=SHOP + TITLES)
    assert lines(lookup, "iphones cha") == ["iphones charger"]
    assert sorted(lines(lookup, "chair ")) == ["chair dining", "dining chairs", "salon chair"]


def test_finished_words_that_match_no_row_give_way_to_their_longest_end_that_does():
    lookup = lookup_of({}, seed=SHOP)
    assert lines(lookup, "cheap xbox con") == ["cheap xbox controller"]
    assert lines(lookup, "xbox cheap con") == []


def test_a_long_title_gives_short_lines():
    found = lines(
        lookup_of({}, seed=["Sony Bravia 46 inch Class LED 1080p 240Hz Smart HDTV"]), "son"
    )
    assert found and all(len(line.split()) <= 3 for line in found)


def test_a_rare_row_is_found_among_thousands_that_share_its_words():
    titles = [f"black cable model{n}" for n in range(5_000)]
    lookup = lookup_of({}, seed=[*titles[:2_500], "zebra print cable, black", *titles[2_500:]])
    assert lines(lookup, "black cable z") == ["black cable zebra"]


def test_imported_counts_weigh_as_voters_until_they_have_faded():
    rows = [("sofa bed", 40_000), ("oak chest", 3)]
    for age_s, first in [(0, "sofa bed"), (29 * DAY, "sofa bed"), (30 * DAY, "sofa xyzzy")]:
        lookup = lookup_of({}, seed=rows, seed_age_s=age_s)
        move_to(lookup, crowd({"sofa xyzzy": 10}, age_s=60))
        assert lines(lookup, "sofa ")[0] == lines(lookup, "so")[0] == first
        assert [(s.text, s.count, s.source) for s in lookup.suggest("oak")] == [
            ("oak chest", 3, "seed")
        ]


def test_a_seeded_search_with_no_results_is_not_offered_until_people_find_something():
    rows = [("marble bed", 50, None, 0), ("marble bed frame", 9, None, 4), ("marble top", 9)]
    assert "marble bed" not in lines(lookup_of({}, seed=rows), "marble ")
    assert "marble bed" in lines(lookup_of({"marble bed": 3}, seed=rows), "marble ")


def test_a_row_under_the_floor_stays_hidden_even_if_the_floor_rises_later():
    rows = [SeedRow("rare rash", 2), SeedRow("rash cream", 4)]
    assert lines(lookup_of({}, seed=rows), "ra") == ["rash cream"]
    seed = build_seed(rows, Tokenizer(), 3, floor=3, now_ms=0)
    assert Seeded.of([seed], "en", 5, 0, DAY).table.sizes.rows == 0


def test_a_count_of_a_million_takes_the_room_of_a_count_of_3():
    small, large = (build_seed([SeedRow("gout diet", n)], Tokenizer(), 3, 3, 0) for n in (3, 10**6))
    assert len(msgspec.msgpack.encode(small)) == len(msgspec.msgpack.encode(large))
