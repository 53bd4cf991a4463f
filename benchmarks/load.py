"""A load generator light enough to share two cores with what it measures. Loopback only."""

import asyncio
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count, cycle, islice

import httptools
import msgspec
import uvloop
from websockets.frames import Frame, Opcode

_HANDSHAKE = (
    b"GET /stream HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)

# Stands in a request for text that is different each time it is sent.
UNIQUE = "@" * 10
_unique = (b"%010x" % number for number in count())

# From a reply's body, how many orders succeeded and how many of those traded.
Tally = Callable[[bytes], tuple[int, int]]


@dataclass
class Run:
    seconds: float = 0
    orders: int = 0
    traded: int = 0
    failed_requests: int = 0
    latencies_s: list[float] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return self.orders / self.seconds

    def latency_ms(self, percentile: int) -> float:
        return statistics.quantiles(self.latencies_s, n=100)[percentile - 1] * 1000

    def count(self, tally: tuple[int, int], sent_at: float) -> None:
        self.orders += tally[0]
        self.traded += tally[1]
        self.latencies_s.append(time.perf_counter() - sent_at)


def tally_placed(replies: bytes) -> tuple[int, int]:
    """For Oddsmith and the textbook. An order that did nothing but meet its own is no success."""
    placed, unfilled = replies.count(b'"executedQty":'), replies.count(b'"executedQty":0,')
    in_vain = replies.count(b'"executedQty":0,"remainingQty":0,')
    return placed - in_vain, placed - unfilled


def post(path: str, body: object, key: str | None = None) -> bytes:
    content = msgspec.json.encode(body)
    authorization = f"Authorization: Bearer {key}\r\n" if key else ""
    return (
        f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{authorization}"
        f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
    ).encode() + content


class _HttpClient(asyncio.Protocol):
    """Sends its next request when the last is answered, until the time is up."""

    def __init__(self, requests: list[bytes], tally: Tally, run: Run) -> None:
        self._requests, self._tally, self._run = cycle(requests), tally, run
        self._parser = httptools.HttpResponseParser(self)
        self._body = b""
        self.done = asyncio.get_running_loop().create_future()
        self.stop_at = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._transport = transport

    def connection_lost(self, error: Exception | None) -> None:
        self.done.set_result(None)

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def send(self) -> None:
        self._body, self._sent_at = b"", time.perf_counter()
        if self._sent_at < self.stop_at:
            self._transport.write(next(self._requests).replace(UNIQUE.encode(), next(_unique)))
        else:
            self._transport.close()

    def on_body(self, body: bytes) -> None:
        self._body += body

    def on_message_complete(self) -> None:
        succeeded = self._parser.get_status_code() < 300
        self._run.failed_requests += not succeeded
        self._run.count(self._tally(self._body) if succeeded else (0, 0), self._sent_at)
        self.send()


class RawSocket(asyncio.Protocol):
    """A WebSocket client that leaves the server's bytes to `on_frames`."""

    def __init__(self, opening: bytes) -> None:
        self._opening = opening
        self._unread = b""
        self._is_open = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self.transport = transport
        transport.write(_HANDSHAKE)

    def data_received(self, data: bytes) -> None:
        data = self._unread + data
        if not self._is_open:
            self._is_open = b"\r\n\r\n" in data
            self._unread = data.partition(b"\r\n\r\n")[2] if self._is_open else data
            self.transport.write(self._opening if self._is_open else b"")
            return
        # Every message ends in two closing braces, and holds no others side by side.
        end = data.rfind(b"}}") + 2 if b"}}" in data else 0
        self._unread = data[end:]
        self.on_frames(data[:end])

    def on_frames(self, frames: bytes) -> None:
        raise NotImplementedError


def ws_frame(message: object) -> bytes:
    return Frame(Opcode.TEXT, msgspec.json.encode(message)).serialize(mask=True)


class _Pipeliner(RawSocket):
    """Keeps so many orders unanswered, until the time is up."""

    def __init__(self, key: str, orders: list[bytes], window: int, run: Run) -> None:
        self._orders, self._run, self._unanswered = cycle(orders), run, window
        super().__init__(ws_frame({"method": "auth", "key": key}) + self._take(window))
        self.done = asyncio.get_running_loop().create_future()
        self.stop_at = 0.0

    def _take(self, number: int) -> bytes:
        return b"".join(islice(self._orders, number))

    def on_frames(self, frames: bytes) -> None:
        answered = frames.count(b'"ORDER_PLACED"') + frames.count(b'"ERROR"')
        orders, traded = tally_placed(frames)
        self._run.orders += orders
        self._run.traded += traded
        if time.perf_counter() < self.stop_at:
            self.transport.write(self._take(answered))
            return
        self._unanswered -= answered
        if not self._unanswered and not self.done.done():
            self.transport.close()
            self.done.set_result(None)


def over_websocket(port: int, orders: dict[str, list[bytes]], window: int, seconds: float) -> Run:
    """One connection for each key, with its frames."""
    run = Run()

    async def drive() -> None:
        clients = [_Pipeliner(key, frames, window, run) for key, frames in orders.items()]
        started = time.perf_counter()
        for client in clients:
            client.stop_at = started + seconds
            await connect(client, port)
        await asyncio.wait_for(asyncio.gather(*(client.done for client in clients)), seconds + 60)
        run.seconds = time.perf_counter() - started

    uvloop.run(drive())
    return run


async def connect(client: asyncio.Protocol, port: int) -> None:
    await asyncio.get_running_loop().create_connection(lambda: client, "127.0.0.1", port)


def over_http(port: int, clients: list[list[bytes]], tally: Tally, seconds: float) -> Run:
    """One keep-alive connection for each list of requests."""
    run = Run()

    async def drive() -> None:
        connected = [_HttpClient(requests, tally, run) for requests in clients]
        for client in connected:
            await connect(client, port)
        started = time.perf_counter()
        for client in connected:
            client.stop_at = started + seconds
            client.send()
        await asyncio.wait_for(asyncio.gather(*(c.done for c in connected)), seconds + 60)
        run.seconds = time.perf_counter() - started
        if run.seconds < seconds:
            raise RuntimeError("the server closed its connections")

    uvloop.run(drive())
    return run
