"""A worker's /metrics, /healthz and /readyz, on a thread that answers even if it is stuck."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

from consumers.kafka.worker import Worker
from consumers.metrics.page import CONTENT_TYPE, metrics_page
from stream.core.errors import QuerygramError


@contextmanager
def health_server(host: str, port: int, worker: Worker) -> Iterator[None]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            healthy = {"/healthz": worker.is_alive(), "/readyz": worker.has_fetched}.get(self.path)
            if self.path == "/metrics":
                self._answer(200, CONTENT_TYPE, metrics_page())
            elif healthy is None:
                self._answer(404, "application/json", b'{"error":"there is no such route"}')
            elif healthy:
                self._answer(200, "application/json", b'{"status":"ok"}')
            else:
                self._answer(503, "application/json", b'{"error":"no fetch is being dealt with"}')

        def _answer(self, status: int, content_type: str, body: bytes) -> None:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Probes and scrapes would drown the log."""

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

        def server_bind(self) -> None:
            if self.address_family == socket.AF_INET6:
                # So that "::" takes IPv4 too.
                self.socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
            # HTTPServer's own would wait for a reverse look-up of the address.
            TCPServer.server_bind(self)

    try:
        server = Server((host, port), Handler)
    except OSError as error:
        raise QuerygramError(
            f"can't listen on {host}:{port} ({error.strerror}): set worker_port or host"
        ) from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
