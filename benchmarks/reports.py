"""Checks the reports against plain counting and scikit-learn.

python benchmarks/reports.py top LOG.tsv.gz --user SessionID --query Query
python benchmarks/reports.py keywords CONLL_FILE...
"""

import argparse
import csv
import io
import json
from collections import Counter, defaultdict

from sklearn.feature_extraction.text import TfidfVectorizer

from stream.entities.conll import read_conll
from stream.reading.input_file import read_text
from stream.reports.keywords import is_content, tf_idf
from stream.reports.library import DocumentText, Library
from stream.reports.narrowing import narrow
from stream.rules.personal import holds_personal_data
from stream.text.tokenizer import Tokenizer
from tests.support.service import querygram

words_of = Tokenizer().words


def check_top(log: str, user: str, query: str) -> None:
    """Shares with `top` only what a word is and what personal data is."""
    voters = defaultdict(lambda: defaultdict(set))
    for row in csv.DictReader(io.StringIO(read_text(log)), delimiter="\t", quoting=csv.QUOTE_NONE):
        if (words := words_of(row[query])) and not holds_personal_data(row[query]):
            voters["query"][_key(words)].add(row[user])
            for n in (1, 2, 3):
                for start in range(len(words) - n + 1):
                    voters[str(n)][_key(words[start : start + n])].add(row[user])
    for kind, expected in voters.items():
        flags = ["--kind", kind, "--limit", "0", "--settle", "0", "--json"]
        rows = json.loads(querygram(None, "top", log, *flags).stdout)["rows"]
        given = {_key(words_of(row["text"])): row["count"] for row in rows}
        wrong = [g for g in given.keys() | expected if given.get(g) != len(expected.get(g, ()))]
        print(f"{kind}: {len(rows):,} rows, {len(wrong)} differ", *wrong[:5])


def _key(words: list[str]) -> str:
    """Japanese is shown without spaces, and a part of a phrase may split anew."""
    return Tokenizer().display(" ".join(words))


def check_keywords(paths: list[str]) -> None:
    contents = [
        "\n".join(" ".join(sentence.words) for sentence in document)
        for document in read_conll(paths)
    ]
    library = Library(
        {str(n): DocumentText(content, Tokenizer()) for n, content in enumerate(contents)}
    )
    vectorizer = TfidfVectorizer(analyzer=lambda t: [w for w in words_of(t) if is_content(w, "en")])
    matrix = vectorizer.fit_transform(contents).toarray()
    columns = vectorizer.get_feature_names_out()
    worst = 0.0
    lengths = Counter()
    for (name, text), row in zip(library.texts.items(), matrix, strict=True):
        ours = tf_idf(text, library, "en")
        worst = max(worst, abs(row - [ours.get(word, 0) for word in columns]).max())
        query = [vectorizer.vocabulary_[word] for word, _ in narrow(name, library, "en")]
        if matrix[:, query].all(axis=1).nonzero()[0].tolist() == [int(name)]:
            lengths[len(query)] += 1
    print(f"{library.size} documents; tf-idf differs from scikit-learn's by at most {worst:.1e}")
    print("singled out, by the query's number of words:", dict(sorted(lengths.items())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", choices=["top", "keywords"])
    parser.add_argument("files", nargs="+")
    parser.add_argument("--user", default="user", help="the log's column of users")
    parser.add_argument("--query", default="query", help="the log's column of queries")
    arguments = parser.parse_args()
    if arguments.report == "top":
        check_top(arguments.files[0], arguments.user, arguments.query)
    else:
        check_keywords(arguments.files)


if __name__ == "__main__":
    main()
