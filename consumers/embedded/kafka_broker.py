"""A development Kafka broker: librdkafka's mock cluster, which is a real TCP listener.

It keeps about 5 MiB a partition, in memory. A gate in front of it keeps producers from overrunning
that, and posted searches don't go through it.
"""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from confluent_kafka import cimpl

from consumers.embedded.broker_gate import PRODUCE, PRODUCE_VERSIONS, Gate

_PARTITIONS = 16
_POINTER, _TEXT, _INT = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int
# The Python package can start the mock but not set it up, so we call the library it has loaded.
_SIGNATURES = {
    "conf_new": (_POINTER,),
    "conf_set": (_INT, _POINTER, _TEXT, _TEXT, _TEXT, ctypes.c_size_t),
    "new": (_POINTER, _INT, _POINTER, _TEXT, ctypes.c_size_t),
    "destroy": (None, _POINTER),
    "mock_cluster_new": (_POINTER, _POINTER, _INT),
    "mock_cluster_destroy": (None, _POINTER),
    "mock_cluster_bootstraps": (_TEXT, _POINTER),
    "mock_broker_set_host_port": (None, _POINTER, _INT, _TEXT, _INT),
    "mock_set_apiversion": (_INT, _POINTER, *[ctypes.c_int16] * 3),
    "mock_topic_create": (_INT, _POINTER, _TEXT, _INT, _INT),
    "mock_group_initial_rebalance_delay_ms": (None, _POINTER, _INT),
}


@contextmanager
def development_broker(topics: Sequence[str], group: str) -> Iterator[Gate]:
    """`group` is the workers'."""
    library = ctypes.CDLL(cimpl.__file__)
    kafka = {}
    for name, (result, *arguments) in _SIGNATURES.items():
        kafka[name] = function = getattr(library, f"rd_kafka_{name}")
        function.restype, function.argtypes = result, arguments

    error = ctypes.create_string_buffer(512)
    config = kafka["conf_new"]()
    kafka["conf_set"](config, b"log_level", b"3", error, len(error))
    client = kafka["new"](0, config, error, len(error))
    cluster = kafka["mock_cluster_new"](client, 1)
    try:
        kafka["mock_group_initial_rebalance_delay_ms"](cluster, 0)
        for topic in topics:
            kafka["mock_topic_create"](cluster, topic.encode(), _PARTITIONS, 1)
        gate = Gate(kafka["mock_cluster_bootstraps"](cluster).decode(), topics, group)
        kafka["mock_broker_set_host_port"](cluster, 1, b"127.0.0.1", gate.port)
        kafka["mock_set_apiversion"](cluster, PRODUCE, *PRODUCE_VERSIONS)
        with gate.running():
            yield gate
    finally:
        kafka["mock_cluster_destroy"](cluster)
        kafka["destroy"](client)
