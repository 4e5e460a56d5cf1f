"""Messages in a schema registry's framing."""

import asyncio
import random
import time
from collections import Counter
from datetime import UTC, datetime
from types import SimpleNamespace

import msgspec
import psutil
import pytest
from confluent_kafka.schema_registry import SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer

from consumers.cli.options import settings_from
from consumers.kafka.framing import framing_of
from stream.core.errors import QuerygramError
from stream.core.search import UNNAMED_USER, Drop, Reason
from stream.reading.messages import message_reader
from tests.support.deployment import metric, wait_for_top
from tests.support.serializers import context, message_class, serializer
from tests.support.server_process import wait_until

KINDS = ["avro", "protobuf", "json"]
NOON = datetime(2026, 5, 1, 12, 0, 0, 250_000, UTC)


def record(value, headers=(), age_s=60):
    return SimpleNamespace(value=value, headers=headers, timestamp=(time.time() - age_s) * 1000)


async def read(url, *records, **given):
    settings = settings_from({"schema_registry": url, "user_field": "visitor.id", **given})
    framing, reader = framing_of(settings), message_reader(settings)
    async with asyncio.timeout(20):
        while await framing.readable(records) < len(records):
            await asyncio.sleep(0.01)
    return [v if isinstance(v, Drop) else reader(v) for v in map(framing.value_of, records)]


@pytest.mark.parametrize("kind", KINDS)
async def test_every_field_arrives_under_each_version_of_a_schema(registry, kind):
    old, new = serializer(kind, registry), serializer(kind, registry, 2)
    values = [old("sofa ü", "ann", time=NOON), new("lamp", None, 0, NOON), b'{"query": "rug"}']
    sofa, lamp, rug = await read(registry.url, *map(record, values))
    assert (sofa.query, sofa.user, sofa.hits) == ("sofa ü", "ann", None)
    assert (lamp.query, lamp.user, lamp.hits) == ("lamp", UNNAMED_USER, 0)
    assert sofa.time_ms == lamp.time_ms == NOON.timestamp() * 1000
    assert rug.query == "rug"


@pytest.mark.parametrize("kind", KINDS)
async def test_a_schema_may_be_named_in_a_header(registry, kind):
    write = serializer(kind, registry, 2, **{"schema.id.serializer": header_schema_id_serializer})
    headers = []
    value = write("sofa", "ann", headers=headers)
    (search,) = await read(registry.url, record(value, headers))
    assert (search.query, search.user) == ("sofa", "ann")


async def test_framed_json_needs_no_registry(registry):
    (search,) = await read(None, record(serializer("json", registry)("sofa", "ann")))
    assert (search.query, search.user) == ("sofa", "ann")


async def test_protobuf_enums_lists_maps_and_zeros_read_as_json_would(registry):
    event = message_class(
        "Event",
        """name: "event.proto" syntax: "proto3"
        enum_type { name: "Site" value { name: "uk" number: 0 } value { name: "fr" number: 1 } }
        message_type {
          name: "Event"
          field { name: "terms" number: 1 type: TYPE_STRING label: LABEL_REPEATED }
          field { name: "site_name" number: 2 type: TYPE_ENUM type_name: ".Site" }
          field { name: "time" number: 3 type: TYPE_INT64 }
          field { name: "id" number: 4 type: TYPE_INT64 }
          field { name: "tags" number: 5 type_name: ".Event.TagsEntry" label: LABEL_REPEATED }
          nested_type {
            name: "TagsEntry" options { map_entry: true }
            field { name: "key" number: 1 type: TYPE_STRING }
            field { name: "value" number: 2 type: TYPE_STRING }
          }
        }""",
    )
    client = SchemaRegistryClient({"url": registry.url})
    write = ProtobufSerializer(event, client, {"subject.name.strategy.type": "TOPIC"})
    events = [event(terms=["sofa"], tags={"who": "ann"}), event(terms=["lit"], site_name=1, id=7)]
    paths = {"query_field": "terms.0", "segment_field": "site_name", "user_field": "tags.who"}
    sofa, lit = await read(registry.url, *(record(write(e, context())) for e in events), **paths)
    assert msgspec.structs.astuple(sofa)[:6] == ("sofa", "ann", None, "uk", None, None)
    assert msgspec.structs.astuple(lit)[:6] == ("lit", UNNAMED_USER, None, "fr", None, "7")


@pytest.mark.parametrize("kind", ["avro", "protobuf"])
async def test_damaged_messages_raise_nothing_and_are_never_quoted(registry, kind):
    whole, chance = serializer(kind, registry, 2)("sofa", "secret-user"), random.Random(0)
    values = [whole[:n] for n in range(len(whole))]
    for _ in range(2_000):
        damaged = bytearray(whole)
        damaged[chance.randrange(5, len(whole))] = chance.randrange(256)
        values.append(bytes(damaged))
    drops = [r for r in await read(registry.url, *map(record, values)) if isinstance(r, Drop)]
    assert len(drops) > 500
    assert not any("secret" in drop.detail for drop in drops)


