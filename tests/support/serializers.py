"""Searches as confluent-kafka's own serializers write them, under two versions of each schema."""

import json
from datetime import UTC, datetime

from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pool, message_factory, text_format, timestamp_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorProto

VISITOR = {"type": "record", "name": "shop.Visitor", "fields": [{"name": "id", "type": "string"}]}
AVRO_FIELDS = [
    {"name": "query", "type": "string"},
    {"name": "visitor", "type": ["null", "shop.Visitor"], "default": None},
    {"name": "time", "type": {"type": "long", "logicalType": "timestamp-millis"}},
]
AVRO_HITS = {"name": "hits", "type": ["null", "int"], "default": None}

VISITOR_PROTO = """
name: "shop/visitor.proto" package: "shop" syntax: "proto3"
message_type { name: "Visitor" field { name: "id" number: 1 type: TYPE_STRING } }
"""
# The second version moves the message, which changes its indexes in the framing.
SEARCH_PROTO = """
name: "shop/search.proto" package: "shop" syntax: "proto3"
dependency: ["shop/visitor.proto", "google/protobuf/timestamp.proto"]
%s {
  name: "Search"
  field { name: "query" number: 1 type: TYPE_STRING }
  field { name: "visitor" number: 2 type: TYPE_MESSAGE type_name: ".shop.Visitor" }
  field { name: "time" number: 3 type: TYPE_MESSAGE type_name: ".google.protobuf.Timestamp" }
  %s
}
"""
_MOVED = 'message_type { name: "Click" } message_type { name: "Events" nested_type'
_PROTO_HITS = 'field { name: "hits" number: 4 type: TYPE_INT64 } }'


def message_class(name, *files):
    """From file descriptors in Protobuf's text format."""
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(timestamp_pb2.DESCRIPTOR.serialized_pb)
    for text in files:
        pool.AddSerializedFile(text_format.Parse(text, FileDescriptorProto()).SerializeToString())
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


def context(headers=None):
    return SerializationContext("searches", MessageField.VALUE, headers)


def serializer(kind, registry, version=1, **conf):
    """Returns a function of a query and a user. Version 2 adds `hits`, and reorders the fields."""
    login = {"basic.auth.user.info": registry.login} if registry.login else {}
    client = SchemaRegistryClient({"url": registry.url, **login})
    make = dict
    if kind == "avro":
        client.register_schema("visitor", Schema(json.dumps(VISITOR), "AVRO"))
        fields = AVRO_FIELDS if version == 1 else [AVRO_HITS, *AVRO_FIELDS[::-1]]
        text = json.dumps({"type": "record", "name": "shop.Search", "fields": fields})
        schema = Schema(text, "AVRO", [SchemaReference("shop.Visitor", "visitor", 1)])
        write = AvroSerializer(client, schema, conf=conf | _BY_TOPIC)
    elif kind == "protobuf":
        parts = ("message_type", "") if version == 1 else (_MOVED, _PROTO_HITS)
        name = "shop.Search" if version == 1 else "shop.Events.Search"
        make = message_class(name, VISITOR_PROTO, SEARCH_PROTO % parts)
        write = ProtobufSerializer(make, client, conf | _BY_TOPIC)
    else:
        text = json.dumps({"title": f"Search{version}", "type": "object"})
        write = JSONSerializer(text, client, conf=conf | _BY_TOPIC)

    def serialize(query, user, hits=1, time=None, headers=None):
        time = time or datetime.now(UTC)
        search = {"query": query, "visitor": user and {"id": user}}
        search["time"] = time.isoformat() if kind == "json" else time
        return write(make(**search, **({"hits": hits} if version > 1 else {})), context(headers))

    return serialize


_BY_TOPIC = {"subject.name.strategy.type": "TOPIC"}
