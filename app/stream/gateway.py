"""Accepts connections, and ends those whose key, link or reader has failed."""

import asyncio
import logging
from collections import Counter
from contextlib import suppress
from typing import cast

from redis import RedisError
from sqlalchemy.exc import SQLAlchemyError
from websockets.asyncio.server import Server, ServerConnection
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.protocol import State
from websockets.server import ServerProtocol

from app.access import Desk
from app.stream.hub import Hub
from app.stream.outlet import Outlet
from app.stream.session import Session
from engine.errors import Refusal
from persistence.redis import disconnects
from persistence.settings import SetupError
from tasks.messages.admission import Caller

MAX_CONNECTIONS = 10_000
MAX_KEYLESS_BY_ADDRESS = 2000
MAX_MESSAGE_BYTES = 100_000
KEY_CHECK_INTERVAL_S = 0.5
WATCH_INTERVAL_S = 2.0
# With cancel-on-disconnect, a dead link must be noticed within 15 s.
PROBE_INTERVAL_S = 4.0
PROBE_WAIT_S = 8.0
# Long enough for a reader that has stalled to come back and learn why it was closed.
CLOSE_WAIT_S = 60.0
BRIEF_CLOSE_WAIT_S = 0.2
HANDSHAKE_WAIT_S = 5.0
SHUTDOWN_WAIT_S = 3.0

_MAKING_ROOM = "this connection was idle, and the gateway is full"
_KEY_ENDED = "the key is revoked or has expired"
_KEY_UNKNOWN = "the key cannot be checked just now; connect again"


