"""No lookup tells anything about a gram under the floor."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from stream.suggest.options import MODELS
from tests.support.lookups import DAY, HOUR, counts_of, crowd, lookup_of, move_to, put

WORDS = ["heart", "hearth", "health", "pills", "pillow", "secret", "secrete", "of"]
TYPED = [
    "",
    "h",
    "hea",
    "heart ",
    "secre",
    "sercet",
    "pils ",
    "haert p",
    "heart of ",
    "heartpills",
    "pills hea",
]
PAST = crowd({"weather": 200})

texts = some.lists(some.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join)
in_category = some.tuples(texts, some.sampled_from(["", "|Beds", "|Clinic"])).map("".join)
ages = some.sampled_from([60, 5 * HOUR, 3 * DAY, 40 * DAY])
searches = some.lists(some.tuples(in_category, some.integers(0, 5), ages), min_size=5, max_size=40)


def answers(lookup, previous=None):
    """Everything that the public can ask."""
    return [
        found
        for typed in TYPED
        for window in (None, 0)
        for found in [
            lookup.trending(typed, window=window),
            lookup.suggest(typed, window=window, categories=True, highlight=True),
            lookup.suggest(typed, window=window, category="Clinic"),
            *(lookup.next_words(typed, model=model, window=window) for model in MODELS),
            *(
                lookup.suggest(typed, 30, model=m, window=window, previous=previous, explain=True)
                for m in MODELS
            ),
        ]
    ]


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(earlier=searches, now=searches, previous=some.none() | texts)
def test_answers_are_those_of_a_store_that_never_saw_a_gram_under_the_floor(earlier, now, previous):
    lookup = lookup_of(PAST + earlier)
    answers(lookup, previous)
    move_to(lookup, PAST + now)

    shown = {gram: counts for gram, counts in counts_of(PAST + now).items() if counts[-1] >= 3}
    innocent = lookup_of({})
    put(innocent, shown)
    found = answers(lookup, previous)
    assert found == answers(innocent, previous)

    typed_words = set(" ".join(TYPED).split())
    for line in (line for lines in found for line in lines):
        size = len(line.text.split())
        for name in getattr(line, "categories", None) or ():
            assert {f"cq{line.text}\t{name}", f"c{size}{line.text}\t{name}"} & shown.keys()
        assert line.count not in (1, 2)
        assert all("1" + word in shown for word in set(line.text.split()) - typed_words)


def test_a_private_search_is_not_found_by_a_typo_or_by_giving_it_as_previous():
    lookup = lookup_of(PAST + crowd({"secrete pillow": 2}, age_s=60))
    found = [line.text for lines in answers(lookup, "secrete pillow") for line in lines]
    assert found
    assert not any("secrete" in line or "pillow" in line for line in found)


@pytest.mark.parametrize("honest_users", [0, 3])
def test_one_user_cannot_raise_a_word_by_varying_its_neighbours(honest_users):
    honest = PAST + crowd({"heart pillow": 5, "health": 4, "pills": honest_users})
    once = [("pills", "spammer", 60)]
    varied = [(f"n{n} pills m{n}", "spammer", 60) for n in range(300)]
    assert answers(lookup_of(honest + once + varied)) == answers(lookup_of(honest + once))
