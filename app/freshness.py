"""Waiting, with no thread held, until a read would show everything acknowledged so far."""

import asyncio
import time
from contextlib import suppress

from app.pools import Pool
from engine.errors import Refusal
from engine.rules.timers import Tick
from persistence.redis import inbox
from persistence.redis.journal import Progress
from persistence.store import Store
from tasks import chains
from tasks.transport.sender import Sender

WAIT_S = 3.0
SHORTEST_PAUSE_S, LONGEST_PAUSE_S = 0.005, 0.1


class Freshness:
    """Readers share each look at Redis, so that a crowd of them costs little more than one."""

    def __init__(self, store: Store, sender: Sender, pool: Pool) -> None:
        self._store = store
        self._sender = sender
        self._pool = pool
        self._next_look: asyncio.Task[tuple[Progress, int]] | None = None
        self._one_at_a_time = asyncio.Lock()
        self._wants_hurry = False

    async def inbox_has_run(self) -> Progress:
        """Let what is in the inbox run. With no matcher it waits on, and so does not show."""
        progress, waiting = await self._look()
        if waiting:
            with suppress(Refusal):
                await self._sender.deliver([(Tick(), None)])
            progress, _ = await self._look()
        return progress

    async def sql_has_caught_up(self) -> None:
        progress = await self.inbox_has_run()
        head, give_up_at, pause_s = progress.head, time.monotonic() + WAIT_S, 0.0
        while progress.saved < head:
            if time.monotonic() > give_up_at:
                raise Refusal("UNAVAILABLE", "the database is behind; try again shortly")
            await asyncio.sleep(pause_s)
            pause_s = min(max(pause_s * 1.3, SHORTEST_PAUSE_S), LONGEST_PAUSE_S)
            self._wants_hurry = True
            progress, _ = await self._look()

    async def _look(self) -> tuple[Progress, int]:
        """The journal's progress and the inbox's length, as read after this call began."""
        if self._next_look is None:
            self._next_look = asyncio.create_task(self._look_once())
        return await asyncio.shield(self._next_look)

    async def _look_once(self) -> tuple[Progress, int]:
        async with self._one_at_a_time:
            hurry, self._wants_hurry, self._next_look = self._wants_hurry, False, None
            return await self._pool.run(self._read, hurry)

    def _read(self, hurry: bool) -> tuple[Progress, int]:
        if hurry:
            chains.hurry(self._store)
        waiting = self._store.redis.llen(inbox.KEY)  # First: what leaves it is then in the journal.
        return self._store.journal.progress(), waiting
