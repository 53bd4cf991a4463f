"""Trading over a WebSocket: one try of a message, on a connection that is opened on demand."""

import asyncio
import itertools
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from oddsmith.client.background import Background
from oddsmith.client.errors import ClientClosed, NoAnswer, OddsmithError, Unavailable
from oddsmith.client.http import is_loopback
from oddsmith.client.wire import Answer

MAX_MESSAGE_BYTES = 90_000  # The gateway hangs up at 100,000.
OPEN_WAIT_S = 5.0
CLOSE_WAIT_S = 1.0
PING_S = 5.0

# At DEBUG, websockets logs each message, and the first holds the key.
_socket_log = logging.getLogger("oddsmith.client.socket")
_socket_log.setLevel(logging.INFO)


def open_socket(url: str, ping_s: float | None = None) -> connect:
    return connect(
        url, proxy=None if is_loopback(url) else True, compression=None, max_size=None,
        open_timeout=OPEN_WAIT_S, close_timeout=CLOSE_WAIT_S, ping_interval=ping_s,
        ping_timeout=ping_s and 2 * ping_s, logger=_socket_log,
    )  # fmt: skip


class Link:
    """As over HTTP, a message that never left is `Unavailable`, and a lost one is `NoAnswer`."""

    def __init__(
        self,
        background: Background,
        find_url: Callable[[], Awaitable[str]],
        key: str,
        timeout_s: float,
    ) -> None:
        self._background, self._find_url, self._timeout_s = background, find_url, timeout_s
        self._auth = msgspec.json.encode({"method": "auth", "key": key})
        self._connection: _Connection | None = None
        self._connecting = asyncio.Lock()
        self._is_closed = False

    async def ask(self, message: bytes) -> Answer:
        return await self._background.run(self._ask(message))

    async def close(self) -> None:
        self._is_closed = True
        await self._background.close(self._hang_up)

    async def _ask(self, message: bytes) -> Answer:
        try:
            if not (connection := self._usable()):
                async with asyncio.timeout(self._timeout_s), self._connecting:
                    connection = self._connection = self._usable() or await self._connect()
        except (OSError, WebSocketException, NoAnswer) as error:
            reason = str(error) or type(error).__name__
            raise Unavailable(f"cannot open the WebSocket: {reason}") from error
        return await connection.ask(message, self._timeout_s)

    def _usable(self) -> "_Connection | None":
        if self._is_closed:
            raise ClientClosed
        return self._connection if self._connection and self._connection.is_open else None

    async def _connect(self) -> "_Connection":
        connection = _Connection(await open_socket(await self._find_url(), PING_S))
        try:
            answer = (await connection.ask(self._auth, self._timeout_s)).read(dict)
            if isinstance(answer, OddsmithError):
                raise answer
        except BaseException:
            connection.abort()
            raise
        return connection

    async def _hang_up(self) -> None:
        async with self._connecting:
            if self._connection:
                await self._connection.close()


class _Incoming(msgspec.Struct):
    id: int | None = None  # A heartbeat has none.
    type: str = ""
    payload: msgspec.Raw = msgspec.Raw()


_decode = msgspec.json.Decoder(_Incoming).decode


class _Connection:
    """One socket, and the messages on it that await an answer."""

    def __init__(self, socket: ClientConnection) -> None:
        self.is_open = True
        self._socket = socket
        self._ids = itertools.count(1)
        self._unanswered: dict[int | None, asyncio.Future[Answer | None]] = {}
        self._reader = asyncio.create_task(self._read())

    async def ask(self, message: bytes, timeout_s: float) -> Answer:
        message_id = next(self._ids)
        awaited: asyncio.Future[Answer | None] = asyncio.get_running_loop().create_future()
        self._unanswered[message_id] = awaited
        try:
            async with asyncio.timeout(timeout_s):
                await self._socket.send(b'{"id":%d,%b' % (message_id, message[1:]), text=True)
                if answer := await awaited:
                    return answer
        except (TimeoutError, ConnectionClosed):
            self.abort()  # Or a message stuck in its buffers could still run much later.
        finally:
            del self._unanswered[message_id]
        raise NoAnswer("no answer came over the WebSocket")

    def abort(self) -> None:
        self.is_open = False
        self._socket.transport.abort()

    async def close(self) -> None:
        await self._socket.close()
        await asyncio.wait([self._reader])

    async def _read(self) -> None:
        try:
            with suppress(ConnectionClosed, msgspec.DecodeError):
                while True:
                    incoming = _decode(await self._socket.recv(decode=False))
                    awaited = self._unanswered.get(incoming.id)
                    if awaited and not awaited.done():
                        awaited.set_result(Answer(incoming.type, incoming.payload))
        finally:
            self.abort()
            for awaited in self._unanswered.values():
                if not awaited.done():
                    awaited.set_result(None)
