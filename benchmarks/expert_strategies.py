"""Tokenize published search strategies, and list any syntax that was taken for a word.

python benchmarks/expert_strategies.py CLEF_TAR_TOPICS_DIR SYSREV_SEED_JSONL

The check has its own crude patterns and shares none with the lexer.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from stream.text.tokenizer import Tokenizer

OPERATOR = re.compile(r"and|or|not|exp|adj\d*|near\d+")
# Letters that touch the dot, comma or bracket of a field: .ti,ab. [tiab]
FIELD_CODE = re.compile(r"(?<=[.,\[])[a-z]{2,4}(?=[.,\]:]|\s|$)")
SET_NUMBER = re.compile(r"(?:^|\(|\b(?:and|or|not) )\s*#?(\d+)\s*(?=$|\)|(?:and|or|not)\b)")


def strategies(topics: Path, collection: Path) -> Iterator[list[str]]:
    for topic in sorted(topics.iterdir()):
        yield topic.read_text(encoding="utf-8").partition("Query:")[2].splitlines()
    for row in collection.read_text(encoding="utf-8").splitlines():
        yield [json.loads(row)["query"]]


def leaks(line: str, words: list[str]) -> list[str]:
    """The words that the line holds only as an operator, a field code or a set number."""
    line = line.lower()
    syntax = Counter(FIELD_CODE.findall(line) + SET_NUMBER.findall(re.sub('"[^"]*"', '""', line)))
    pieces = Counter(re.findall(r"[^\W_]+", line))
    return [
        word
        for word, count in Counter(words).items()
        if OPERATOR.fullmatch(word)
        or (word in syntax and count > pieces[word] - syntax[word])
        or re.search(r"\.(?:tw|ti|ab|mp|pt|sh|fs|kf|au)\b", word)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", type=Path)
    parser.add_argument("collection", type=Path)
    arguments = parser.parse_args()

    tokenizer = Tokenizer(syntax="expert")
    total = clean = word_count = 0
    for lines in strategies(arguments.topics, arguments.collection):
        leaked = False
        for line in lines:
            words = tokenizer.words(line)
            word_count += len(words)
            if found := leaks(line, words):
                leaked = True
                print(f"{found} in {line[:200]!r}")
        total += 1
        clean += not leaked
    print(f"{clean} of {total} strategies have no syntax among their {word_count:,} words")
    raise SystemExit(clean != total)


if __name__ == "__main__":
    main()
