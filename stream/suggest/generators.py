"""The generators over counted and seeded grams: whole searches, n-grams and the last search."""

import numpy as np

from stream.core.compiling import Struct, compiled
from stream.index.layout import ENDS_ON_STOP_WORD, IS_PUBLIC, PREDECESSORS, SPACE, TRAITS
from stream.index.search import fact, find, mass, narrow, weight
from stream.suggest import scorer
from stream.suggest.offers import next_heaviest, offer, start_heaviest
from stream.suggest.work import (
    ASSEMBLED,
    BACKGROUND,
    ENTITIES,
    GUESS,
    KNESER_NEY,
    LIVE,
    MLE,
    REAL,
    SEARCHES,
    TITLES,
    WORDS,
    byte_at,
)

# However large their counts, the seeds' grams in a range together weigh as this many voters, and
# some more for each gram. So live searches overtake them.
_SEED_VOTERS, _SEED_VOTERS_PER_GRAM = 3, 0.2
# When this many made a search that starts with the text, lines that ignore words of it are noise.
_SURE_VOTERS = 10


@compiled
def offer_grams(work: Struct, depth: int) -> None:
    """Whole searches, and then n-grams with less and less context, until there are enough."""
    params, typed, searched = work.params, work.line_end - work.partial, 0
    work.has_ngrams = work.is_sure = False
    work.page_rows = depth
    if not work.is_cut:
        searched = _offer_range(
            work, scorer.SEARCH_LIST, SEARCHES, work.whole, work.whole_end, REAL, depth
        )
    live = params.sources[0]
    searched = mass(live.table, live.count_view, work.searches[0, 0], work.searches[0, 1]) * (
        searched > 0
    )
    work.is_sure = searched >= _SURE_VOTERS
    if work.line == work.line_end:
        return
    has_catalogue, wants_all = params.catalogue.rows > 0, params.guess_chance == 0
    for context in range(min(work.words, params.order - 1), -1, -1):
        rows = depth
        if context == work.words and not work.is_cut:
            generator, standing = scorer.WHOLE_CONTEXT if context else scorer.FIRST_WORDS, REAL
        elif work.candidate_count >= depth:
            work.has_more = True
            break
        elif work.is_sure and (has_catalogue or (context < params.order - 1 and not wants_all)):
            break
        elif context:
            if context == 1 and not (typed or wants_all) and _follows_stop_word(work):
                break
            generator = scorer.LONG_CONTEXT if context > 1 else scorer.ONE_WORD_CONTEXT
            # Only a catalogue's rows can tell whether all the words go together.
            standing = GUESS if has_catalogue else ASSEMBLED
        elif has_catalogue or not (typed or (wants_all and not work.candidate_count)):
            break
        else:
            generator, standing = scorer.NO_CONTEXT, GUESS
            # Only the first few can have a fair chance.
            rows = depth if wants_all else depth // 3
        start, found = work.word_starts[work.words - context], 0
        # Where only entities are wanted, other words would just lower their chances.
        longest = context if params.entity_type_size and standing < REAL else params.order
        for kind in range(context + 1, longest + 1):
            voters = _offer_range(work, generator, kind, start, work.line_end, standing, rows)
            if not voters:
                break
            rows, found = rows if found else rows // 3, found or voters
            work.has_ngrams |= standing == REAL
            if work.candidate_count >= depth + depth // 2:
                work.has_more = True
                break
        if params.sources[0].low[ENTITIES] < params.sources[0].high[ENTITIES]:
            _offer_range(work, generator, ENTITIES, start, work.line_end, standing, depth)
        work.evidence = max(work.evidence, np.log1p(found))
        if found and params.model == MLE:
            break


@compiled
def _follows_stop_word(work: Struct) -> bool:
    """Any word may follow `of`, so that alone says nothing."""
    start, is_stop_word = work.word_starts[work.words - 1], False
    for number in range(work.params.source_count):
        source = work.params.sources[number]
        low, high, depth = source.low[WORDS], source.high[WORDS], source.depth[WORDS]
        row = find(source.table, low, high, depth, work.arena, start, work.partial - 1)
        is_stop_word |= row >= 0 and fact(source.table, row, TRAITS) & ENDS_ON_STOP_WORD > 0
    return is_stop_word


