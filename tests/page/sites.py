"""A site that embeds the box, and a relay that shows what the box sends to the endpoint."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.ports import HOST


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        status, headers, content = self.server.answer(self.command, self.path, body)
        with suppress(ConnectionError):
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__((HOST, 0), _Handler)
        self.url = f"http://{HOST}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Site(_Server):
    """Serves `files`, and `html` at any other path. `searches` has each request for /results."""

    def __init__(self, endpoint):
        super().__init__()
        self.endpoint = endpoint
        self.html, self.files, self.headers = "", {}, {}
        self.searches, self.faults = [], []

    def answer(self, method, target, body):
        address = urlsplit(target)
        if address.path in self.files:
            return 200, {"content-type": "text/javascript"}, self.files[address.path]
        if address.path == "/faults":
            self.faults.append(body)
        if address.path == "/results":
            self.searches.append(dict(parse_qsl(address.query)))
        return 200, {"content-type": "text/html", **self.headers}, self.html.encode()


class Relay(_Server):
    """Passes requests on. A lookup of a text in `held` waits until `release`.

    `canned` has suggestions to give in place of the endpoint's, by the text typed.
    """

    def __init__(self, service):
        super().__init__()
        self._service = service
        self._released = threading.Event()
        self.lookups, self.picks, self.held = [], [], set()
        self.canned, self.is_down = {}, False

    def release(self):
        self._released.set()

    def answer(self, method, target, body):
        address = urlsplit(target)
        if address.path == "/suggest":
            self.lookups.append(lookup := dict(parse_qsl(address.query)))
            if lookup.get("q") in self.held:
                self._released.wait(30)
            if self.is_down:
                return 502, {}, b"Bad gateway"
            if found := self.canned.get(lookup.get("q")):
                content = json.dumps({"query": lookup["q"], "suggestions": found}).encode()
                return 200, {"access-control-allow-origin": "*"}, content
        answer = self._service.http.request(method, target, content=body)
        if address.path == "/picks" and answer.is_success:
            self.picks.append(json.loads(body))
        kept = ("content-type", "access-control-allow-origin")
        headers = {name: value for name, value in answer.headers.items() if name in kept}
        return answer.status_code, headers, answer.content

    def __exit__(self, *_):
        self.release()
        super().__exit__()
