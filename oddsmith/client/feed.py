"""A task that keeps one WebSocket connected, signed in and subscribed."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import WebSocketException

from oddsmith.client import errors
from oddsmith.client.background import Background
from oddsmith.client.errors import Refused
from oddsmith.client.link import open_socket
from oddsmith.client.retries import log, pause_s
from oddsmith.client.sequence import Sequencer
from oddsmith.client.updates import AnyUpdate

SILENCE_S = 11.0  # Two heartbeats, and a second's grace.


@dataclass(frozen=True, kw_only=True)
class Subscription:
    names: list[str]
    auth: Mapping[str, object] | None = field(repr=False)
    silence_s: float
    open_wait_s: float
    find_url: Callable[[], Awaitable[str]]
    background: Background


class _Incoming(msgspec.Struct):
    stream: str | None = None
    data: msgspec.Raw = msgspec.Raw()
    type: str | None = None
    payload: msgspec.Raw = msgspec.Raw()


_decode = msgspec.json.Decoder(_Incoming).decode


class Feed:
    """Calls `on_update` in the background, holding `lock`, and then wakes those who wait."""

    def __init__(self, subscription: Subscription, on_update: Callable[[AnyUpdate], None]) -> None:
        self.sequencer = Sequencer(subscription.names, on_update)
        self.lock = subscription.background.lock
        self.has_ended = False
        self._subscription, self._background = subscription, subscription.background
        self._failure: BaseException | None = None
        self._problem = "the gateway has not answered"
        self._is_subscribed = False
        self._has_delivered = False
        self._heard_at = 0.0
        self._task: asyncio.Task[None] | None = None

    async def open(self, is_ready: Callable[[], bool]) -> None:
        if self._task:
            return
        url, wait_s = await self._subscription.find_url(), self._subscription.open_wait_s
        try:
            await self._background.run(self._start(url))
            if not await self.wait_for(lambda: self._is_subscribed and is_ready(), wait_s):
                raise errors.Unavailable(f"cannot use {url}: {self._problem}")
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        await self._background.close(self._stop)

    @property
    def is_silent(self) -> bool:
        """By the clock, so that it holds even before the task wakes from a suspension."""
        return time.monotonic() - self._heard_at > self._subscription.silence_s

    async def wait_for(self, condition: Callable[[], object], timeout_s: float | None) -> bool:
        """Whether it came true. If the feed has failed for good instead, the cause is raised."""
        if not self._task:
            raise RuntimeError("it is not open: use it in an `async with`, or await it first")
        await self._background.wait_for(lambda: condition() or self.has_ended, timeout_s)
        with self.lock:
            if condition():
                return True
        self.raise_any_failure()
        return False

    def raise_any_failure(self) -> None:
        if self._failure:
            raise self._failure

    async def _start(self, url: str) -> None:
        self._task = asyncio.create_task(self._run(url))
        self._task.add_done_callback(self._end)

    async def _stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    def _end(self, task: asyncio.Task[None]) -> None:
        # A failure is a refusal or a bug. Whoever reads next gets it.
        self._failure = None if task.cancelled() else task.exception()
        self.has_ended = True
        self._background.notify()

    async def _run(self, url: str) -> None:
        failures = 0
        while True:
            try:
                await self._converse(url)
            except (OSError, WebSocketException) as error:
                self._problem = str(error) or type(error).__name__
            failures = 0 if self._is_subscribed else failures + 1
            self._lose(self._problem)
            await asyncio.sleep(pause_s(failures))

    def _lose(self, reason: str) -> None:
        with self.lock:
            if self._is_subscribed or self._has_delivered:
                log.warning("Lost the stream, and connecting again: %s", reason)
                self.sequencer.lose_all(reason)
            self._is_subscribed = self._has_delivered = False
            self._background.notify()

    async def _converse(self, url: str) -> None:
        async with open_socket(url) as socket:
            self._heard_at = time.monotonic()
            if auth := self._subscription.auth:
                await self._ask(socket, {"method": "auth", **auth})
            await self._subscribe(socket, self._subscription.names)
            while True:
                if self.sequencer.wanted:
                    await self._subscribe(socket, sorted(self.sequencer.wanted))
                else:
                    await self._receive(socket)

    async def _subscribe(self, socket: ClientConnection, names: list[str]) -> None:
        self.sequencer.wanted.clear()
        await self._ask(socket, {"method": "subscribe", "streams": names})
        self._is_subscribed = True
        self._background.notify()

    async def _ask(self, socket: ClientConnection, message: dict[str, object]) -> None:
        """Tries again on the same connection, as closing it could cancel the user's orders."""
        failures = 0
        while True:
            await socket.send(msgspec.json.encode(message), text=True)
            while (answer := await self._receive(socket)) is None:
                pass
            if answer.type != "ERROR":
                return
            error = errors.from_payload(msgspec.json.decode(answer.payload))
            if isinstance(error, Refused):
                raise error
            self._problem, failures = error.message, failures + 1
            await asyncio.sleep(pause_s(failures))

    async def _receive(self, socket: ClientConnection) -> _Incoming | None:
        """Take one message, and return it if it is an answer."""
        left_s = self._heard_at + self._subscription.silence_s - time.monotonic()
        text = None
        with suppress(TimeoutError):
            async with asyncio.timeout(left_s):
                text = await socket.recv(decode=False)
        if text is None or self.is_silent:  # What waited that long in a buffer is old, too.
            reason = f"no heartbeat for {self._subscription.silence_s:g} s"
            self._lose(reason)  # Now, since closing a dead link takes a while.
            raise TimeoutError(reason)
        incoming = _decode(text)
        if incoming.stream is None:
            return incoming
        with self.lock:
            self._heard_at = time.monotonic()
            self._has_delivered = True
            self.sequencer.take(incoming.stream, incoming.data)
            self._background.notify()
        return None
