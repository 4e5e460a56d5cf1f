"""Avro and Protobuf to JSON, which is then read as any other message is."""
