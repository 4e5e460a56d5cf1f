"""From the probabilities of spans to entities, on which nearby sentences agree."""

from collections import defaultdict
from collections.abc import Sequence

from stream.entities.abbreviations import abbreviations
from stream.entities.corpus import CONTEXT_SENTENCES, Span
from stream.text.phrases import Phrases

type Chances = dict[Span, float]

_LONG_FORM_WEIGHT = 0.5
_NEARBY_WEIGHT = 0.7
_WORTH_SHARING = 0.1


def agreed(sentences: Sequence[list[str]], chances: list[Chances]) -> list[Chances]:
    lowered = [[word.lower() for word in words] for words in sentences]
    return _like_repeats(lowered, _like_long_forms(lowered, chances))


def likeliest(chances: Chances, threshold: float) -> list[Span]:
    """The spans over the threshold. Of two that overlap, the likelier."""
    chosen: list[Span] = []
    taken: set[int] = set()
    for span in sorted(chances, key=lambda span: (-chances[span], span)):
        places = range(span[0], span[1])
        if chances[span] > threshold and taken.isdisjoint(places):
            chosen.append(span)
            taken.update(places)
    return sorted(chosen)


def _like_long_forms(sentences: list[list[str]], chances: list[Chances]) -> list[Chances]:
    """An abbreviation tends to be what its long form is."""
    revised = [dict(own) for own in chances]
    for number, uses in enumerate(abbreviations(sentences)):
        for place, definition in uses.items():
            defining, long_end = chances[definition.sentence], definition.long_end
            # Where a corpus takes `long form (short)` as one entity, the long form says nothing.
            if sum(p for (start, end, _), p in defining.items() if start < long_end < end) > 0.4:
                continue
            told = {span[2]: 0.0 for span in chances[number] if span[:2] == place}
            for (_, end, entity_type), chance in defining.items():
                if end == long_end:
                    told[entity_type] = told.get(entity_type, 0.0) + chance
            _blend(revised[number], place, told, _LONG_FORM_WEIGHT)
    return revised


def _like_repeats(sentences: list[list[str]], chances: list[Chances]) -> list[Chances]:
    """A phrase tends to be what it is elsewhere in the same abstract."""
    likely = Phrases(
        words[start:end]
        for words, own in zip(sentences, chances, strict=True)
        for (start, end, _), chance in own.items()
        if chance > _WORTH_SHARING
    )
    mentions = []
    # By phrase and sentence: its mentions outside longer entities, and its chances by type.
    free: dict[tuple[str, int], float] = defaultdict(float)
    typed: dict[tuple[str, int], list[tuple[str, float]]] = defaultdict(list)
    for number, (words, own) in enumerate(zip(sentences, chances, strict=True)):
        covering = defaultdict(list)
        for span in own:
            for place in range(span[0], span[1]):
                covering[place].append(span)
        for start, end in likely.spans(words):
            phrase = " ".join(words[start:end])
            around = [span for span in covering[start] if span[1] >= end]
            alone = max(0.0, 1 - sum(own[span] for span in around if span[:2] != (start, end)))
            mentions.append((number, (start, end), phrase, alone))
            free[phrase, number] += alone
            typed[phrase, number] += [(s[2], own[s]) for s in around if s[:2] == (start, end)]

    revised = [dict(own) for own in chances]
    verdicts: dict[tuple[str, int], dict[str, float]] = {}
    for number, place_of, phrase, alone in mentions:
        if (phrase, number) not in verdicts:
            near = [
                (phrase, n)
                for n in range(number - CONTEXT_SENTENCES, number + CONTEXT_SENTENCES + 1)
            ]
            found = [pair for key in near for pair in typed.get(key, ())]
            verdicts[phrase, number] = _verdict(found, sum(free.get(key, 0) for key in near))
        told = {name: alone * chance for name, chance in verdicts[phrase, number].items()}
        _blend(revised[number], place_of, told, _NEARBY_WEIGHT)
    return revised


def _verdict(found: list[tuple[str, float]], mentions: float) -> dict[str, float]:
    """Halfway between the mean and the best: most mentions give no clue either way."""
    by_type = defaultdict(list)
    for entity_type, chance in found:
        by_type[entity_type].append(chance)
    return {name: (sum(ps) / max(mentions, 1e-3) + max(ps)) / 2 for name, ps in by_type.items()}


def _blend(chances: Chances, place: tuple[int, int], told: dict[str, float], weight: float) -> None:
    for entity_type, chance in told.items():
        span = (*place, entity_type)
        chances[span] = (1 - weight) * chances.get(span, 0.0) + weight * chance
