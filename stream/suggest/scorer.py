"""The one scorer: each line's chance of being the one that the user wants.

An offer's odds are the exponential of its features times its generator's weights. A line's chance
is the odds of its offers, as a share of all odds and of those that no line is right. The weights
are in weights.json, which `python -m benchmarks.fit_scorer` writes.
"""

from pathlib import Path

import msgspec
import numpy as np

from stream.core.compiling import Array, Struct, compiled
from stream.suggest.work import FEATURES, scorer

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

FEATURE_NAMES = (
    "constant",
    # Logarithms: of its share of the rows that start with the typed text, and of its voters.
    "share",
    "voters",
    # What the line adds: words after the one being typed, and the logarithm of its bytes.
    "further_words",
    "added",
    "adds_nothing",
    "adds_one_byte",
    # Shares of its gram's voters: who went on, who came from a known word, who ended on it.
    "goes_on",
    "bound",
    "ends",
    "in_previous",
    # The typed text: the unfinished word's bytes, up to 8, and its finished words.
    "typed",
    "after_space",
    "one_word",
    "more_words",
    # The logarithm of the weight that was found with more context, or among live searches.
    "outweighed",
    # More of what it adds: nothing to the typed word, any further word, a last word of a byte or
    # two, a digit; and the logarithm of the bytes that finish the typed word.
    "word_is_typed",
    "has_further_word",
    "ends_short",
    "ends_on_digit",
    "added_to_word",
    # Whether nothing can be known of what is around its gram, and whether it has just one voter.
    "longest_gram",
    "one_voter",
    # The share again, for as far as the word is typed.
    "share_typed",
)
(
    CONSTANT, SHARE, VOTERS, FURTHER_WORDS, ADDED, ADDS_NOTHING, ADDS_ONE_BYTE, GOES_ON, BOUND,
    ENDS, IN_PREVIOUS, TYPED, AFTER_SPACE, ONE_WORD, MORE_WORDS, OUTWEIGHED, WORD_IS_TYPED,
    HAS_FURTHER_WORD, ENDS_SHORT, ENDS_ON_DIGIT, ADDED_TO_WORD, LONGEST_GRAM, ONE_VOTER,
    SHARE_TYPED,
) = range(FEATURES)  # fmt: skip

# Each group of sources has these generators: whole searches; n-grams with no finished word, or with
# all of them; and n-grams that know only the last two or more, the last one, or none.
_LISTS = ("searches", "first_words", "whole_context", "long_context", "one_word", "no_context")
SEARCH_LIST, FIRST_WORDS, WHOLE_CONTEXT, LONG_CONTEXT, ONE_WORD_CONTEXT, NO_CONTEXT = range(6)
LISTS = len(_LISTS)
GENERATOR_NAMES = (
    *(f"{group}_{name}" for group in ("live", "background", "titles") for name in _LISTS),
    *("next_in_row", "same_row", "previous", "no_line"),
)
NEXT_IN_ROW, SAME_ROW, PREVIOUS, NO_LINE = range(3 * LISTS, len(GENERATOR_NAMES))


def read_weights(path: Path = WEIGHTS_FILE) -> Array:
    by_name = msgspec.json.decode(path.read_bytes(), type=dict[str, list[float]])
    return np.array([by_name[name] for name in GENERATOR_NAMES], np.float32)


@compiled
def score(work: Struct, first_candidate: int, first_offer: int, prior: float) -> None:
    """Set the chances of the candidates from one on. `prior` is that of the text's reading."""
    for candidate in range(first_candidate, work.candidate_count):
        work.chances[candidate] = 0.0
    total = 0.0
    for offer in range(first_offer, work.offer_count + 1):
        row, log_odds = work.generators[offer] * FEATURES, np.float32(0)
        for feature in range(FEATURES):
            log_odds += scorer(work)[row + feature] * work.features[offer, feature]
        odds = np.exp(min(log_odds, np.float32(60)))
        total += odds
        if offer < work.offer_count:
            work.chances[work.offered[offer]] += odds
    for candidate in range(first_candidate, work.candidate_count):
        work.chances[candidate] = max(work.chances[candidate] * prior / total, 1e-30)
