"""One client's socket: whole requests come in through llhttp, and answers go out in their order.

A general server would wait without limit on a slow request, could not hand a socket to the gateway
or close idle ones first, and spends as long on each request as Flask does.
"""

import asyncio
import io
import logging
import sys
from collections import deque
from functools import lru_cache
from http import HTTPStatus
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote_to_bytes

import httptools
import msgspec

from app.http.flask_on_loop import ARRIVED_AT, BODY
from engine.errors import Code
from tasks.messages.parsing import MAX_BODY_BYTES

if TYPE_CHECKING:
    from app.http.server import Server

STREAM_PATH = "/stream"
MAX_HEAD_BYTES = 64_000
CATCH_UP_S = 0.02  # In which what came while reading was paused is read.
# So much of an oversized body is read and dropped, so that its sender gets to see the refusal.
MAX_SKIPPED_BYTES = 10 * MAX_BODY_BYTES

_STATUS_LINES = {code.value: f"HTTP/1.1 {code.value} {code.phrase}\r\n" for code in HTTPStatus}
_BASE_ENVIRON = {
    "SERVER_PROTOCOL": "HTTP/1.1",
    "wsgi.url_scheme": "http",
    "wsgi.input": io.BytesIO(),
    "wsgi.errors": sys.stderr,
}

log = logging.getLogger(__name__)


