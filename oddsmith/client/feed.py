"""A thread that keeps one WebSocket connected, signed in and subscribed."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

import msgspec
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from oddsmith.client import errors
from oddsmith.client.errors import Refused
from oddsmith.client.retries import log, pause_s
from oddsmith.client.sequence import Sequencer
from oddsmith.client.transport import is_loopback
from oddsmith.client.updates import AnyUpdate

SILENCE_S = 11.0  # Two heartbeats, and a second's grace.
OPEN_WAIT_S = 5.0
CLOSE_WAIT_S = 1.0


@dataclass(frozen=True)
class Subscription:
    url: str
    names: list[str]
    auth: dict[str, object] | None = field(repr=False)
    silence_s: float


class _Incoming(msgspec.Struct):
    stream: str | None = None
    data: msgspec.Raw = msgspec.Raw()
    type: str | None = None
    payload: msgspec.Raw = msgspec.Raw()


_decode = msgspec.json.Decoder(_Incoming).decode


class Feed:
    """Calls `on_update` from its thread, holding `changed`, which it notifies after."""

    def __init__(self, subscription: Subscription, on_update: Callable[[AnyUpdate], None]) -> None:
        self.changed = threading.Condition()
        self.sequencer = Sequencer(subscription.names, on_update)
        self.has_ended = False
        self._subscription = subscription
        self._failure: Exception | None = None
        self._problem = "the gateway has not answered"
        self._is_subscribed = False
        self._has_delivered = False
        self._heard_at = 0.0
        self._stop = threading.Event()
        self._socket: ClientConnection | None = None
        self._thread = threading.Thread(target=self._run, name="oddsmith-feed", daemon=True)

    def start(self, wait_s: float, is_ready: Callable[[], bool] = lambda: True) -> None:
        self._thread.start()
        try:
            if not self.wait_for(lambda: self._is_subscribed and is_ready(), wait_s):
                raise errors.Unavailable(f"cannot use {self._subscription.url}: {self._problem}")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._stop.set()
        if socket := self._socket:
            socket.close()
        self._thread.join()

    @property
    def is_silent(self) -> bool:
        """By the clock, so that it holds even before the thread wakes from a suspension."""
        return time.monotonic() - self._heard_at > self._subscription.silence_s

    def wait_for(self, condition: Callable[[], object], timeout_s: float | None) -> bool:
        """Whether it came true. If the feed has failed for good instead, the cause is raised."""
        with self.changed:
            self.changed.wait_for(lambda: condition() or self.has_ended, timeout_s)
            if condition():
                return True
        if self._failure:
            raise self._failure
        return False

    def _run(self) -> None:
        try:
            failures = 0
            while not self._stop.is_set():
                try:
                    self._converse()
                except (OSError, WebSocketException) as error:
                    self._problem = str(error) or type(error).__name__
                failures = 0 if self._is_subscribed else failures + 1
                if not self._stop.is_set():
                    self._lose(self._problem)
                self._stop.wait(pause_s(failures))
        except Exception as error:  # A refusal or a bug; whoever reads next gets it.
            self._failure = error
        finally:
            with self.changed:
                self.has_ended = True
                self.changed.notify_all()

    def _lose(self, reason: str) -> None:
        with self.changed:
            if self._is_subscribed or self._has_delivered:
                log.warning("Lost the stream, and connecting again: %s", reason)
                self.sequencer.lose_all(reason)
            self._is_subscribed = self._has_delivered = False
            self.changed.notify_all()

    def _converse(self) -> None:
        url, auth = self._subscription.url, self._subscription.auth
        with connect(
            url, proxy=None if is_loopback(url) else True, compression=None, max_size=None,
            open_timeout=OPEN_WAIT_S, close_timeout=CLOSE_WAIT_S, ping_interval=None,
        ) as socket:  # fmt: skip
            self._socket, self._heard_at = socket, time.monotonic()
            if self._stop.is_set():  # `close` came too early to see this socket.
                return
            if auth:
                self._ask(socket, {"method": "auth", **auth})
            self._subscribe(socket, self._subscription.names)
            while True:
                if self.sequencer.wanted:
                    self._subscribe(socket, sorted(self.sequencer.wanted))
                else:
                    self._receive(socket)

    def _subscribe(self, socket: ClientConnection, names: list[str]) -> None:
        self.sequencer.wanted.clear()
        self._ask(socket, {"method": "subscribe", "streams": names})
        with self.changed:
            self._is_subscribed = True
            self.changed.notify_all()

    def _ask(self, socket: ClientConnection, message: dict[str, object]) -> None:
        """Tries again on the same connection, as closing it could cancel the user's orders."""
        failures = 0
        while True:
            socket.send(msgspec.json.encode(message), text=True)
            while (answer := self._receive(socket)) is None:
                pass
            if answer.type != "ERROR":
                return
            error = errors.from_payload(msgspec.json.decode(answer.payload))
            if isinstance(error, Refused):
                raise error
            self._problem, failures = error.message, failures + 1
            self._stop.wait(pause_s(failures))

    def _receive(self, socket: ClientConnection) -> _Incoming | None:
        """Take one message, and return it if it is an answer."""
        left_s = self._heard_at + self._subscription.silence_s - time.monotonic()
        text = None
        with suppress(TimeoutError):
            text = socket.recv(max(left_s, 0), decode=False)
        if text is None or self.is_silent:  # What waited that long in a buffer is old, too.
            reason = f"no heartbeat for {self._subscription.silence_s:g} s"
            self._lose(reason)  # Now, since closing a dead link takes a while.
            raise TimeoutError(reason)
        incoming = _decode(text)
        if incoming.stream is None:
            return incoming
        with self.changed:
            self._heard_at = time.monotonic()
            self._has_delivered = True
            self.sequencer.take(incoming.stream, incoming.data)
            self.changed.notify_all()
        return None


class Listener:
    """Something that a feed keeps up to date, until it is closed."""

    _feed: Feed

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._feed.close()
