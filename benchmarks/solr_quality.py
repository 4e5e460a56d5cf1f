"""`querygram evaluate`'s figures for Solr's suggesters, on the same searches.

python -m benchmarks.solr_quality --help
"""

import json
from collections import Counter
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode, urlsplit

import click

from benchmarks.peers.solr_suggesters import NAMES
from consumers.cli.file_options import file_options
from stream.core.count_config import CountConfig
from stream.core.search import DEFAULT_SEGMENT
from stream.core.settings import DEFAULT_FLOOR, Settings
from stream.reports.evaluate import as_typed, sampled, score, split_log
from stream.text.tokenizer import Tokenizer
from tests.support.solr import Solr


@click.command()
@click.argument("file")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Test N searches, not all.")
@click.option("--random-seed", default=0, metavar="N", help="Picks the sample (0).")
@click.option(
    "--background",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Text for FreeText to learn from too, a sentence a line.",
)
@file_options
def main(file, sample, random_seed, background, open_log) -> None:
    """Solr learns the first 80% of a log, and its later searches are typed one key at a time.

    WFST and AnalyzingInfix list whole searches, weighted by their users: once those at or over our
    floor, and once all. FreeText has no floor.
    """
    tokenizer = Tokenizer(CountConfig().language, CountConfig().syntax)
    with open_log(file, Settings()) as log:
        learnt, trials = split_log(log.rows(), DEFAULT_SEGMENT, tokenizer)
    trials = [trial._replace(previous=None) for trial in sampled(trials, sample, random_seed)]
    votes = {(s.user or n, as_typed(s.query, tokenizer)) for n, s in enumerate(learnt)}
    texts = sorted(text for _, text in votes if text)
    click.echo(f"Learnt {len(learnt):,} searches, and testing {len(trials):,}.")

    with TemporaryDirectory() as folder, Solr(folder, log_requests=False, heap_mb=2000) as server:
        # httpx would take several times as long as Solr does.
        connection = HTTPConnection(urlsplit(server.url).netloc)

        def lines(suggester: str, typed: str, _: str | None) -> list[str]:
            query = urlencode({"suggest.dictionary": suggester, "q": typed})
            connection.request("GET", f"{urlsplit(server.url).path}/suggest?{query}")
            answer = connection.getresponse()
            body = answer.read()
            # FreeText fails on a text in which its analyzer finds no word.
            if answer.status != 200 and b"no tokens produced" in body:
                return []
            (found,) = json.loads(body)["suggest"][suggester].values()
            terms = [suggestion["term"] for suggestion in found["suggestions"]]
            return _whole_lines(typed, terms) if suggester == "freetext" else terms

        def measure(suggester: str, note: str) -> None:
            server.build(suggester)
            connection.close()
            total = score(partial(lines, suggester), trials, tokenizer)
            mrr, saved = total.reciprocal_ranks / total.prefixes, 1 - total.keys / total.characters
            click.echo(f"{NAMES[suggester]}, {note}: MRR@10 {mrr:.3f}, keys saved {saved:.1%}")

        sentences = background.read_text("utf-8").splitlines() if background else []
        server.index([*texts, *filter(None, sentences)])
        measure("freetext", "no floor")
        for floor, note in (DEFAULT_FLOOR, f"floor of {DEFAULT_FLOOR}"), (1, "no floor"):
            server.index(item for item in Counter(texts).items() if item[1] >= floor)
            measure("wfst", note)
            measure("infix", note)


def _whole_lines(typed: str, terms: list[str]) -> list[str]:
    """FreeText gives only a line's last words, so a site would put the typed ones before them."""
    finished = typed[: typed.rfind(" ") + 1]
    return list(dict.fromkeys(finished + term.rpartition(" ")[2] for term in terms))


if __name__ == "__main__":
    main()
