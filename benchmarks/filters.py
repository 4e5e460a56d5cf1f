"""How many searches of a log the profanity and personal-data filters catch, and which.

python benchmarks/filters.py LOG [--language en] [--show 40]
"""

import argparse
from collections import Counter

from stream.core.search import Search
from stream.core.settings import Settings
from stream.reading.files import LogFile
from stream.rules.filter import RuleFilter
from stream.rules.personal import holds_personal_data
from stream.text.tokenizer import Tokenizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", help="any file that `querygram load` reads without options")
    parser.add_argument("--language", default="en")
    parser.add_argument("--show", type=int, default=40, help="how many caught searches to list")
    arguments = parser.parse_args()

    with LogFile(arguments.log, Settings()) as log:
        searches = Counter(row.query for row in log.rows() if isinstance(row, Search))
    tokenizer = Tokenizer(arguments.language)
    rule_filter = RuleFilter([], "default", tokenizer)
    filters = {
        "profanity": lambda text: rule_filter.hidden(" ".join(tokenizer.words(text))),
        "personal data": holds_personal_data,
    }
    for name, catches in filters.items():
        caught = Counter({text: count for text, count in searches.items() if catches(text)})
        print(f"{name}: {caught.total():,} of {searches.total():,} searches")
        for text, count in caught.most_common(arguments.show):
            print(f"{count:8,}  {text!r}")


if __name__ == "__main__":
    main()
