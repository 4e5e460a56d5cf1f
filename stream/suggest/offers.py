"""What every generator does: take a range's heaviest rows, and offer each with its features."""

import numpy as np

from stream.core.compiling import Struct, compiled, eight_bytes, int64
from stream.index.layout import (
    ENDED,
    ENDS_ON_STOP_WORD,
    FOLLOWED,
    PRECEDED,
    SPACE,
    TAB,
    TRAITS,
    starts,
    text,
)
from stream.index.search import fact, peak, row_of, weight
from stream.suggest import scorer as features
from stream.suggest.work import (
    ELSEWHERE,
    ENTITIES,
    FEATURES,
    LONGEST_BYTES,
    MOST_OFFERS,
    SEARCHES,
    byte_at,
    holds_part,
    is_letter,
    mix,
    part_end,
)

# Taken off every count, since the rarest grams are seen again less often than their counts say.
_DISCOUNT = 0.7
_LOGS = np.log1p(np.arange(LONGEST_BYTES + 1), dtype=np.float32)
_SHORTEST_TOPIC_BYTES = 4


@compiled
def start_heaviest(work: Struct, source: Struct, low: int, high: int) -> None:
    """The range is ranked only as far as `next_heaviest` is called, up to DEEPEST times."""
    work.heap[0, 0], work.heap[1, 0], work.heap[2, 0], work.heap_size = -1, low, high, 1


@compiled
def next_heaviest(work: Struct, source: Struct) -> int:
    """The next row by weight and then by text, or -1."""
    best = best_peak = 0
    for place in range(work.heap_size):
        found = work.heap[0, place]
        if found < 0:
            found = peak(source.table, source.rank_view, work.heap[1, place], work.heap[2, place])
            work.heap[0, place] = found
        best, best_peak = (place, found) if found > best_peak else (best, best_peak)
    if not best_peak:
        return -1
    row, last = row_of(best_peak), work.heap_size
    work.heap[0, last], work.heap[1, last], work.heap[2, last] = -1, row + 1, work.heap[2, best]
    work.heap[0, best], work.heap[2, best] = -1, row
    work.heap_size += 1
    return row


@compiled
def note_previous_words(work: Struct) -> None:
    """A bit for each, so that most words are seen not to be among them without comparing."""
    work.previous_words, at = 0, work.previous
    while at + _SHORTEST_TOPIC_BYTES <= work.previous_end:
        work.previous_words |= _word_bit(work.arena, at)
        at = part_end(work.arena, at, work.previous_end) + 1


@compiled
def _word_bit(source: Struct, at: int) -> int:
    return (
        1 << (byte_at(source, at) * 11 + byte_at(source, at + 1) * 5 + byte_at(source, at + 3)) % 64
    )


@compiled
def describe_text(work: Struct, generator: int) -> None:
    """Start the next offer with the features that all offers for this text have."""
    offer, typed = work.offer_count, work.line_end - work.partial
    work.generators[offer] = generator
    for feature in range(FEATURES):
        work.features[offer, feature] = 0
    work.features[offer, features.CONSTANT] = 1
    work.features[offer, features.TYPED] = min(typed, 8) / 4
    work.features[offer, features.AFTER_SPACE] = typed == 0
    work.features[offer, features.ONE_WORD] = work.words == 1
    work.features[offer, features.MORE_WORDS] = work.words > 1
    work.features[offer, features.OUTWEIGHED] = work.evidence


