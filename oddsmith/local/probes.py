"""The ways to ask a process whether it still answers. None depends on any other process."""

import os
from collections.abc import Callable
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple

import redis

from persistence.redis import redis_server
from tasks.monitoring import pulse

# Long, because a late answer from a busy process still shows that it is alive.
TIMEOUT_S = 30


class Address(NamedTuple):
    port: int
    redis_url: str


class Probe:
    """Made for one run of a process, before that starts."""

    # What the process must be started with. Whoever starts it then closes these files.
    environment: dict[str, str] = {}
    files: tuple[int, ...] = ()

    def answers(self) -> bool:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError


class Http(Probe):
    """Any status is an answer. http.client never uses a proxy."""

    def __init__(self, host: str, port: int, path: str) -> None:
        # Kept open, since a server that is at its limit of connections accepts no new one.
        self._connection = HTTPConnection(host, port, timeout=TIMEOUT_S)
        self._path = path

    def answers(self) -> bool:
        try:
            self._connection.request("GET", self._path)
            self._connection.getresponse().read()
        except (OSError, HTTPException):
            self._connection.close()
            return False
        return True

    def close(self) -> None:
        self._connection.close()


class Ping(Probe):
    def __init__(self, url: str) -> None:
        self._client = redis_server.connect(url, TIMEOUT_S)

    def answers(self) -> bool:
        try:
            self._client.ping()
        except redis.RedisError as error:
            # LOADING and BUSY come from a Redis that is at work.
            return isinstance(error, redis.BusyLoadingError | redis.ResponseError)
        return True

    def close(self) -> None:
        self._client.close()


class Pulse(Probe):
    """Listens to the pipe that tasks/monitoring/pulse.py writes to."""

    def __init__(self) -> None:
        self._pipe, far_end = os.pipe()
        os.set_blocking(self._pipe, False)
        self.environment = {pulse.VARIABLE: str(far_end)}
        self.files = (far_end,)

    def answers(self) -> bool:
        try:
            return bool(os.read(self._pipe, 65_536))
        except BlockingIOError:
            return False

    def close(self) -> None:
        os.close(self._pipe)


PROBES: dict[str, Callable[[Address], Probe]] = {
    "web": lambda _: Pulse(),
    "flower": lambda at: Http("127.0.0.1", at.port, "/healthcheck"),
    "redis": lambda at: Ping(at.redis_url),
    "matcher": lambda _: Pulse(),
    "persistence": lambda _: Pulse(),
    "webhooks": lambda _: Pulse(),
    "bots": lambda _: Pulse(),
}
