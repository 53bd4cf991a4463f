"""Rate limits. They are counted in each process, so that a request needs no trip to Redis."""

import threading
import time

from engine.errors import Refusal

MAX_BATCH = 500
MAX_TRACKED = 100_000


class RateLimit:
    """A token bucket for each name. A rate of 0 means no limit."""

    def __init__(self, per_second: int, burst: int, what: str) -> None:
        self._per_second, self._burst, self._what = per_second, burst, what
        self._lock = threading.Lock()
        self._full_at: dict[str, float] = {}  # When each bucket will have refilled.

    def spend(self, name: str, count: int = 1) -> None:
        if not self._per_second or not count:
            return
        with self._lock:
            now = time.monotonic()
            owed_s = max(self._full_at.get(name, now) - now, 0) + count / self._per_second
            if owed_s > self._burst / self._per_second:
                raise Refusal(
                    "RATE_LIMITED", f"the limit is {self._per_second} {self._what}; slow down"
                )
            if len(self._full_at) >= MAX_TRACKED:
                self._full_at.clear()
            self._full_at[name] = now + owed_s
