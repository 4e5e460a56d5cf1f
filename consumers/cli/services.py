"""The commands that keep running: demo, run, worker and serve."""

import logging
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

import click
from msgspec.structs import replace

from consumers.cli.options import with_settings
from consumers.logs import printable, start_logging
from consumers.metrics.page import shared_with_children
from stream.core.errors import QuerygramError
from stream.core.settings import DEFAULT_FLOOR, Settings

log = logging.getLogger(__name__)

_WORKER_STOP_S = 40
_CATCH_UP_S = 15
_DEMO_TOKEN = "demo"


@click.command()
@with_settings
def demo(settings: Settings) -> None:
    """Run on a throwaway store, with made-up searches flowing through Kafka."""
    with tempfile.TemporaryDirectory(prefix="querygram-demo-") as folder:
        # Never a real store or topic, whatever querygram.toml says.
        own = Settings(data_dir=folder, token=settings.token or _DEMO_TOKEN)
        kept = ("host", "port", "windows", "order", "min_users", "settle", "entity_model")
        _run_both(replace(own, **{name: getattr(settings, name) for name in kept}), is_demo=True)


@click.command()
@with_settings
def run(settings: Settings) -> None:
    """Run the worker and the endpoint together.

    Without --redis-url, an embedded Redis keeps the counts in the data folder. Without --kafka, a
    development broker is started.
    """
    _run_both(settings, is_demo=False)


@click.command()
@with_settings
def worker(settings: Settings) -> None:
    """Count the searches on Kafka into Redis. Any number of workers share a topic."""
    from consumers.embedded.data_dir import redis_url_of
    from consumers.kafka.main import run_worker

    if not settings.kafka:
        raise QuerygramError("a worker needs --kafka HOST:PORT (`querygram run` starts a broker)")
    start_logging(timed=True)
    with redis_url_of(settings) as redis_url:
        run_worker(settings, redis_url)


@click.command()
@with_settings
def serve(settings: Settings) -> None:
    """Answer lookups over HTTP. Without --token, only the public routes are on."""
    from consumers.http import server

    with _prepared(settings, counts=False) as redis_url:
        click.echo(f"Endpoint  {_url_of(settings)}")
        server.serve(settings, redis_url, settings.kafka)


def _run_both(settings: Settings, *, is_demo: bool) -> None:
    from consumers.embedded.data_dir import made_secret
    from consumers.embedded.kafka_broker import development_broker
    from consumers.http import server
    from consumers.kafka.admin import group_of
    from stream.store.connection import address_of

    token_note = settings.token if is_demo else "as given" if settings.token else None
    with ExitStack() as stack:
        redis_url = stack.enter_context(_prepared(settings, counts=True))
        settings = replace(settings, token=made_secret(settings, "token"))
        gate = None
        if not settings.kafka:
            gate = stack.enter_context(development_broker(settings.topics, group_of(settings)))
        own_broker = gate.address if gate else None
        broker = settings.kafka or own_broker
        counting = stack.enter_context(_worker_process(settings, redis_url, own_broker))
        if gate and not is_demo:
            stack.callback(lambda: gate.close_and_wait(_CATCH_UP_S * counting.is_alive()))
        url = _url_of(settings)
        click.echo(f"Endpoint  {url}")
        click.echo(f"Kafka     {broker}, topic {settings.topic}")
        click.echo(f"Redis     {address_of(redis_url)}")
        click.echo(f"Token     {token_note or f'in {settings.data_dir}/token'}")
        if is_demo and own_broker:
            from consumers.embedded.demo_traffic import demo_traffic

            stack.enter_context(demo_traffic(own_broker, settings.topic))
            # A browser keeps an address in its history, so only the public token goes into one.
            link = f"{url}/#token={_DEMO_TOKEN}" if settings.token == _DEMO_TOKEN else f"{url}/"
            click.echo(f"\nOpen  {link}")
            click.echo(f"or    curl '{url}/suggest?q=heart+'")
        server.serve(settings, redis_url, broker)


@contextmanager
def _prepared(settings: Settings, *, counts: bool) -> Iterator[str]:
    """Yields Redis's URL, once every fault that would stop a child has been ruled out."""
    from consumers.cli.stores import on_store
    from consumers.embedded.data_dir import redis_url_of
    from consumers.http.server import listening_address
    from consumers.opening import voters_of
    from stream.counting.analyzer import Analyzer
    from stream.reading.messages import message_reader
    from stream.store.store import Store

    async def prepare(store: Store) -> None:
        if counts or settings.voter_key:
            await voters_of(store, settings)
        if counts:
            Analyzer(store.stored.config, settings.entity_model)
        if settings.min_users:
            await store.update(floor=settings.min_users)
        if (floor := store.stored.floor) < DEFAULT_FLOOR:
            log.warning(
                "min_users is %d, so what %s searched for is shown to everyone: start with "
                "--min-users %d to keep it private",
                *(floor, "one person" if floor == 1 else "two people", DEFAULT_FLOOR),
            )

    start_logging(timed=True)
    # Until the server takes over the signals, these unwind what has been started.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
    listening_address(settings)
    message_reader(settings)
    with redis_url_of(settings) as redis_url:
        on_store(settings, prepare, create=True)
        with shared_with_children():
            yield redis_url


@contextmanager
def _worker_process(
    settings: Settings, redis_url: str, broker: str | None
) -> Iterator[BaseProcess]:
    """If the worker fails, the endpoint is stopped too."""
    process = multiprocessing.get_context("spawn").Process(
        target=_work, args=(settings, redis_url, broker)
    )
    process.start()
    stopping = threading.Event()

    def watch() -> None:
        wait([process.sentinel])
        if not stopping.is_set():
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield process
    finally:
        stopping.set()
        process.terminate()
        process.join(_WORKER_STOP_S)
        process.kill()
        process.join()
        if process.exitcode not in (0, -signal.SIGTERM, -signal.SIGINT):
            sys.exit(1)


def _work(settings: Settings, redis_url: str, broker: str | None) -> None:
    # Ctrl-C reaches the whole group. The parent passes it on, once the endpoint has stopped.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from consumers.children import begin_child
    from consumers.kafka.main import run_worker

    begin_child()
    try:
        run_worker(settings, redis_url, broker)
    except QuerygramError as error:
        sys.exit(f"querygram: {printable(str(error))}")


def _url_of(settings: Settings) -> str:
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    return f"http://{host}:{settings.port}"
