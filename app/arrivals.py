"""When something that has just been read may have arrived."""

import asyncio
import time

TICK_S = 0.25
STALL_S = 1.0


class Arrivals:
    """After the process has stalled, what it reads first may have been waiting all that time.

    Counting that wait keeps an order from starting long after its sender has given up.
    """

    def __init__(self) -> None:
        self._ticked_at = time.monotonic()
        self._stalled_since: float | None = None

    def earliest(self) -> float:
        """By the monotonic clock."""
        now = time.monotonic()
        return self._stalled_since or (now if now - self._ticked_at < STALL_S else self._ticked_at)

    async def keep_time(self) -> None:
        self._ticked_at = time.monotonic()
        while True:
            await asyncio.sleep(TICK_S)
            now = time.monotonic()
            self._stalled_since = None if now - self._ticked_at < STALL_S else self._ticked_at
            self._ticked_at = now