class Connection(asyncio.Protocol):
    def __init__(self, server: "Server") -> None:
        self._server = server
        self._parser = httptools.HttpRequestParser(self)
        self._url, self._body, self._body_bytes = b"", bytearray(), 0
        self._headers: list[tuple[bytes, bytes]] = []
        self._request_bytes = 0
        self._is_reading = self._is_in_body = self._is_ending = False
        # Those that are whole and unanswered, each with whether the connection may go on after it.
        self._requests: deque[tuple[dict[str, Any], bool]] = deque()
        self._answering: asyncio.Task[None] | None = None
        self._unread_since: float | None = None  # While reading is paused, and just after.
        self._can_write = asyncio.Event()
        self._can_write.set()

    # What the event loop calls.

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._transport = transport
        self._peer = (transport.get_extra_info("peername") or [""])[0]
        self._own_host, self._own_port = map(str, transport.get_extra_info("sockname")[:2])
        self._server.admit(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._server.forget(self)
        self._requests.clear()
        self._can_write.set()

    def eof_received(self) -> bool:
        """A client that has only stopped sending still gets its answers."""
        self._is_ending = True
        return self._answering is not None

    def pause_writing(self) -> None:
        self._can_write.clear()

    def resume_writing(self) -> None:
        self._can_write.set()

    def data_received(self, data: bytes) -> None:
        if self._is_ending:
            return
        self._request_bytes += len(data)
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            self._upgrade(rest=data[upgrade.args[0] :])
        except httptools.HttpParserError:
            self.refuse(400, "MALFORMED", "this is not a valid HTTP request")
        # In a chunked body, trailers and the chunks' own framing can go on without end too.
        if self._request_bytes > (2 * MAX_SKIPPED_BYTES if self._is_in_body else MAX_HEAD_BYTES):
            self._refuse_head()
        elif self._is_reading and not self._answering:
            self._server.note_reading(self)

    # What the parser calls.

    def on_message_begin(self) -> None:
        self._url, self._headers, self._body, self._body_bytes = b"", [], bytearray(), 0
        self._is_reading = True

    def on_url(self, url: bytes) -> None:
        self._url += url

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self._is_in_body:  # Otherwise it is a trailer.
            self._headers.append((name, value))

    def on_headers_complete(self) -> None:
        self._is_in_body = True
        self._environ = environ = self._read_head()
        if (
            len(self._url) + sum(len(name) + len(value) for name, value in self._headers)
            > MAX_HEAD_BYTES
        ):
            self._refuse_head()
        elif environ.get("HTTP_EXPECT", "").lower() == "100-continue":
            self._invite_body(int(environ.get("HTTP_CONTENT_LENGTH", 0)))

    def on_body(self, body: bytes) -> None:
        self._body_bytes += len(body)
        if self._body_bytes <= MAX_BODY_BYTES:
            self._body += body
        elif self._body_bytes > MAX_SKIPPED_BYTES and self._is_reading:
            self._take_request(keeps_open=False)

    def on_message_complete(self) -> None:
        self._request_bytes, self._is_in_body = 0, False
        if self._is_reading and not (self._is_ending or self._parser.should_upgrade()):
            self._take_request(self._parser.should_keep_alive())

    # What the server calls.

    def refuse(self, status: int, code: Code, message: str) -> None:
        """End the connection. If earlier requests are in hand, they get their answers instead."""
        self._is_ending = True
        if self._answering:
            self._pause_reading()
        elif not self._transport.is_closing():
            body = msgspec.json.encode({"error": {"code": code, "message": message}})
            headers = [("Content-Type", "application/json"), ("Content-Length", str(len(body)))]
            self._write(status, headers, body, keeps_open=False)

    def abort(self) -> None:
        self._server.forget(self)
        self._transport.abort()

    def _refuse_head(self) -> None:
        self.refuse(431, "TOO_LARGE", f"the headers may have at most {MAX_HEAD_BYTES} bytes")

    def _invite_body(self, stated_bytes: int) -> None:
        parser = self._parser
        if stated_bytes > MAX_BODY_BYTES:
            self._body_bytes = stated_bytes
            self._take_request(keeps_open=False)
        elif not (self._answering or parser.should_upgrade() or parser.get_http_version() == "1.0"):
            self._transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")

    def _read_head(self) -> dict[str, Any]:
        url = httptools.parse_url(self._url)
        environ: dict[str, Any] = {
            **_BASE_ENVIRON,
            "REQUEST_METHOD": self._parser.get_method().decode(),
            "PATH_INFO": unquote_to_bytes(url.path or b"/").decode("latin-1"),
            "QUERY_STRING": (url.query or b"").decode("latin-1"),
            "REMOTE_ADDR": self._peer,
            "SERVER_NAME": self._own_host,
            "SERVER_PORT": self._own_port,
        }
        for name, value in self._headers:
            if key := _environ_key(name):
                text = value.decode("latin-1").strip()
                environ[key] = f"{environ[key]},{text}" if key in environ else text
        return environ

    def _take_request(self, keeps_open: bool) -> None:
        environ, self._is_reading = self._environ, False
        environ[BODY] = bytes(self._body) if self._body_bytes <= MAX_BODY_BYTES else None
        environ[ARRIVED_AT] = self._unread_since or self._server.arrivals.earliest()
        self._requests.append((environ, keeps_open))
        if self._answering:
            self._pause_reading()
        else:
            self._server.note_busy(self)
            self._answering = asyncio.create_task(self._answer_all())

    async def _answer_all(self) -> None:
        try:
            while self._requests and not self._transport.is_closing():
                environ, keeps_open = self._requests.popleft()
                answer = await self._server.app.respond(environ)
                is_last = self._server.is_stopping or (self._is_ending and not self._requests)
                self._write(*answer, keeps_open and not is_last)
                if not self._can_write.is_set():
                    self._pause_reading()
                    self._server.note_idle(self)  # So that a client who never reads is dropped.
                    await self._can_write.wait()
                    self._server.note_busy(self)
                elif self._requests:
                    await asyncio.sleep(0)  # Other connections get their turn.
        except Exception:
            log.exception("A connection failed")
            self.abort()
        self._answering = None
        (self._server.note_reading if self._is_reading else self._server.note_idle)(self)
        if self._is_ending:
            self._transport.close()
        elif self._unread_since and not self._transport.is_closing():
            self._transport.resume_reading()
            asyncio.get_running_loop().call_later(CATCH_UP_S, self._end_catching_up)

    def _pause_reading(self) -> None:
        """What arrives meanwhile waits unseen, and its deadline must count that."""
        if self._transport.is_reading():
            self._unread_since = self._server.arrivals.earliest()
        self._transport.pause_reading()

    def _end_catching_up(self) -> None:
        if self._transport.is_reading():
            self._unread_since = None

    def _write(
        self, status: int, headers: list[tuple[str, str]], body: bytes, keeps_open: bool
    ) -> None:
        if self._transport.is_closing():
            return
        lines = "".join([f"{name}: {value}\r\n" for name, value in headers])
        persistence = "keep-alive" if keeps_open else "close"
        head = f"{_STATUS_LINES[status]}{lines}Connection: {persistence}\r\n{self._server.date}\r\n"
        self._transport.write(head.encode("latin-1") + body)
        if not keeps_open:
            self._transport.close()

    def _upgrade(self, rest: bytes) -> None:
        environ = self._environ
        is_stream = environ["PATH_INFO"].rstrip("/") == STREAM_PATH and not self._answering
        if is_stream and environ.get("HTTP_UPGRADE", "").lower() == "websocket":
            self._is_reading = False
            self._server.hand_to_gateway(self, self._transport, self._head(self._headers) + rest)
        elif environ["REQUEST_METHOD"] == "CONNECT" or self._answering:
            self.refuse(400, "MALFORMED", "this connection cannot change its protocol")
        else:
            # Some clients offer HTTP/2 so. The parser skips their body, and must read it again.
            kept = [header for header in self._headers if header[0].lower() != b"upgrade"]
            self._parser = httptools.HttpRequestParser(self)
            self.data_received(self._head(kept) + rest)

    def _head(self, headers: list[tuple[bytes, bytes]]) -> bytes:
        method, lines = self._environ["REQUEST_METHOD"], (b"%b: %b\r\n" % pair for pair in headers)
        return b"%b %b HTTP/1.1\r\n%b\r\n" % (method.encode(), self._url, b"".join(lines))


@lru_cache(maxsize=256)
def _environ_key(name: bytes) -> str | None:
    """WSGI would spell X_Forwarded_For like the X-Forwarded-For that a proxy vouches for."""
    return None if b"_" in name else "HTTP_" + name.decode().upper().replace("-", "_")
