"""Requests at a fixed rate, which wrk can't do. A process of its own, so nothing else delays it.

Usage: paced.py URL PATHS_FILE PER_SECOND SECONDS. Prints each latency in ms, as a JSON list.
"""

import asyncio
import json
import re
import sys
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from urllib.parse import urlsplit

import uvloop

_CONNECTIONS = 32


async def _connection(url: str, paths: Iterator[str], times: list[float]) -> list[float]:
    place = urlsplit(url)
    reader, writer = await asyncio.open_connection(place.hostname, place.port)
    latencies_ms = []
    for due in times:
        # A request that a slow answer has held up is timed from when it was due.
        start = due
        if (early_s := due - time.monotonic()) > 0:
            await asyncio.sleep(early_s)
            start = time.monotonic()
        writer.write(f"GET {next(paths)} HTTP/1.1\r\nHost: {place.netloc}\r\n\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(head.decode())
        await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
        latencies_ms.append((time.monotonic() - start) * 1000)
    writer.close()
    return latencies_ms


async def _main(url: str, file: str, per_s: str, seconds: str) -> None:
    listed = cycle(Path(file).read_text().splitlines())
    paths = (f"{path}&n={number}" for number, path in enumerate(listed, time.time_ns()))
    start = time.monotonic() + 0.5
    times = [start + number / int(per_s) for number in range(int(per_s) * int(seconds))]
    each = (_connection(url, paths, times[n::_CONNECTIONS]) for n in range(_CONNECTIONS))
    print(json.dumps([latency for part in await asyncio.gather(*each) for latency in part]))


if __name__ == "__main__":
    uvloop.run(_main(*sys.argv[1:]))
