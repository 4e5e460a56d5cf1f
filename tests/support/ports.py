"""Free ports on the loopback interface."""

import random
import socket

HOST = "127.0.0.1"
# Below the ports that the kernel gives to outgoing connections, one of which could take a
# server's port while that server restarts.
_PORTS = range(10_000, 32_000)
_given: set[int] = set()


def free_port() -> int:
    """A port that nothing listens on, and that this process hasn't been given before."""
    while True:
        port = random.SystemRandom().choice(_PORTS)
        if port in _given:
            continue
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError:
                continue
        _given.add(port)
        return port


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
