"""Threads for what would block the event loop. Each kind of work has its own, and a time limit."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from engine.errors import Refusal

T = TypeVar("T")

# Called by a change just before it takes effect. It raises if the caller has been told otherwise.
Commit = Callable[[], None]


class Pool:
    def __init__(self, threads: int, limit_s: float, when_late: str) -> None:
        self._threads = ThreadPoolExecutor(threads)
        # Work waits here, since the executor's own queue would keep what has been given up.
        self._free = asyncio.Semaphore(threads)
        self._limit_s = limit_s
        self._when_late = when_late

    async def run(self, work: Callable[..., T], *args: object) -> T:
        """For work that does no harm if it ends after its caller has given up."""
        try:
            async with asyncio.timeout(self._limit_s):
                await self._free.acquire()
                running = asyncio.get_running_loop().run_in_executor(self._threads, work, *args)
                running.add_done_callback(self._release)
                return await asyncio.shield(running)
        except TimeoutError:
            raise _Late("UNAVAILABLE", f"{self._when_late}; nothing was done") from None

    async def change(self, work: Callable[[Commit], T]) -> T:
        """For work that writes. "Nothing was done" is said only if that can be made true."""
        permit: Future[None] = Future()

        def commit() -> None:
            if not (permit.running() or permit.set_running_or_notify_cancel()):
                raise Refusal("UNAVAILABLE", self._when_late)

        try:
            return await self.run(work, commit)
        except _Late:
            if permit.cancel():
                raise
            raise Refusal("OUTCOME_UNKNOWN", f"{self._when_late}; it may yet be done") from None

    def _release(self, ended: "asyncio.Future[T]") -> None:
        self._free.release()
        if not ended.cancelled():
            ended.exception()  # Otherwise asyncio logs the error of work that was given up.


class _Late(Refusal):
    pass


class Pools:
    """So that orders wait for no read, and nothing waits for a password."""

    def __init__(self) -> None:
        no_redis, no_sql = "Redis does not answer", "the database does not answer"
        self.cached_accounts = Pool(1, 4, no_redis)
        self.stored_accounts = Pool(2, 3, no_sql)
        self.inbox = Pool(8, 5, no_redis)
        self.redis = Pool(2, 5, no_redis)
        self.reads = Pool(6, 5, no_sql)
        self.boards = Pool(1, 10, "the leaderboard is still being worked out")
        self.outside = Pool(4, 15, "another server does not answer")
        self.edits = Pool(2, 5, no_sql)
        # Each hash takes 64 MB and a core.
        self.passwords = Pool(2, 10, "too many passwords are being checked")
        self.status = Pool(4, 12, "too many are asking for the status")
