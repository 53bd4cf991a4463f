"""Finding ports to listen on."""

import random
import socket

# Below the range from which the system picks the ports of outgoing connections.
_QUIET_PORTS = range(20_000, 32_000)


def problem(host: str, port: int) -> str | None:
    """Why nothing could listen on the port, if that is so."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        return str(error.strerror).partition(" (")[0].lower()
    return None


def free(count: int = 1) -> int:
    """The first of so many free loopback ports in a row."""
    while True:
        first = random.SystemRandom().choice(_QUIET_PORTS)
        if not any(problem("127.0.0.1", port) for port in range(first, first + count)):
            return first


def is_listening(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True
