"""uvicorn: it serves the API and hands WebSockets to the gateway, within the limit on files."""

import asyncio
import resource
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import uvicorn

from app.arrivals import Arrivals
from app.http.connections import IDLE_LIMIT_S, Connection, Connections
from app.stream.gateway import MAX_CONNECTIONS, Gateway

WANTED_FILES = 3 * MAX_CONNECTIONS
OWN_FILES = 150  # For Redis, SQL and the like.
SHUTDOWN_WAIT_S = 6


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # uvicorn's own handlers would end the process before the gateway has finished.


class Server:
    def __init__(self, app: Any, gateway: Gateway, arrivals: Arrivals) -> None:
        self._gateway = gateway
        self._connections = Connections(arrivals)
        files = _raise_file_limit()
        self._room = max(files - OWN_FILES, files // 2)
        gateway.capacity = min(MAX_CONNECTIONS, self._room * 4 // 5)
        protocols: dict[str, Any] = {
            "http": lambda **options: Connection(self._connections, self._has_room, **options),
            "ws": lambda **_: gateway.new_connection(),
        }
        config = uvicorn.Config(
            app, interface="asgi3", lifespan="off", log_config=None, access_log=False,
            proxy_headers=False, server_header=False, backlog=4096,
            timeout_keep_alive=2 * IDLE_LIMIT_S, timeout_graceful_shutdown=SHUTDOWN_WAIT_S,
            **protocols,
        )  # fmt: skip
        self._uvicorn = _Uvicorn(config)

    async def run(self, listener: socket.socket) -> None:
        """Until told to stop. Requests in hand are answered first."""
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        serving = asyncio.create_task(self._uvicorn.serve([listener]))
        while not (stop.is_set() or serving.done()):
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), 1)
            self._connections.close_overdue()
        self._uvicorn.should_exit = True
        await asyncio.gather(serving, self._gateway.close())

    def _has_room(self) -> bool:
        return self._connections.count + self._gateway.count <= self._room


def _raise_file_limit() -> int:
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = WANTED_FILES if most == resource.RLIM_INFINITY else min(WANTED_FILES, most)
    if allowed != resource.RLIM_INFINITY and allowed < wanted:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
        except (ValueError, OSError):
            return allowed
    return wanted
