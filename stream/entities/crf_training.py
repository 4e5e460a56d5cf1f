"""What the two CRFs learn from: one reads running text, the other searches."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from msgspec.structs import replace

from stream.entities.chain import state_numbers, states_for
from stream.entities.consistency import Chances, agreed, likeliest
from stream.entities.corpus import Document, Sentence, lower_cased, sentences_of
from stream.entities.crf import WEIGHT_TYPE, Crf, CrfWeights
from stream.entities.crf_fitting import Example, Fit, fit
from stream.entities.features import Features, without_crutches
from stream.entities.lexicon import Lexicon, LexiconCounts
from stream.entities.scoring import evaluate
from stream.entities.searches import as_pieces, fragments

_BLOCKS = 10
_PASSAGE_SENTENCES = 100
# Up to this size a corpus gets wide features and a second, leaner copy of each sentence.
_SMALL_WORDS = 50_000
_PILOT_WORDS = 100_000
_FEWEST_HELD_OUT = 100
_THRESHOLDS = (0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5)
# Taken off the outside state's score: a CRF misses more entities than it invents.
_RECALL_BIAS = 0.2


def text_crf(documents: list[Document], types: list[str], listed: Mapping[str, str]) -> CrfWeights:
    passages = _passages(documents)
    small = _words(passages) <= _SMALL_WORDS
    weights = _fit_text(passages, types, listed, small)
    kept = len(passages) * 4 // 5
    pilot, held_out = passages[:kept], passages[kept:]
    if not pilot or sum(len(s.spans) for s in sentences_of(held_out)) < _FEWEST_HELD_OUT:
        return weights
    pilot = pilot[: max(1, kept * _PILOT_WORDS // _words(pilot))]
    threshold, consistent = _tuned(Crf(_fit_text(pilot, types, listed, small), types), held_out)
    return replace(weights, threshold=threshold, consistent=consistent)


def search_crf(
    documents: list[Document], types: list[str], listed: Mapping[str, str]
) -> CrfWeights:
    blocks = [list(sentences_of(block)) for block in _blocks(_passages(documents))]
    listed = {" ".join(as_pieces(Sentence([t], [])).words): name for t, name in listed.items()}
    counts = LexiconCounts([list(map(as_pieces, block)) for block in blocks], listed)

    def examples(number: int) -> Iterator[Example]:
        features = Features(counts.lexicon(without=number), wide=False)
        for fragment in fragments(blocks[number], seed=number):
            yield features.of_search(fragment.words), state_numbers(fragment, types)

    size = len(states_for(types))
    fitted = fit(map(examples, range(len(blocks))), size, penalty=_penalty(documents), dense=False)
    return _weights(fitted, counts.lexicon(), wide=False)


def _fit_text(
    passages: list[Document], types: list[str], listed: Mapping[str, str], small: bool
) -> CrfWeights:
    blocks = _blocks(passages)
    counts = LexiconCounts([lower_cased(list(sentences_of(block))) for block in blocks], listed)

    def examples(number: int) -> Iterator[Example]:
        features = Features(counts.lexicon(without=number), wide=small)
        for place, passage in enumerate(blocks[number]):
            # Some text is learned without its case, so that the model can do without.
            if not small and place % 3 == 2:
                passage = lower_cased(passage)
            described = features.of_text([sentence.words for sentence in passage])
            for sentence, rows in zip(passage, described, strict=True):
                states = state_numbers(sentence, types)
                yield rows, states
                if small and sentence.spans:
                    yield without_crutches(rows), states

    size, penalty = len(states_for(types)), _penalty(passages) * (4 if small else 1)
    fitted = fit(map(examples, range(len(blocks))), size, penalty=penalty, dense=small)
    fitted.states[fitted.features.index("bias"), 0] -= _RECALL_BIAS
    return _weights(fitted, counts.lexicon(), wide=small)


def _tuned(pilot: Crf, held_out: list[Document]) -> tuple[float, bool]:
    """The threshold, and the choice about consistency, with the best F1 on unseen text."""
    chances: dict[bool, list[Chances]] = {False: [], True: []}
    for passage in held_out:
        sentences = [sentence.words for sentence in passage]
        own = pilot.chances(sentences)
        chances[False] += own
        chances[True] += agreed(sentences, own)
    f1 = {
        (threshold, consistent): evaluate(
            sentences_of(held_out), [likeliest(c, threshold) for c in chances[consistent]]
        ).f1
        for threshold, consistent in product(_THRESHOLDS, chances)
    }

    def smoothed(choice: tuple[float, bool]) -> float:
        close = [f for (t, c), f in f1.items() if c == choice[1] and abs(t - choice[0]) < 0.11]
        return sum(close) / len(close)

    return max(f1, key=smoothed)


def _penalty(documents: Sequence[Document]) -> float:
    """The L2 penalty. On a few dozen sentences the usual one would leave nothing learned."""
    return min(1.5, _words(documents) / 10_000)


def _weights(fitted: Fit, lexicon: Lexicon, *, wide: bool) -> CrfWeights:
    states = fitted.states.astype(WEIGHT_TYPE).tobytes()
    transitions = fitted.transitions.astype(WEIGHT_TYPE).tobytes()
    return CrfWeights(lexicon, fitted.features, states, transitions, wide)


def _passages(documents: list[Document]) -> list[Document]:
    """Documents, with long ones cut up, so that blocks can be of about one size."""
    length = min(_PASSAGE_SENTENCES, max(1, sum(map(len, documents)) // _BLOCKS))
    return [d[start : start + length] for d in documents for start in range(0, len(d), length)]


def _blocks(passages: list[Document]) -> list[list[Document]]:
    count = min(_BLOCKS, len(passages))
    return [
        passages[len(passages) * n // count : len(passages) * (n + 1) // count]
        for n in range(count)
    ]


def _words(documents: Sequence[Document]) -> int:
    return sum(len(sentence.words) for sentence in sentences_of(documents))
