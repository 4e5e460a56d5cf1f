"""The words that a person typed, out of an Elasticsearch or OpenSearch request body."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from stream.reading.records import JsonObject

# Clauses that hold their text themselves. They are nearly always fed by the search box.
_BOX_CLAUSES = frozenset(
    {"multi_match", "combined_fields", "query_string", "simple_query_string", "semantic"}
)
# Clauses that hold it under a field's name. Applications also use these as filters.
_FIELD_CLAUSES = frozenset(
    {"match", "match_phrase", "match_phrase_prefix", "match_bool_prefix", "neural", "neural_sparse"}
)
# What these hold narrows or reorders the results, and may be an account's id.
_NOT_TYPED = frozenset({"filter", "must_not", "negative", "functions", "script", "inner_hits"})


def typed_text(body: JsonObject) -> tuple[str, bool] | None:
    """The likeliest text, and whether it is in Lucene's syntax."""
    found = list(_texts([body.get("query"), body.get("retriever")]))
    found = [(kind, text) for kind, text in found if kind in _BOX_CLAUSES] or found
    uses = Counter(text for _, text in found)
    if not found:
        return None
    kind, text = max(found, key=lambda clause: (clause[0] != "query_string", uses[clause[1]]))
    return text, kind == "query_string"


def _texts(root: Any) -> Iterator[tuple[str, str]]:
    pending: list[tuple[str, Any]] = [("", root)]
    while pending:
        kind, node = pending.pop()
        if kind in _NOT_TYPED:
            continue
        if isinstance(node, list):
            pending.extend(("", item) for item in reversed(node))
        elif not isinstance(node, dict):
            continue
        elif kind in _BOX_CLAUSES or kind in _FIELD_CLAUSES:
            text = node if kind in _BOX_CLAUSES else next(iter(node.values()), None)
            if isinstance(text, dict):
                text = text.get("query", text.get("query_text"))
            if isinstance(text, str) and text.strip() not in ("", "*", "*:*"):
                yield kind, text
        else:
            pending.extend(reversed(node.items()))
