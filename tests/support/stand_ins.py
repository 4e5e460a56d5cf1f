"""Small servers on loopback that follow the APIs of a schema registry and of an OIDC provider."""

import json
import re
import threading
import time
import uuid
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

from tests.support.ports import HOST, free_port


class JsonServer:
    """Keeps its port and its state over `stop` and `start`."""

    def __init__(self):
        self.port = free_port()
        self.url = f"http://{HOST}:{self.port}"

    def answer(self, path, query, login, body):
        """Returns a status and a value. `body` is None for a GET."""
        raise NotImplementedError

    def start(self):
        answer = self.answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self, body=None):
                url = urlsplit(self.path)
                login = b64decode(self.headers.get("Authorization", "").removeprefix("Basic "))
                status, value = answer(url.path, parse_qs(url.query), login.decode(), body)
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(value).encode())

            def do_POST(self):
                self.do_GET(self.rfile.read(int(self.headers["Content-Length"])).decode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer((HOST, self.port), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()


class SchemaRegistry(JsonServer):
    """Set `login` to require one, and `status` to fail every request with it."""

    login = ""
    status = None

    def __init__(self):
        super().__init__()
        self._schemas, self._subjects = [], {}

    def answer(self, path, query, login, body):
        if self.status or login != self.login:
            return self.status or 401, {"error_code": self.status or 401, "message": "no"}
        if found := re.fullmatch(r"/subjects/([^/]+)(/versions)?(?:/(\d+))?", path):
            subject = unquote(found[1])
            versions = self._subjects.setdefault(subject, [])
            schema = self._register(body, versions) if body else versions[int(found[3]) - 1]
            place = {"subject": subject, "version": versions.index(schema) + 1}
            return 200, self._shown(schema, query) | place
        if not (found := re.fullmatch(r"/schemas/(id|guid)s/(.+)", path)):
            return 404, {"error_code": 404, "message": "HTTP 404 Not Found"}
        for schema in self._schemas:
            if str(schema[found[1]]) == found[2]:
                return 200, self._shown(schema, query)
        return 404, {"error_code": 40403, "message": "Schema not found"}

    def _register(self, body, versions):
        given = json.loads(body)
        if given.get("schemaType") == "AVRO":
            del given["schemaType"]
        schema = next((s for s in self._schemas if s["schema"] == given["schema"]), None)
        if not schema:
            schema = given | {"id": len(self._schemas) + 1, "guid": str(uuid.uuid4())}
            self._schemas.append(schema)
        if schema not in versions:
            versions.append(schema)
        return schema

    @staticmethod
    def _shown(schema, query):
        if schema.get("schemaType") == "PROTOBUF" and query.get("format") != ["serialized"]:
            # A registry gives the source of the .proto file.
            return schema | {"schema": 'syntax = "proto3";'}
        return schema


class TokenProvider(JsonServer):
    CLIENT, SECRET, SCOPE, AUDIENCE = "querygram-client", "oidc+secret:/%", "kafka.read", "kafka"
    ISSUER = "https://login.example"
    lifetime_s = 4

    def __init__(self):
        super().__init__()
        self._key = RSAKey.generate_key(2048, {"kid": "test", "alg": "RS256", "use": "sig"})
        self.public_keys = KeySet([self._key]).as_dict(private=False)
        self.issued = []

    def answer(self, path, query, login, body):
        form = {"grant_type": ["client_credentials"], "scope": [self.SCOPE]}
        if list(map(unquote, login.split(":"))) != [self.CLIENT, self.SECRET]:
            return 401, {"error": "invalid_client"}
        if parse_qs(body) != form:
            return 400, {"error": "invalid_request"}
        now = int(time.time())
        claims = {"sub": self.CLIENT, "iss": self.ISSUER, "aud": self.AUDIENCE, "iat": now}
        claims["exp"] = now + 1 + self.lifetime_s
        self.issued.append(jwt.encode({"alg": "RS256", "kid": "test"}, claims, self._key))
        return 200, {"access_token": self.issued[-1], "expires_in": self.lifetime_s}
