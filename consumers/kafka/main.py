"""A worker's life: start, count, and drain on a signal."""

import asyncio
import logging
import os
import signal
import tempfile
import threading
from contextlib import AsyncExitStack

import uvloop
from msgspec.structs import replace

from consumers.garbage import collect_seldom
from consumers.kafka.admin import Admin, rules_topic_of
from consumers.kafka.faust_app import QuerygramApp
from consumers.kafka.framing import framing_of
from consumers.kafka.health import health_server
from consumers.kafka.worker import Worker
from consumers.opening import open_store, set_up, voters_of
from stream.core.errors import QuerygramError
from stream.core.settings import Settings
from stream.store import merging

log = logging.getLogger(__name__)

_STOP_TIMEOUT_S = 10
_TIDYING_S = 4


def run_worker(settings: Settings, redis_url: str, development_broker: str | None = None) -> None:
    collect_seldom()
    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        runner.run(_work(settings, redis_url, development_broker))
        # All is saved. The exit waits for every task and thread, and those of a consumer that was
        # stopped while it started may never end.
        last_resort = threading.Timer(_TIDYING_S, os._exit, [0])
        last_resort.daemon = True
        last_resort.start()


async def _work(settings: Settings, redis_url: str, development_broker: str | None) -> None:
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(open_store(settings, redis_url))
        await set_up(store, settings)
        voters = await voters_of(store, settings)
        if settings.min_users:
            await store.update(floor=settings.min_users)
        # Only now, since the development broker is no place for the rules' backup.
        settings = replace(settings, kafka=settings.kafka or development_broker)
        framing_of(settings)
        admin = Admin(settings)
        await asyncio.to_thread(admin.check_compacted, rules_topic_of(settings))
        longest_s = store.stored.config.windows_s[-1]
        await asyncio.to_thread(admin.create_searches, settings.topics, longest_s)

        await asyncio.to_thread(merging.load)
        worker = Worker(store, settings, voters, admin)
        stack.push_async_callback(worker.sign_off)
        if settings.worker_port:
            stack.enter_context(health_server(settings.host, settings.worker_port, worker))
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="querygram-faust-"))
        await _run_until_stopped(settings, worker, folder)


async def _run_until_stopped(settings: Settings, worker: Worker, folder: str) -> None:
    loop = asyncio.get_running_loop()
    ended: asyncio.Future[BaseException | None] = loop.create_future()

    def end(error: BaseException | None = None) -> None:
        if not ended.done():
            ended.set_result(error)

    async def run_faust() -> None:
        await app.start()
        log.info("counting the topic %s on %s", settings.topic, settings.kafka)
        await app.wait_until_stopped()

    async def watch_faust() -> None:
        while not app.crashed:
            await asyncio.sleep(0.2)
            await app.check_group()
        raise QuerygramError(f"the Kafka consumer failed: {app.crash_reason!r}")

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, end)
    app = QuerygramApp(settings, worker, folder, end)
    tasks = [asyncio.create_task(job()) for job in (worker.keep, run_faust, watch_faust)]
    for task in tasks:
        task.add_done_callback(lambda done: None if done.cancelled() else end(done.exception()))

    error = await ended
    if not error:
        await worker.drain()
        # The offsets that count are in Redis, so a group that is still forming isn't waited for.
        tasks.append(asyncio.create_task(app.commit_saved()))
        await asyncio.wait(tasks[-1:], timeout=_TIDYING_S)
    for task in tasks:
        task.cancel()
    await asyncio.wait([asyncio.create_task(app.stop())], timeout=_STOP_TIMEOUT_S)
    if error:
        raise error
