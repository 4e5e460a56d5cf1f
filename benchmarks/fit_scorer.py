"""Fits the scorer's weights on replayed searches, and writes stream/suggest/weights.json.

python -m benchmarks.fit_scorer --help
"""

import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from scipy.optimize import minimize

from consumers.cli.evaluate import learn
from stream.core.search import DEFAULT_SEGMENT, Search, SeedRow
from stream.core.settings import Settings
from stream.reading.files import LogFile
from stream.reading.seeds import seed_rows
from stream.reports.evaluate import PlainCatalogue, Trial, beginnings, sampled, split_log
from stream.suggest import scorer
from stream.suggest.bindings import workspace
from stream.suggest.segment import SegmentLookup
from stream.suggest.work import ELSEWHERE, FEATURES, GUESS
from stream.text.tokenizer import Tokenizer

_TOKENIZER = Tokenizer()
_FILE = click.Path(exists=True, dir_okay=False)
# What a list teaches whose best line is only the search's first words, beside one that has it all.
_PARTLY_RIGHT = 0.8
# Pulls each generator's weights towards those that all share.
_SHRINKING = 3.0
# So that counts far above those of the fitted logs still rank in their order.
_LEAST = {scorer.SHARE: 0.3, scorer.SHARE_TYPED: -0.1, scorer.VOTERS: 0.0, scorer.IN_PREVIOUS: 0.5}


class Replayed(NamedTuple):
    """One list's offers, the last of which is for no line."""

    generators: np.ndarray
    features: np.ndarray
    is_right: np.ndarray
    worth: float


@click.command(help=__doc__.splitlines()[0])
@click.option("--web", "web_logs", type=_FILE, multiple=True, required=True, help="TREC's queries.")
@click.option("--site", type=_FILE, required=True, help="A site's log, with users and times.")
@click.option("--background", type=_FILE, required=True, help="Text for that site.")
@click.option("--catalogue", type=_FILE, required=True, help="Titles, for the web queries to find.")
@click.option("--searches", default=4_000, help="How many are typed in each setting.")
def fit_scorer(
    web_logs: Sequence[str], site: str, background: str, catalogue: str, searches: int
) -> None:
    lists = [
        replayed
        for lookup, trials in _settings(web_logs, site, background, catalogue)
        for replayed in replay(lookup, sampled(trials, searches, 0))
    ]
    rows = (
        f' "{name}": {json.dumps([round(float(w), 2) + 0 for w in row])}'
        for name, row in zip(scorer.GENERATOR_NAMES, fit(lists), strict=True)
    )
    Path(scorer.WEIGHTS_FILE).write_text("{\n" + ",\n".join(rows) + "\n}\n")
    click.echo(f"fitted on {len(lists):,} lists")


def _settings(
    web_logs: Sequence[str], site: str, background: str, catalogue: str
) -> Iterator[tuple[SegmentLookup, list[Trial]]]:
    """Only the first 80% of each log is read, so the rest stays fit to report on."""
    web = [_first_part(path, encoding="latin-1", extract=r"^(?:\d+:)?(.*)") for path in web_logs]
    # The others need no repeats: they only add searches that the catalogue can answer.
    learnt, trials = split_log(web[0], DEFAULT_SEGMENT, _TOKENIZER)
    yield learn(Settings(), learnt), trials
    yield learn(Settings(min_users=1), learnt), trials[::12]
    learnt, trials = split_log(_first_part(site), DEFAULT_SEGMENT, _TOKENIZER)
    text = list(seed_rows(background, Settings()))
    yield learn(Settings(), learnt), trials
    yield learn(Settings(), learnt, background=text), trials
    yield learn(Settings(), [], background=text), trials[::4]

    titles: list[SeedRow] = list(seed_rows(catalogue, Settings()))
    finds = PlainCatalogue((row.text for row in titles), _TOKENIZER).finds
    found = [search for log in web for search in log if finds(search.query)]
    random.Random(0).shuffle(found)
    learnt, trials = split_log(found, DEFAULT_SEGMENT, _TOKENIZER)
    yield learn(Settings(), learnt, titles), trials
    # A search that is made again and again would teach only which titles happen to match it.
    once = dict.fromkeys(split_log(found, DEFAULT_SEGMENT, _TOKENIZER, 0)[1])
    yield learn(Settings(), [], titles), list(once)


