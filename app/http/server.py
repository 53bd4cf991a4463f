"""The port: it bounds how many connections there are, and how long each may keep us waiting."""

import asyncio
import resource
import signal
import socket
import time
from collections import OrderedDict
from contextlib import suppress
from email.utils import formatdate

from app.access import Desk
from app.http.connection import Connection
from app.http.flask_on_loop import FlaskOnLoop
from app.stream.gateway import MAX_CONNECTIONS, Gateway

READ_LIMIT_S = 8  # From a request's first byte to its last.
IDLE_LIMIT_S = 75  # Longer than the 60 s for which proxies keep a connection.
SHUTDOWN_WAIT_S = 6
WANTED_FILES = 4 * MAX_CONNECTIONS
OWN_FILES = 150  # For Redis, SQL and the like.


class Server:
    """Owns the HTTP connections. Each is idle, reading a request, or busy with one."""

    def __init__(self, app: FlaskOnLoop, gateway: Gateway, desk: Desk) -> None:
        self.app = app
        self.arrivals = desk.arrivals
        self.date = ""  # The header's line, made once a second.
        self.is_stopping = False
        self._gateway = gateway
        self._open: set[Connection] = set()
        # Since when, oldest first.
        self._idle: OrderedDict[Connection, float] = OrderedDict()
        self._reading: OrderedDict[Connection, float] = OrderedDict()
        files = _raise_file_limit()
        self._room = max(files - OWN_FILES, files // 2)
        # Neither streams nor waiting reads may take the last connections from orders.
        gateway.capacity = min(MAX_CONNECTIONS, self._room * 2 // 5)
        desk.room_to_wait = self._room // 2

    async def run(self, listener: socket.socket) -> None:
        """Until told to stop. Requests in hand are answered first."""
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, stop.set)
        listening = await loop.create_server(lambda: Connection(self), sock=listener, backlog=4096)
        while not stop.is_set():
            self.date = f"Date: {formatdate(usegmt=True)}\r\n"
            self._end_overdue()
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), 1)
        listening.close()
        self.is_stopping = True
        await asyncio.gather(self._finish_requests(), self._gateway.close())

    def admit(self, connection: Connection) -> None:
        """With no room, the one that has been idle longest goes, or else the slowest."""
        self._open.add(connection)
        if len(self._open) + self._gateway.count > self._room:
            next(iter(self._idle or self._reading or [connection])).abort()
        self.note_idle(connection)

    def note_idle(self, connection: Connection) -> None:
        if connection in self._open:
            self._idle[connection] = time.monotonic()

    def note_reading(self, connection: Connection) -> None:
        if connection in self._open:
            self._idle.pop(connection, None)
            self._reading.setdefault(connection, time.monotonic())

    def note_busy(self, connection: Connection) -> None:
        self._idle.pop(connection, None)
        self._reading.pop(connection, None)

    def forget(self, connection: Connection) -> None:
        self.note_busy(connection)
        self._open.discard(connection)

    def hand_to_gateway(
        self, connection: Connection, transport: asyncio.Transport, request: bytes
    ) -> None:
        self.forget(connection)
        websocket = self._gateway.new_connection()
        transport.set_protocol(websocket)
        websocket.connection_made(transport)
        websocket.data_received(request)

    def _end_overdue(self) -> None:
        now = time.monotonic()
        while self._reading and next(iter(self._reading.values())) < now - READ_LIMIT_S:
            connection, _ = self._reading.popitem(last=False)
            connection.refuse(408, "MALFORMED", f"a request must arrive within {READ_LIMIT_S} s")
            self.note_idle(connection)  # In case it never reads that either.
        while self._idle and next(iter(self._idle.values())) < now - IDLE_LIMIT_S:
            next(iter(self._idle)).abort()

    async def _finish_requests(self) -> None:
        give_up_at = time.monotonic() + SHUTDOWN_WAIT_S
        while len(self._open) > len(self._idle) + len(self._reading):
            if time.monotonic() > give_up_at:
                return
            await asyncio.sleep(0.05)


def _raise_file_limit() -> int:
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = WANTED_FILES if most == resource.RLIM_INFINITY else min(WANTED_FILES, most)
    if allowed != resource.RLIM_INFINITY and allowed < wanted:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
        except (ValueError, OSError):
            return allowed
    return wanted
