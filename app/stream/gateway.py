"""Accepts connections, and ends those whose key, link or reader has failed."""

import asyncio
import logging
from collections import Counter
from contextlib import suppress

from redis import RedisError
from sqlalchemy.exc import SQLAlchemyError
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from app.access import Desk
from app.stream.hub import Hub
from app.stream.outlet import Outlet
from app.stream.session import Session
from engine.errors import Refusal
from engine.rules.orders import CancelAll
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
SHUTDOWN_WAIT_S = 3.0

_KEY_ENDED = "the key is revoked or has expired"
_KEY_UNKNOWN = "the key cannot be checked just now; connect again"


class Gateway:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._hub = Hub(desk)
        self._sessions: set[Session] = set()
        self._keyless: Counter[str] = Counter()  # By address, as of the last check of keys.
        # Held while a watch is written, so that one which has ended is not brought back.
        self._watch_lock = asyncio.Lock()

    async def serve(self, host: str, port: int, stop: asyncio.Event) -> None:
        # The library logs every stray TCP connection as an error.
        logging.getLogger("websockets").addFilter(_is_our_fault)
        async with asyncio.TaskGroup() as group:
            chores = map(
                group.create_task, (self._hub.run(), self._check_keys(), self._keep_watches())
            )
            running = list(chores)
            server = await serve(
                self._attend, host, port, compression=None, max_size=MAX_MESSAGE_BYTES,
                max_queue=64, ping_timeout=CLOSE_WAIT_S, close_timeout=CLOSE_WAIT_S, backlog=2048,
                server_header=None, logger=logging.getLogger("websockets"),
            )  # fmt: skip
            await stop.wait()
            for session in self._sessions:
                session.outlet.close("the gateway is stopping", CloseCode.GOING_AWAY)
            server.close(close_connections=False)
            with suppress(TimeoutError):
                await asyncio.wait_for(server.wait_closed(), SHUTDOWN_WAIT_S)
            for chore in running:
                chore.cancel()

    async def _attend(self, connection: ServerConnection) -> None:
        forwarded = (
            connection.request.headers.get_all("X-Forwarded-For") if connection.request else []
        )
        peer = connection.remote_address[0] if connection.remote_address else ""
        address = self._desk.address_of(peer, ",".join(forwarded))
        if len(self._sessions) >= MAX_CONNECTIONS:
            await connection.close(CloseCode.TRY_AGAIN_LATER, "this gateway is full")
            return
        if self._desk.settings.rate_limit and self._keyless[address] >= MAX_KEYLESS_BY_ADDRESS:
            await connection.close(CloseCode.TRY_AGAIN_LATER, "too many connections with no key")
            return
        self._keyless[address] += 1
        session = Session(self._desk, self._hub, Outlet(connection), address)
        self._sessions.add(session)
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
            self._sessions.discard(session)
            self._hub.leave(session.outlet)
        await asyncio.gather(self._cancel_orders(session), _close(connection, code, reason))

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
        if not (session.watch and session.user_id):
            return
        end = disconnects.drop
        try:
            await self._hub.ask(CancelAll(session.user_id, reason="disconnected"))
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
            callers = await asyncio.to_thread(self._identify_all, {key for _, key in signed_in})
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

    def _identify_all(self, keys: set[str]) -> dict[str, Caller | Refusal]:
        """While Redis is away no key can be used, so those that are left can wait."""
        callers: dict[str, Caller | Refusal] = {}
        for key in keys:
            try:
                callers[key] = self._desk.identify(key)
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


async def _close(connection: ServerConnection, code: int, reason: str) -> None:
    async def discard_messages() -> None:
        with suppress(ConnectionClosed):  # Unread, they would keep the peer's close from us.
            async for _ in connection:
                pass

    try:
        async with asyncio.timeout(CLOSE_WAIT_S):
            await asyncio.gather(connection.close(code, reason), discard_messages())
    except TimeoutError:
        connection.transport.abort()


def _is_our_fault(record: logging.LogRecord) -> bool:
    return record.msg != "opening handshake failed"
