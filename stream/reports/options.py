"""What can be asked of a report, the same on the command line and over HTTP."""

from typing import Annotated, Literal

import msgspec

from stream.reports.snapshot import Snapshot
from stream.text.lexicon import stop_words


class ReportOptions(msgspec.Struct, frozen=True, kw_only=True):
    # 0 is no limit.
    limit: Annotated[int, msgspec.Meta(ge=0)] = 20
    prefix: str = ""
    # Whether to keep the grams that begin or end with a stop word.
    stop_words: Literal["keep", "drop"] = "keep"
    group: Literal["stem", "lemma"] | None = None

    @property
    def first_rows(self) -> slice:
        return slice(self.limit or None)

    def without_stop_words(self, grams: dict[str, int], snapshot: Snapshot) -> dict[str, int]:
        if self.stop_words == "keep":
            return grams
        listed = stop_words(snapshot.language)
        return {
            text: count
            for text, count in grams.items()
            if text.partition(" ")[0] not in listed and text.rpartition(" ")[2] not in listed
        }
