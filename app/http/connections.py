"""Bounds on what a connection can hold: its time, its head, and its place among the open files."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import httptools
import msgspec
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from app.arrivals import Arrivals
from app.http.bridge import ARRIVED_AT
from engine.errors import Code

STREAM_PATH = "/stream"
MAX_HEAD_BYTES = 64_000
READ_LIMIT_S = 8  # From a request's first byte to its last.
IDLE_LIMIT_S = 75  # Longer than the 60 s for which proxies keep a connection.


class Connections:
    """Owns the HTTP connections that are waiting for their client, oldest first."""

    def __init__(self, arrivals: Arrivals) -> None:
        self.arrivals = arrivals
        self.count = 0
        self.idle: OrderedDict[Connection, float] = OrderedDict()
        self.reading: OrderedDict[Connection, float] = OrderedDict()

    def close_overdue(self) -> None:
        now = time.monotonic()
        for waiting, limit_s in ((self.reading, READ_LIMIT_S), (self.idle, IDLE_LIMIT_S)):
            while waiting and next(iter(waiting.values())) < now - limit_s:
                next(iter(waiting)).give_up()

    def make_room(self, newcomer: "Connection") -> None:
        """Close the one that has been idle longest, or else the slowest, or else the newcomer."""
        next(iter(self.idle or self.reading or [newcomer])).give_up()


class Connection(HttpToolsProtocol):
    """uvicorn's protocol, which by itself would wait for ever on a request, of any size."""

    def __init__(
        self, all_of_them: Connections, has_room: Callable[[], bool], **options: Any
    ) -> None:
        super().__init__(**options)
        self._all = all_of_them
        self._has_room = has_room
        self._unanswered = 0
        self._head_bytes: int | None = 0  # None while a body is being read.
        self._is_counted = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._is_counted = True
        self._all.count += 1
        if not self._has_room():
            self._all.make_room(self)
        if self._is_counted:
            self._all.idle[self] = time.monotonic()

    def connection_lost(self, exc: Exception | None) -> None:
        self._forget()
        super().connection_lost(exc)

    def give_up(self) -> None:
        if self in self._all.reading:
            self._refuse(408, "MALFORMED", f"a request must arrive whole within {READ_LIMIT_S} s")
        else:
            self._forget()
            self.transport.abort()

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        if self._head_bytes is not None:
            self._head_bytes += len(data)
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            self._upgrade(rest=data[upgrade.args[0] :])
        except httptools.HttpParserError:
            self._refuse(400, "MALFORMED", "this is not a valid HTTP request")
        if (self._head_bytes or 0) > MAX_HEAD_BYTES:
            self._refuse(431, "TOO_LARGE", f"the headers may have at most {MAX_HEAD_BYTES} bytes")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._all.idle.pop(self, None)
        if not self._unanswered:
            self._all.reading.setdefault(self, time.monotonic())

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        if not self.parser.should_upgrade():
            self._all.reading.pop(self, None)
            self._unanswered += 1
            self.scope[ARRIVED_AT] = self._all.arrivals.earliest()  # type: ignore[literal-required]
            super().on_message_complete()

    def on_response_complete(self) -> None:
        self._unanswered -= 1
        if self._unanswered <= 0 and self._is_counted:
            # The next request may have begun to arrive while this one was being answered.
            is_reading = self._head_bytes != 0 or self in self._all.reading
            (self._all.reading if is_reading else self._all.idle).setdefault(self, time.monotonic())
        super().on_response_complete()

    def _upgrade(self, rest: bytes) -> None:
        method = self.parser.get_method()
        is_stream = self.url.partition(b"?")[0].rstrip(b"/") == STREAM_PATH.encode()
        if is_stream and self._should_upgrade() and not self._unanswered:
            self._forget()
            self.scope["method"] = method.decode()
            self.handle_websocket_upgrade()
        elif method == b"CONNECT":
            self._refuse(400, "MALFORMED", "this is not a proxy")
        else:
            # Some clients offer HTTP/2 so. The parser skips their body, and must read it again.
            lines = [b"%b: %b\r\n" % header for header in self.headers if header[0] != b"upgrade"]
            self.parser = httptools.HttpRequestParser(self)
            self.data_received(
                b"%b %b HTTP/1.1\r\n%b\r\n%b" % (method, self.url, b"".join(lines), rest)
            )

    def _refuse(self, status: int, code: Code, message: str) -> None:
        """Say why, unless that would be taken for the answer to an earlier request, and close."""
        self._forget()
        if self._unanswered or self.transport.get_write_buffer_size():
            self.transport.abort()
        elif not self.transport.is_closing():
            body = msgspec.json.encode({"error": {"code": code, "message": message}})
            head = b"content-type: application/json\r\nconnection: close\r\ncontent-length: %d"
            self.transport.write(b"%b%b\r\n\r\n%b" % (STATUS_LINE[status], head % len(body), body))
            self.transport.close()

    def _forget(self) -> None:
        self._all.idle.pop(self, None)
        self._all.reading.pop(self, None)
        self._all.count -= self._is_counted
        self._is_counted = False
