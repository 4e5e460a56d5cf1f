"""Small made-up files, under the names and in the layouts that the manual's commands expect."""

import gzip
from datetime import datetime, timedelta
from pathlib import Path

from tests.reading.test_recipes import shop_log
from tests.support import labelled

_QUERIES = ["red sofa", "oak table", "red sofa bed", "treatment of dibaitis", "zebra rug"] * 8
_TITLES = "Red sofa\nRound oak table\nSofa bed\n"
_PAPER = "Exercise slows memory loss. Memory loss is common in older people.\n"
_STRATEGY = "exp Dementia/\nmemory.ti,ab.\n1 or 2"


def _rows(layout: str) -> str:
    """Each search has a user of its own, and comes an hour after the last."""
    return "".join(
        layout.format(
            n=n,
            time=datetime(2027, 1, 15) + timedelta(hours=n),
            query=query,
            hits=0 if "zebra" in query else 12,
        )
        + "\n"
        for n, query in enumerate(_QUERIES)
    )


def write_samples(folder: Path) -> None:
    log = "time,user,query,hits\n" + _rows("{time},u{n},{query},{hits}")
    training, test = (labelled.as_conll(labelled.sentences(30, seed)) for seed in (0, 1))
    files = {
        "searches.csv": log,
        "last-year.csv": log.replace("2027", "2026").replace("red", "blue"),
        "no-header.tsv": _rows("{time:%y%m%d%H%M%S}\tu{n}\t[{query}]"),
        "slowlog.json": "\n".join(shop_log()),
        "titles.txt": _TITLES,
        "articles.txt": _PAPER,
        "paper.txt": _PAPER,
        "abstracts/diet.txt": "Diet matters in older people.\n",
        "train.tsv": training,
        "devel.tsv": training,
        "test.tsv": test,
        # In the place of the public data sets.
        "topics.terabyte05.efficiency.txt.gz": _rows("{n}:{query}"),
        "week31.tsv.gz": "Date\tSessionID\tQuery\n" + _rows("{time}\ts{n}\t{query}"),
        "shop-queries.txt": _rows("{query}"),
        "products.csv.gz": "name,price\n" + _TITLES.replace("\n", ",10\n"),
        "wikipedia.dat": "tabel->table\n",
        "QueriesByCountry_2020-01-01_2020-01-31.tsv.gz": "Date\tQuery\tCountry\n"
        + _rows("{time:%Y-%m-%d}\t{query}\tCountry {n}"),
        "topics/CD1.txt": f"Query:\n{_STRATEGY}\n\nPids:\n",
        "overall_collection.jsonl": '{"query": "gout[tiab] OR tophi[tiab]"}\n',
        **dict.fromkeys(["train.tsv.gz", "devel.tsv.gz", "fold1/train.txt"], training),
        **dict.fromkeys(["test.tsv.gz", "fold1/dev.txt", "fold1/test.txt"], test),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        content = text.encode()
        (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
