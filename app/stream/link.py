"""The gateway's one Pub/Sub connection to Redis, made again whenever it breaks."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import redis.asyncio
from redis import RedisError

from app import logs

RETRY_S = 0.2

log = logging.getLogger(__name__)


class Link:
    def __init__(
        self, url: str, on_message: Callable[[str, bytes], None], on_connect: Callable[[], None]
    ) -> None:
        self._pool = redis.asyncio.ConnectionPool.from_url(
            url, socket_timeout=None, socket_connect_timeout=1, socket_keepalive=True, protocol=2
        )
        self._repeats = logs.Repeats()
        self._on_message = on_message
        self._on_connect = on_connect
        self._connection: Any = None
        self._channels: set[str] = set()
        self._unconfirmed: dict[str, asyncio.Event] = {}

    async def listen_to(self, channels: set[str]) -> None:
        """Make these the channels. Returns when Redis has agreed, or cannot be reached."""
        added, removed = channels - self._channels, self._channels - channels
        self._channels = channels
        if self._connection is None:
            return
        self._unconfirmed |= {channel: asyncio.Event() for channel in added}
        with suppress(RedisError, TimeoutError):
            async with asyncio.timeout(1):
                for command, names in (("UNSUBSCRIBE", removed), ("SUBSCRIBE", added)):
                    if names and self._connection:
                        await self._connection.send_command(command, *names, check_health=False)
                for confirmed in list(self._unconfirmed.values()):
                    await confirmed.wait()

    async def drop(self) -> None:
        """Give up on a connection that has gone silent."""
        if self._connection:
            await self._connection.disconnect(nowait=True)

    async def run(self) -> None:
        while True:
            connection = self._pool.make_connection()
            try:
                await connection.connect()
                self._connection = connection
                await connection.send_command("SUBSCRIBE", *self._channels, check_health=False)
                self._on_connect()
                while connection.is_connected:
                    self._take(*await connection.read_response())
            except (RedisError, OSError) as error:
                if self._repeats.is_news("link"):
                    log.warning("Lost the feeds from Redis: %s", error)
            finally:
                self._connection = None
                self._unconfirmed.clear()
                await connection.disconnect(nowait=True)
            await asyncio.sleep(RETRY_S)

    def _take(self, kind: bytes, channel: bytes, content: Any) -> None:
        if kind == b"message":
            self._on_message(channel.decode(), content)
        elif kind == b"subscribe" and (confirmed := self._unconfirmed.pop(channel.decode(), None)):
            confirmed.set()
