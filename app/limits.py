"""Rate limits, counted in each process, and throttles on rarer things, counted in Redis."""

import time

from engine.errors import Refusal
from persistence.store import Store

MAX_BATCH = 500
MAX_TRACKED = 100_000
SECOND_NS = 10**9
THROTTLE_WINDOW_S = 300


class Throttled(Refusal):
    def __init__(self, cause: str, retry_after_s: int) -> None:
        super().__init__("RATE_LIMITED", f"{cause}; try again in {retry_after_s} s")
        self.retry_after_s = retry_after_s


class RateLimit:
    """A token bucket for each name. A rate of 0 means no limit.

    One token is enough to go ahead, and the rest is owed. So a full batch fits under any limit.
    """

    def __init__(self, per_second: int, burst: int, what: str) -> None:
        self._token_ns = per_second and SECOND_NS // per_second
        self._burst, self._cause = burst, f"the limit is {per_second} {what}"
        self._full_at_ns: dict[str, int] = {}  # When each bucket will have refilled.

    def check(self, name: str) -> int:
        """Refuse if the bucket is empty. Otherwise, say when it will be full."""
        now_ns = time.monotonic_ns()
        full_at_ns = max(self._full_at_ns.get(name, now_ns), now_ns)
        wait_ns = full_at_ns - now_ns - (self._burst - 1) * self._token_ns
        if wait_ns > 0:
            raise Throttled(self._cause, -(-wait_ns // SECOND_NS))
        return full_at_ns

    def spend(self, name: str, count: int = 1) -> None:
        if not self._token_ns or not count:
            return
        full_at_ns = self.check(name) + count * self._token_ns
        if len(self._full_at_ns) >= MAX_TRACKED:
            self._full_at_ns.clear()
        self._full_at_ns[name] = full_at_ns


class Throttle:
    """Limits on how often something may happen in a window, under several keys at once."""

    def __init__(self, store: Store, what: str, limits: dict[str, int]) -> None:
        self._redis, self._what, self._limits = store.redis, what, limits

    def check(self) -> None:
        """Refuse if there is no room for one more."""
        self._add(0)

    def count(self) -> None:
        """Count one, and refuse if others have taken the room since the check."""
        self._add(1)

    def _add(self, amount: int) -> None:
        pipeline = self._redis.pipeline()
        for key in self._limits:
            if amount:
                pipeline.incr(key)
            else:
                pipeline.get(key)
            # It sets the time of a new key, and shortens one set by a clock that was ahead.
            pipeline.expire(key, THROTTLE_WINDOW_S, lt=True).ttl(key)
        found = pipeline.execute()
        for limit, count, wait_s in zip(
            self._limits.values(), found[::3], found[2::3], strict=True
        ):
            if int(count or 0) - amount >= limit:
                raise Throttled(f"too many {self._what}", max(wait_s, 1))
