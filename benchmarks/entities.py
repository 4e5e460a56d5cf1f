"""Trains a tagger and scores it: as written, lower-cased, as searches, and by seqeval.

python benchmarks/entities.py --train train.tsv devel.tsv --test test.tsv [--tagger hmm]
python benchmarks/entities.py --folds fold1 fold2 --train train.txt --test test.txt
"""

import argparse
import time
from pathlib import Path
from statistics import fmean

from seqeval.metrics import f1_score

from stream.entities.conll import read_conll
from stream.entities.corpus import iob_tags, lower_cased
from stream.entities.model import Tagger
from stream.entities.training import train
from stream.reading.input_file import read_text


def measure(training: list[str], test: str, name: str) -> dict[str, float]:
    started = time.process_time()
    tagger = Tagger(train(read_conll(training), name))
    training_s = time.process_time() - started
    documents = read_conll([test])
    given = []
    for document in documents:
        sentences = [sentence.words for sentence in document]
        given += map(iob_tags, map(len, sentences), tagger.tag(sentences), strict=True)
    return {
        "f1": tagger.evaluate(documents).f1,
        "seqeval": f1_score(_true_tags(test), given),
        "lower-cased": tagger.evaluate(list(map(lower_cased, documents))).f1,
        "as searches": tagger.evaluate_searches(documents).f1,
        "CPU s to train": training_s,
    }


def _true_tags(path: str) -> list[list[str]]:
    """Straight from the file, so that seqeval checks the reading of tags too."""
    blocks = (map(str.split, block.split("\n")) for block in read_text(path).split("\n\n"))
    sentences = ([row[-1] for row in rows if row[1:] and row[0] != "-DOCSTART-"] for rows in blocks)
    return [tags for tags in sentences if tags]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", nargs="+", required=True)
    parser.add_argument("--test", required=True)
    parser.add_argument("--folds", nargs="+", type=Path, default=[Path()], help="their folders")
    parser.add_argument("--tagger", choices=["crf", "hmm"], default="crf")
    arguments = parser.parse_args()

    results = []
    for fold in arguments.folds:
        training = [str(fold / name) for name in arguments.train]
        results.append(measure(training, str(fold / arguments.test), arguments.tagger))
        _show(str(fold / arguments.test), results[-1])
    if len(results) > 1:
        _show("mean", {name: fmean(result[name] for result in results) for name in results[0]})


def _show(label: str, result: dict[str, float]) -> None:
    print(f"{label}: " + ", ".join(f"{n} {value:.4g}" for n, value in result.items()), flush=True)


if __name__ == "__main__":
    main()
