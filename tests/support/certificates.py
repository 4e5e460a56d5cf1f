"""A throwaway certificate authority, and a certificate from it for the loopback address."""

import subprocess
from pathlib import Path


class Certificates:
    """`cert_file` and `key_file` serve both a server and a client of mutual TLS."""

    def __init__(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.ca_file, ca_key = directory / "ca.pem", directory / "ca.key"
        self.cert_file, self.key_file = directory / "cert.pem", directory / "cert.key"
        _issue(self.ca_file, ca_key, "test CA", "-addext", "keyUsage=critical,keyCertSign")
        _issue(
            *(self.cert_file, self.key_file, "localhost", "-CA", self.ca_file, "-CAkey", ca_key),
            *("-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"),
            *("-addext", "basicConstraints=CA:FALSE"),
        )


def _issue(certificate: Path, key: Path, name: str, *options: str | Path) -> None:
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", "-days", "2"]
    files = ["-out", certificate, "-keyout", key]
    subprocess.run(
        [*request, *files, "-subj", f"/CN={name}", *options], check=True, capture_output=True
    )
