"""User Behavior Insights (UBI): OpenSearch's records of queries, and of what followed them."""

from msgspec import UNSET

from stream.core.search import Drop, Reason
from stream.reading.describing import field_names
from stream.reading.records import JsonObject, first_at
from stream.reading.servers.request import Request


def is_ubi(record: JsonObject) -> bool:
    record = _document(record)
    return ("user_query" in record or "action_name" in record) and (
        "client_id" in record or "query_id" in record
    )


def ubi_request(record: JsonObject) -> Request | Drop:
    record = _document(record)
    if "action_name" in record:
        # Events repeat their search's text, once for each result that was seen or clicked.
        return Drop(Reason.NOT_A_SEARCH, "a UBI event, not a query")
    if "user_query" not in record:
        return Drop(Reason.NOT_A_SEARCH, f"no user_query; the fields are {field_names(record)}")
    results = first_at(record, "query_response_hit_ids", "query_response_object_ids")
    application, attributes = record.get("application"), record.get("query_attributes")
    return Request(
        record["user_query"],
        user=record.get("client_id", UNSET),
        time=record.get("timestamp"),
        hits=len(results) if isinstance(results, list) else None,
        id=record.get("query_id"),
        indexes=(application if isinstance(application, str) else "",),
        extras=attributes | record if isinstance(attributes, dict) else record,
    )


def _document(record: JsonObject) -> JsonObject:
    """An export of the index holds each record under `_source`."""
    source = record.get("_source")
    return source if isinstance(source, dict) else record