@compiled
def offer(
    work: Struct,
    generator: int,
    number: int,
    kind: int,
    row: int,
    skip: int,
    standing: int,
    share: float,
    voters: int,
) -> None:
    """Offer a row of source `number`, whose new words start `skip` bytes into its gram."""
    source = work.params.sources[number]
    table = source.table
    start = starts(table)[row] + source.depth[kind] + skip
    end, hashed, spaces = start, int64(standing == ELSEWHERE), 0
    first_end, last_word = 0, start
    while byte_at(table, end) > TAB:
        byte = byte_at(table, end)
        if byte == SPACE:
            spaces, first_end, last_word = spaces + 1, first_end or end, end + 1
        # Only a whole search leaves out the spaces of an unspaced script.
        hashed = hashed if byte == SPACE and work.is_unspaced else mix(hashed, byte)
        end += 1
    dangles = kind != SEARCHES and fact(table, row, TRAITS) & ENDS_ON_STOP_WORD
    if dangles or end - start > LONGEST_BYTES or work.offer_count == MOST_OFFERS:
        return
    # A sign has ended the typed word: `50%` isn't the start of `500`.
    if work.is_signed and is_letter(byte_at(table, min(end, start + work.line_end - work.partial))):
        return

    place = _place_of(work, hashed)
    candidate = work.candidates[place]
    candidate.share = share if candidate.standing < 0 else max(candidate.share, share)
    if standing > candidate.standing:
        candidate.source, candidate.kind, candidate.row = number, kind, row
        candidate.first_bytes = eight_bytes(text(table), start)
        candidate.start, candidate.end, candidate.standing = start, end, standing

    describe_text(work, generator)
    # An entity's words come as one.
    if kind == ENTITIES:
        first_end, last_word, spaces = end, start, 0
    _describe_words(work, table, start, first_end or end, last_word, end, spaces)
    _describe_gram(work, table, kind, row, share, voters)
    work.offered[work.offer_count] = place
    work.offer_count += 1


@compiled
def _describe_words(
    work: Struct, table: Struct, start: int, first_end: int, last: int, end: int, spaces: int
) -> None:
    """The new words run from `start` to `end`. `last` is where the last one starts."""
    own, typed = work.offer_count, work.line_end - work.partial
    added, to_word = max(0, end - start - typed), max(0, first_end - start - typed)
    work.features[own, features.FURTHER_WORDS] = min(spaces, 4)
    work.features[own, features.HAS_FURTHER_WORD] = spaces > 0
    work.features[own, features.ADDED] = _LOGS[added]
    work.features[own, features.ADDS_NOTHING] = added == 0
    work.features[own, features.ADDS_ONE_BYTE] = added == 1
    work.features[own, features.ADDED_TO_WORD] = _LOGS[to_word]
    work.features[own, features.WORD_IS_TYPED] = to_word == 0
    work.features[own, features.ENDS_SHORT] = end - last <= 2
    work.features[own, features.ENDS_ON_DIGIT] = 0x30 <= byte_at(table, end - 1) <= 0x39
    while work.previous_words and start + _SHORTEST_TOPIC_BYTES <= end:
        stop = part_end(table, start, end) if spaces else end
        may_be = (
            work.previous_words & _word_bit(table, start) and stop - start >= _SHORTEST_TOPIC_BYTES
        )
        if may_be and holds_part(
            work.arena, work.previous, work.previous_end, table, start, stop, True
        ):
            work.features[own, features.IN_PREVIOUS] = 1
        start = stop + 1


@compiled
def _describe_gram(
    work: Struct, table: Struct, kind: int, row: int, share: float, voters: int
) -> None:
    own, log_share = work.offer_count, np.log(np.float32(share))
    work.features[own, features.SHARE] = log_share
    work.features[own, features.SHARE_TYPED] = log_share * work.features[own, features.TYPED]
    work.features[own, features.VOTERS] = np.log(np.float32(voters - _DISCOUNT))
    work.features[own, features.ONE_VOTER] = voters == 1
    work.features[own, features.LONGEST_GRAM] = kind == work.params.order
    if kind != SEARCHES:
        everyone = max(1, weight(table, table.windows - 1, row))
        work.features[own, features.GOES_ON] = min(1.0, fact(table, row, FOLLOWED) / everyone)
        work.features[own, features.BOUND] = min(1.0, fact(table, row, PRECEDED) / everyone)
        work.features[own, features.ENDS] = min(1.0, fact(table, row, ENDED) / everyone)


@compiled
def _place_of(work: Struct, hashed: int) -> int:
    """The candidate with these new words, added if need be. Old slots are told by their owners."""
    slot = (hashed ^ hashed >> 32) & (2 * MOST_OFFERS - 1)
    while True:
        place = work.slots[slot]
        if place >= work.candidate_count or work.candidates[place].slot != slot:
            break
        if work.candidates[place].hash == hashed:
            return int(place)
        slot = (slot + 1) & (2 * MOST_OFFERS - 1)
    place = work.slots[slot] = work.candidate_count
    candidate = work.candidates[place]
    candidate.hash, candidate.slot, candidate.standing, candidate.is_listed = hashed, slot, -1, 0
    work.candidate_count += 1
    return int(place)