def _first_part(path: str, **options: str) -> list[Search]:
    with LogFile(path, Settings(), **options) as log:
        return split_log(log.rows(), DEFAULT_SEGMENT, _TOKENIZER)[0]


def replay(lookup: SegmentLookup, trials: list[Trial]) -> Iterator[Replayed]:
    """What the generators offer for each prefix. The right line is the longest that is right."""
    space = workspace()
    work, tables = space.work, [lookup.live.table, *[lookup.seeded and lookup.seeded.table] * 2]
    has_catalogue = bool(lookup.seeded and lookup.seeded.catalogue)
    for number, (text, previous) in enumerate(trials):
        right = beginnings(text, _TOKENIZER)
        for end in range(1, len(text)):
            # With no line wanted, it stops after scoring the first page of the text as typed.
            lookup.suggest(text[:end], 0, previous=previous if number % 2 else None)
            candidates = work["candidates"][: work["candidate_count"]]
            candidates = candidates[candidates["standing"] != ELSEWHERE]
            if work["is_corrected"] or not len(candidates) or not text.isascii():
                continue
            stem = text[: text.rfind(" ", 0, end) + 1]
            sizes = np.zeros(len(candidates), int)
            for place, (source, start, stop, standing) in enumerate(
                candidates[["source", "start", "end", "standing"]].tolist()
            ):
                line = stem + tables[source].text[start:stop].tobytes().decode()
                is_shown = len(line) > end and not (has_catalogue and standing == GUESS)
                sizes[place] = len(line) * (line in right and is_shown)
            offers = int(np.sum(work["offered"][: work["offer_count"]] < len(candidates)))
            is_right = (sizes == sizes.max())[work["offered"][:offers]] & sizes.any()
            rows = [*range(offers), work["offer_count"]]
            worth = _PARTLY_RIGHT if 0 < sizes.max() < len(text) else 1.0
            yield Replayed(
                work["generators"][rows],
                work["features"][rows],
                np.append(is_right, not sizes.any()),
                worth,
            )


def fit(lists: Sequence[Replayed]) -> np.ndarray:
    """The weights under which the right lines are likeliest."""
    generators, features, is_right = (
        np.concatenate(part) for part in list(zip(*lists, strict=True))[:3]
    )
    owners = np.arange(len(lists)).repeat([len(own.generators) for own in lists])
    worth, count = np.array([own.worth for own in lists]), len(scorer.GENERATOR_NAMES)
    order = generators.argsort(kind="stable")
    features, is_right, owners = features[order], is_right[order], owners[order]
    parts = np.split(np.arange(len(order)), np.bincount(generators, minlength=count).cumsum()[:-1])
    blocks = [features[part] for part in parts]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(count, FEATURES)
        log_odds = np.concatenate(
            [b @ w.astype(np.float32) for b, w in zip(blocks, weights, strict=True)]
        )
        odds = np.exp(log_odds.clip(-60, 60).astype(float))
        total, right = np.bincount(owners, odds), np.bincount(owners, odds * is_right)
        slope = (odds * ((worth / total)[owners] - is_right * (worth / right)[owners])).astype(
            np.float32
        )
        gradient = np.array(
            [slope[part] @ block for part, block in zip(parts, blocks, strict=True)], float
        )
        apart = np.vstack([weights[:-1] - weights[:-1].mean(axis=0), weights[-1]])
        value = worth @ np.log(total / right) + _SHRINKING * (apart**2).sum()
        return value, (gradient + 2 * _SHRINKING * apart).ravel()

    start = np.zeros((count, FEATURES))
    start[:-1, scorer.SHARE] = 1
    bounds = [
        (_LEAST.get(f) if g != scorer.NO_LINE else None, None)
        for g in range(count)
        for f in range(FEATURES)
    ]
    found = minimize(
        loss, start.ravel(), jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 250}
    )
    return found.x.reshape(count, FEATURES)


if __name__ == "__main__":
    fit_scorer()
