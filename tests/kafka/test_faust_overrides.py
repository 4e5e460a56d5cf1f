"""An upgrade of Faust or aiokafka can rename a method, or stop calling it, without any error."""

import asyncio
import inspect
import threading

import pytest
from aiokafka import AIOKafkaConsumer
from aiokafka.conn import AIOKafkaConnection
from aiokafka.protocol.metadata import MetadataRequest, MetadataRequest_v4

from consumers.embedded.kafka_broker import development_broker
from consumers.kafka import faust_overrides
from consumers.kafka.faust_overrides import BatchApp, Event, KafkaConsumer

TOPIC = "searches"
# Faust would make a model of this, if it saw it.
BATCH = {"__faust": {"ns": "no.such.Model"}}


class OneBatchApp(BatchApp):
    def __init__(self, broker, folder):
        super().__init__(
            "overrides",
            broker=f"kafka://{broker}",
            datadir=folder,
            topic_allow_declare=False,
            topic_disable_leader=True,
            stream_wait_empty=False,
            stream_recovery_delay=0,
            # Also how soon Faust looks for stuck partitions.
            broker_commit_interval=0.1,
        )
        self.address = broker
        self.received = asyncio.Queue()

        @self.agent(self.topic_of_events(TOPIC))
        async def receive(events):
            async for event in events:
                self.received.put_nowait(event.batch)

    def new_kafka_consumer(self):
        self.consumer_thread = threading.current_thread()
        return KafkaConsumer(bootstrap_servers=self.address, group_id=self.conf.id)

    def on_positions_moved(self):
        pass

    async def next_event(self):
        await asyncio.sleep(0.05)
        return Event(BATCH, (TOPIC, 0)) if self.takes_events else None


@pytest.fixture
def broker():
    with development_broker([TOPIC], "overrides") as gate:
        yield f"127.0.0.1:{gate.port}"


@pytest.fixture
def uncalled(monkeypatch):
    """The names of the overriding methods that nothing has called yet."""
    names = set()

    def watch(owner, name, method):
        def watched(*arguments, **options):
            names.discard(method.__qualname__)
            return method(*arguments, **options)

        names.add(method.__qualname__)
        monkeypatch.setattr(owner, name, watched)

    for _, owner in inspect.getmembers(faust_overrides, inspect.isclass):
        if owner.__module__ == faust_overrides.__name__ and owner not in (BatchApp, Event):
            for name, method in list(vars(owner).items()):
                # Python 3.14 keeps a class's annotations in a function of its own making.
                if inspect.isfunction(method) and method.__name__ != "__annotate__":
                    watch(owner, name, method)
    watch(BatchApp, "_new_transport", BatchApp._new_transport)
    return names


async def current_thread():
    return threading.current_thread()


async def test_faust_calls_every_override_and_the_agent_gets_the_batch(broker, tmp_path, uncalled):
    assert "_Thread.seek_to_committed" in uncalled
    app = OneBatchApp(broker, tmp_path)
    starting = asyncio.create_task(app.start())
    try:
        assert await asyncio.wait_for(app.received.get(), 30) is BATCH
        assert app.is_subscribed
        assert await app.in_consumer_thread(current_thread) is app.consumer_thread
        assert app.consumer_thread is not threading.current_thread()
        assert not app.producer.started
        assert not app.web.started
        await asyncio.sleep(1)
    finally:
        await app.stop()
        starting.cancel()
    assert not uncalled


async def test_asking_about_a_topic_does_not_make_it(broker, monkeypatch):
    may_create, send = [], AIOKafkaConnection.send

    def watched_send(connection, request, **options):
        if isinstance(request, MetadataRequest):
            may_create.append(request.build(MetadataRequest_v4).allow_auto_topic_creation)
        return send(connection, request, **options)

    monkeypatch.setattr(AIOKafkaConnection, "send", watched_send)
    async with KafkaConsumer(TOPIC, bootstrap_servers=broker):
        assert may_create
        assert not any(may_create)


async def test_a_stop_lets_out_only_the_cancellation_of_its_caller(broker, monkeypatch):
    async def cancelled_stop(_):
        await asyncio.sleep(0.05)
        raise asyncio.CancelledError

    async with KafkaConsumer(bootstrap_servers=broker) as consumer:
        with monkeypatch.context() as patch:
            patch.setattr(AIOKafkaConsumer, "stop", cancelled_stop)
            await consumer.stop()
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(consumer.stop(), 0.01)
