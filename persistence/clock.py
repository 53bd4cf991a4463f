"""The time, guarded against a wall clock that jumps.

A jump could close every market for good. The boot clock cannot be set, so the difference between
the two shows one. Until a jump has lasted, the time is told by the boot clock.
"""

import threading
import time
from contextlib import suppress
from pathlib import Path

from redis import RedisError

from persistence.redis.redis_server import Redis

# For each boot of each host, how far its accepted time is from its boot clock.
KEY = "clocks"
# Smaller jumps are followed at once. Hosts' clocks may be this far apart too.
TOLERANCE_MS = 1000
CHECK_INTERVAL_S = 0.25

# Unlike the monotonic clock, Linux's boot clock goes on while the machine sleeps.
_BOOT_CLOCK = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


def wall_ms() -> int:
    return time.time_ns() // 1_000_000


def boot_ms() -> int:
    return time.clock_gettime_ns(_BOOT_CLOCK) // 1_000_000


class Clock:
    def __init__(self, redis: Redis, hold_s: int) -> None:
        self._redis = redis
        self._hold_ms = hold_s * 1000
        self._lock = threading.Lock()
        self._boot_id = _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else None
        self._offset_ms = _wall_offset_ms()  # The accepted time, less the boot clock.
        self._shared_offset_ms: int | None = None
        self._doubted_offset_ms = self._offset_ms
        self._doubted_since_ms = boot_ms()

    def now_ms(self) -> int:
        wall, accepted = wall_ms(), boot_ms() + self._offset_ms
        return wall if _agree(wall, accepted) else accepted

    def jump_ms(self) -> int:
        """How far the wall clock has jumped, unless it is back or has stayed there long enough."""
        with self._lock:
            offset_ms, now_ms = _wall_offset_ms(), boot_ms()
            if not _agree(offset_ms, self._doubted_offset_ms):
                self._doubted_offset_ms, self._doubted_since_ms = offset_ms, now_ms
            has_lasted = now_ms - self._doubted_since_ms >= self._hold_ms
            if has_lasted or _agree(offset_ms, self._offset_ms):
                self._offset_ms = offset_ms
            return offset_ms - self._offset_ms

    def share(self) -> None:
        """Agree with this host's other processes, which may have seen a jump that we have not."""
        if self._boot_id is None:
            return
        is_first = self._shared_offset_ms is None
        if (is_first or self.jump_ms()) and (stored := self._redis.hget(KEY, self._boot_id)):
            with self._lock:
                if is_first or _agree(int(stored), _wall_offset_ms()):
                    self._doubted_since_ms = boot_ms()
                    self._offset_ms = self._shared_offset_ms = int(stored)
        shared_ms = self._shared_offset_ms
        if not self.jump_ms() and (shared_ms is None or abs(self._offset_ms - shared_ms) > 100):
            self._redis.hset(KEY, self._boot_id, self._offset_ms)
            self._shared_offset_ms = self._offset_ms

    def keep_watch(self) -> None:
        """Notice a jump when it happens, even in a process that is idle."""

        def watch() -> None:
            while True:
                time.sleep(CHECK_INTERVAL_S)
                self.jump_ms()
                with suppress(RedisError):
                    self.share()

        threading.Thread(target=watch, name="clock", daemon=True).start()


def _agree(one_ms: int, other_ms: int) -> bool:
    return abs(one_ms - other_ms) <= TOLERANCE_MS


def _wall_offset_ms() -> int:
    """A pause between reading the two clocks would look like a jump, so it reads them again."""
    while True:
        before, wall, after = boot_ms(), wall_ms(), boot_ms()
        if after - before <= 5:
            return wall - after