@compiled
def _offer_range(
    work: Struct, generator: int, kind: int, start: int, end: int, standing: int, rows: int
) -> int:
    """Offer each source's heaviest grams of a kind that start with a text. Gives their voters."""
    params, skip = work.params, end - start - (work.line_end - work.partial)
    live_mass = live_voters = voters = context = 0
    for at in range(start, start + skip):
        context += byte_at(work.arena, at) == SPACE
    for number in range(params.source_count):
        source = params.sources[number]
        low, high = source.low[kind], source.high[kind]
        if source.group == TITLES and standing == GUESS:
            high = low
        elif source.group != LIVE and (work.is_sure or live_voters >= _SURE_VOTERS):
            # Beside what many have searched for, seeds only fill a page that is short.
            live_rows = work.ranges[0, 1] - work.ranges[0, 0]
            is_full = max(work.candidate_count, live_rows) >= work.page_rows
            work.has_more |= is_full
            high = low if is_full or (work.is_sure and kind > context + 1) else high
        low, high = narrow(source.table, low, high, source.depth[kind], work.arena, start, end)
        work.ranges[number, 0], work.ranges[number, 1] = low, high
        if kind == SEARCHES:
            work.searches[number, 0], work.searches[number, 1] = low, high
        if low < high:
            own = mass(source.table, source.count_view, low, high)
            voters += own
            if source.group == LIVE:
                live_mass += mass(source.table, source.rank_view, low, high)
                live_voters += own

    evidence = work.evidence
    for number in range(params.source_count):
        source, low, high = params.sources[number], work.ranges[number, 0], work.ranges[number, 1]
        if low == high:
            continue
        table, total = source.table, live_mass
        if source.group != LIVE:
            worth = _SEED_VOTERS + _SEED_VOTERS_PER_GRAM * (high - low)
            total = int(mass(table, source.rank_view, low, high) * (1 + live_voters / worth))
            work.evidence = max(evidence, np.log1p(live_voters))
        # Kneser-Ney weighs a shorter context's words by the different words that they follow.
        by_predecessors = params.model == KNESER_NEY and standing < REAL and number == 0
        if by_predecessors:
            total = 0
            for row in range(low, high):
                total += _predecessors(source, row)
        start_heaviest(work, source, low, high)
        for _ in range(min(rows, high - low)):
            row = next_heaviest(work, source)
            if row < 0:
                break
            own = (
                _predecessors(source, row)
                if by_predecessors
                else weight(table, source.rank_view, row)
            )
            count = weight(table, source.count_view, row)
            # In running text, most longer phrases that occur once are no phrases at all.
            if source.group == BACKGROUND and count == 1 and kind > context + 1:
                break
            if source.group != LIVE and not fact(table, row, TRAITS) & IS_PUBLIC:
                count = min(count, _SEED_VOTERS)
            lists = source.group * scorer.LISTS + generator
            offer(work, lists, number, kind, row, skip, standing, own / total, count)
        else:
            if high - low > rows and (standing > GUESS or params.guess_chance == 0):
                work.has_more = True
    work.evidence = evidence
    return voters


@compiled
def _predecessors(source: Struct, row: int) -> int:
    """The start of a search and all words under the floor stand together as one."""
    is_shown = weight(source.table, source.window, row) > 0
    return is_shown * (1 + fact(source.table, row, PREDECESSORS + source.window))


@compiled
def offer_previous(work: Struct) -> None:
    """Counted grams that repeat a part of the user's last search. It is never shown uncounted."""
    typed, start = work.line_end - work.partial, work.previous
    while start < work.previous_end:
        same = 0
        while same < typed and byte_at(work.arena, start + same) == byte_at(
            work.arena, work.partial + same
        ):
            same += 1
        end = next_start = _word_end(work, start)
        kind = 1
        while same == typed and work.line < work.line_end and kind <= work.params.order:
            row = -1
            for number in range(work.params.source_count):
                source = work.params.sources[number]
                low, high, depth = source.low[kind], source.high[kind], source.depth[kind]
                row = find(source.table, low, high, depth, work.arena, start, end)
                voters = weight(source.table, source.count_view, row) if row >= 0 else 0
                if voters:
                    standing = GUESS if work.words or work.is_cut else REAL
                    # The more of the last search a line repeats, the likelier it is.
                    share = (end - start + work.partial - work.line) / (
                        work.previous_end - work.previous
                    )
                    offer(
                        work,
                        scorer.PREVIOUS,
                        number,
                        kind,
                        row,
                        0,
                        standing,
                        min(share, 1 / share),
                        voters,
                    )
                    break
            if row < 0 or end == work.previous_end:
                break
            end, kind = _word_end(work, end + 1), kind + 1
        start = next_start + 1


@compiled
def _word_end(work: Struct, at: int) -> int:
    while at < work.previous_end and byte_at(work.arena, at) != SPACE:
        at += 1
    return at