class Gateway:
    """Owns a process's WebSocket connections, from their handshake to their last cancel."""

    def __init__(self, desk: Desk) -> None:
        self.capacity = MAX_CONNECTIONS
        self._desk = desk
        self._hub = Hub(desk)
        self._sessions: dict[Session, None] = {}  # Oldest first.
        self._keyless: Counter[str] = Counter()  # By address, as of the last check of keys.
        # Held while a watch is written, so that one which has ended is not brought back.
        self._watch_lock = asyncio.Lock()
        self._is_closing = False
        self.handler_tasks: set[asyncio.Task[None]] = set()

    @property
    def count(self) -> int:
        return len(self.handler_tasks)

    async def run(self) -> None:
        await asyncio.gather(self._hub.run(), self._check_keys(), self._keep_watches())

    async def close(self) -> None:
        self._is_closing = True
        for session in self._sessions:
            session.outlet.close("the gateway is stopping", CloseCode.GOING_AWAY)
        if self.handler_tasks:
            await asyncio.wait(self.handler_tasks, timeout=SHUTDOWN_WAIT_S)

    def new_connection(self) -> ServerConnection:
        """The protocol that takes over a socket once its HTTP request has asked for a stream.

        It expects the library's own server, of which it uses `handler`, `handler_tasks` and
        `is_serving`. That server cannot share a port, so the gateway stands in for it.
        """
        protocol = ServerProtocol(max_size=MAX_MESSAGE_BYTES)
        return ServerConnection(
            protocol, cast(Server, self), max_queue=64, ping_timeout=CLOSE_WAIT_S,
            close_timeout=CLOSE_WAIT_S,
        )  # fmt: skip

    def is_serving(self) -> bool:
        return not self._is_closing

    async def handler(self, connection: ServerConnection) -> None:
        try:
            with suppress(ConnectionClosed, TimeoutError):
                async with asyncio.timeout(HANDSHAKE_WAIT_S):
                    await connection.handshake(server_header=None)
                if connection.state is State.OPEN:
                    connection.start_keepalive()
                    await self._attend(connection)
        finally:
            connection.transport.abort()
            self.handler_tasks.discard(cast(asyncio.Task[None], asyncio.current_task()))

    async def _attend(self, connection: ServerConnection) -> None:
        forwarded = (
            connection.request.headers.get_all("X-Forwarded-For") if connection.request else []
        )
        peer = connection.remote_address[0] if connection.remote_address else ""
        address = self._desk.address_of(peer, ",".join(forwarded))
        if cause := self._no_room_for(address):
            await _close(connection, CloseCode.TRY_AGAIN_LATER, cause, BRIEF_CLOSE_WAIT_S)
            return
        self._keyless[address] += 1
        session = Session(self._desk, self._hub, Outlet(connection), address)
        self._sessions[session] = None
        self._hub.subscriptions[session.outlet] = set()
        tasks = [
            asyncio.create_task(work(connection, session))
            for work in (_read, _notice_close, self._probe)
        ]
        try:
            code, reason = await session.outlet.closing
        finally:
            for task in tasks:
                task.cancel()
            session.pipeline.flush()
            del self._sessions[session]
            self._hub.leave(session.outlet)
        wait_s = BRIEF_CLOSE_WAIT_S if reason == _MAKING_ROOM else CLOSE_WAIT_S
        await asyncio.gather(self._cancel_orders(session), _close(connection, code, reason, wait_s))

    def _no_room_for(self, address: str) -> str | None:
        if self._desk.settings.rate_limit and self._keyless[address] >= MAX_KEYLESS_BY_ADDRESS:
            return "too many connections with no key"
        if len(self._sessions) >= self.capacity:
            idle = (s for s in self._sessions if s.is_idle and not s.outlet.closing.done())
            if (oldest := next(idle, None)) is None:
                return "this gateway is full"
            oldest.outlet.close(_MAKING_ROOM, CloseCode.TRY_AGAIN_LATER)
        return None

    async def _probe(self, connection: ServerConnection, session: Session) -> None:
        with suppress(ConnectionClosed):
            while True:
                await asyncio.sleep(PROBE_INTERVAL_S)
                if self._desk.lookout.kept.members_only and session.key is None:
                    session.outlet.close("this exchange is for members; send auth first")
                elif session.watch:
                    try:
                        async with asyncio.timeout(PROBE_WAIT_S):
                            await (await connection.ping())
                    except TimeoutError:
                        session.outlet.close("there was no answer to a ping")

    async def _cancel_orders(self, session: Session) -> None:
        """After the session's last commands. If this fails, the watch lapses and does it."""
        if not session.watch:
            return
        end = disconnects.drop
        try:
            cancel = disconnects.cancel_of(session.watch)
            (await self._desk.sender.deliver([(cancel, None)]))[0].result()
        except Refusal:
            end = disconnects.let_lapse
        with suppress(RedisError):
            async with self._watch_lock:
                await asyncio.to_thread(end, self._desk.store.redis, session.watch)

    async def _keep_watches(self) -> None:
        while True:
            await asyncio.sleep(WATCH_INTERVAL_S)
            with suppress(RedisError):
                async with self._watch_lock:
                    if live := [session.watch for session in self._sessions if session.watch]:
                        store = self._desk.store
                        await asyncio.to_thread(
                            disconnects.keep, store.redis, live, store.clock.now_ms()
                        )

    async def _check_keys(self) -> None:
        while True:
            await asyncio.sleep(KEY_CHECK_INTERVAL_S)
            self._keyless = Counter(s.address for s in self._sessions if s.key is None)
            signed_in = [(session, session.key) for session in self._sessions if session.key]
            if not signed_in:
                continue
            callers = await self._identify_all({key for _, key in signed_in})
            for session, key in signed_in:
                caller = callers.get(key, session.caller)
                if isinstance(caller, Refusal):
                    is_lasting = caller.code == "UNAUTHENTICATED"
                    code = CloseCode.POLICY_VIOLATION if is_lasting else CloseCode.TRY_AGAIN_LATER
                    session.outlet.close(_KEY_ENDED if is_lasting else _KEY_UNKNOWN, code)
                elif caller and session.user_id != caller.user_id and not caller.is_operator:
                    session.outlet.close("the key no longer has the operator's role")
                else:
                    session.caller = caller

    async def _identify_all(self, keys: set[str]) -> dict[str, Caller | Refusal]:
        """While Redis is away no key can be used, so those that are left can wait."""
        callers: dict[str, Caller | Refusal] = {}
        for key in keys:
            try:
                callers[key] = await self._desk.identify(key)
            except Refusal as refusal:
                callers[key] = refusal
            except (SQLAlchemyError, SetupError):  # It has left the cache, so it may be revoked.
                callers[key] = Refusal("UNAVAILABLE", _KEY_UNKNOWN)
            except RedisError:
                break
        return callers


async def _read(connection: ServerConnection, session: Session) -> None:
    try:
        while True:
            await session.handle(await connection.recv(decode=False))
    except ConnectionClosed:
        session.outlet.close("", CloseCode.NORMAL_CLOSURE)
    except Exception:
        logging.getLogger(__name__).exception("A connection failed")
        session.outlet.close("the gateway hit an error", CloseCode.INTERNAL_ERROR)


async def _notice_close(connection: ServerConnection, session: Session) -> None:
    """Even while `_read` is held up, so that messages still unread do not run long after."""
    await connection.wait_closed()
    session.outlet.close("", CloseCode.NORMAL_CLOSURE)


async def _close(connection: ServerConnection, code: int, reason: str, wait_s: float) -> None:
    async def discard_messages() -> None:
        with suppress(ConnectionClosed):  # Unread, they would keep the peer's close from us.
            async for _ in connection:
                pass

    try:
        async with asyncio.timeout(wait_s):
            await asyncio.gather(connection.close(code, reason), discard_messages())
    except TimeoutError:
        connection.transport.abort()