async def test_a_schema_that_the_registry_lacks_is_awaited_only_while_the_message_is_new(registry):
    unknown = b"\x00\x00\x00\x00\x01..."
    assert await read(registry.url, record(unknown)) == [
        Drop(Reason.MALFORMED, "the registry has no schema 1")
    ]
    framing = framing_of(settings_from({"schema_registry": registry.url}))
    assert await framing.readable([record(b"{}"), record(unknown, age_s=0)]) == 1


@pytest.mark.parametrize("status", [401, 403, 404, 429, 500, 503])
async def test_no_failure_of_the_registry_drops_a_message(registry, status):
    waiting = record(serializer("avro", registry)("sofa", "ann"))
    registry.status = status
    reading = asyncio.create_task(read(registry.url, waiting))
    assert not (await asyncio.wait([reading], timeout=0.3))[0]
    registry.status = None
    assert (await reading)[0].query == "sofa"


async def test_a_login_in_the_url_is_sent_and_never_logged(registry, caplog):
    registry.login = "key:hunter/2"
    waiting = record(serializer("avro", registry)("sofa", "ann"))
    registry.status = 500
    reading = asyncio.create_task(read(registry.url.replace("//", "//key:hunter%2F2@"), waiting))
    while "schema registry" not in caplog.text:
        await asyncio.sleep(0.05)
    registry.status = None
    assert (await reading)[0].query == "sofa"
    assert "hunter" not in caplog.text


def test_a_binary_format_needs_a_registry():
    with pytest.raises(QuerygramError, match="schema_registry"):
        settings_from({"format": "avro"})


@pytest.mark.servers
@pytest.mark.parametrize("kind", ["avro", "protobuf"])
def test_counts_are_exact_through_a_new_schema_and_an_outage(deployment, registry, kind):
    registry.login = "key:hunter2"
    deployment.flags += ["--schema-registry", registry.url, "--format", kind]
    deployment.flags += [
        "--schema-registry-username",
        "key",
        "--schema-registry-password",
        "hunter2",
    ]
    deployment.flags += ["--user-field", "visitor.id", "--min-users", 1]
    worker, endpoint = deployment.worker(), deployment.endpoint()
    chance, seen = random.Random(0), set()

    def searches(*versions):
        for _ in range(2_000):
            search = f"sofa {chance.randrange(50)}", f"user {chance.randrange(400)}"
            seen.add(search)
            yield chance.choice(versions)(*search)

    def wait_until_exact():
        endpoint.wait_until_read(deployment.sent)
        wait_for_top(endpoint, Counter(query for query, _ in seen))

    old, new = serializer(kind, registry), serializer(kind, registry, 2)
    new("a first use registers it", None)
    deployment.send(list(searches(old)))
    wait_until_exact()

    registry.stop()
    deployment.send(list(searches(old)))
    wait_until_exact()
    deployment.send(list(searches(old, new)))
    wait_until(lambda: "schema registry" in worker.log.read_text(), "the warning")
    wait_until(lambda: metric(worker, "querygram_consumer_lag") > 1_900, "the lag")
    worker.restart()
    registry.start()
    wait_until_exact()

    deployment.querygram("rebuild")
    wait_until_exact()
    status = endpoint.get("/status")
    assert (status["counted"], status["dropped"]) == (6_000, {})
    assert "hunter2" not in worker.log.read_text()


@pytest.mark.servers
@pytest.mark.long
def test_avro_and_protobuf_cost_a_worker_at_most_twice_what_json_does(deployment, registry):
    """Against its quickest case: native JSON with no registry set. `pytest -s` shows the costs."""

    def as_json(query, user):
        return {"query": query, "user": user, "time": datetime.now(UTC).isoformat(), "hits": 1}

    endpoint, cost_us, count = deployment.endpoint(), {}, 20_000
    for kind in "json", "avro", "protobuf":
        framed = ["--schema-registry", registry.url, "--user-field", "visitor.id"]
        worker = deployment.worker(*([] if kind == "json" else framed))
        write = as_json if kind == "json" else serializer(kind, registry, 2)
        chance, process = random.Random(0), psutil.Process(worker.pid)
        for size in 100, count:
            words = (chance.choices(range(300), k=2) for _ in range(size))
            searches = [write(f"{kind} w{a} w{b}", f"u{chance.randrange(9_999)}") for a, b in words]
            before_s = sum(process.cpu_times()[:2])
            deployment.send(searches, keyed=False)
            endpoint.wait_until_read(deployment.sent)
        cost_us[kind] = round((sum(process.cpu_times()[:2]) - before_s) / count * 1e6)
        worker.stop()
    print("A worker's CPU microseconds for a search:", cost_us)
    assert endpoint.get("/status")["counted"] == deployment.sent
    assert max(cost_us.values()) <= 2 * cost_us["json"], cost_us
