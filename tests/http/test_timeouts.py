"""The timeouts that are too long to wait for, with the seconds counted by hand."""

import asyncio

import pytest
from uvicorn import Config
from uvicorn.server import ServerState

from consumers.http import limits
from tests.support.ports import HOST


async def app(scope, receive, send):
    if scope["path"] == "/slow":
        await asyncio.sleep(60)
    await receive()
    await send({"type": "http.response.start", "status": 200})
    await send(
        {"type": "http.response.body", "body": b"x" * 20_000_000 * (scope["path"] == "/big")}
    )


@pytest.mark.parametrize(
    ("sent", "lasts_s"),
    [
        (b"", limits.IDLE_TIMEOUT_S),
        (b"GET / HTTP/1.1\r\nHost: x\r\n\r\n", limits.IDLE_TIMEOUT_S),
        (b"GET / HT", limits.HEAD_TIMEOUT_S),
        (b"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\nabc", limits.STALL_TIMEOUT_S),
        (b"GET /big HTTP/1.1\r\nHost: x\r\n\r\n", limits.STALL_TIMEOUT_S + 1),
        (b"GET /slow HTTP/1.1\r\nHost: x\r\n\r\n", None),
    ],
    ids=["silent", "idle", "headers", "body", "not reading", "slow answer"],
)
async def test_how_long_a_connection_may_wait(sent, lasts_s):
    protocol = limits.LimitedProtocol(Config(app, ws="none", log_config=None), ServerState())
    server = await asyncio.get_running_loop().create_server(lambda: protocol, HOST, 0)
    _, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
    writer.write(sent)
    await asyncio.sleep(0.3)
    ended_after_s = None
    for second in range(200):
        protocol.count_second()
        if protocol.transport.is_closing():
            ended_after_s = second
            break
    for task in protocol.tasks:
        task.cancel()
    protocol.transport.abort()
    writer.close()
    server.close()
    assert ended_after_s == lasts_s
