"""Counts for monitoring. Every process adds its own into Redis, off the path of a command."""

import threading
import time
from collections import Counter
from collections.abc import Mapping

from redis import RedisError

from persistence.redis.redis_server import Redis

KEY = "counters"
FLUSH_INTERVAL_S = 0.5
RECENT_S = 10


class Counters:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._lock = threading.Lock()
        self._unsent: Counter[str] = Counter()

    def add(self, counts: Mapping[str, int]) -> None:
        with self._lock:
            if counts and not self._unsent:
                timer = threading.Timer(FLUSH_INTERVAL_S, self.flush)
                timer.daemon = True
                timer.start()
            self._unsent.update(counts)

    def flush(self) -> None:
        with self._lock:
            counts, self._unsent = self._unsent, Counter()
        second = f"{KEY}:{int(time.time())}"
        pipeline = self._redis.pipeline(transaction=False)
        for name, count in counts.items():
            pipeline.hincrby(KEY, name, count).hincrby(second, name, count)
        try:
            pipeline.expire(second, 3 * RECENT_S).execute()
        except RedisError:
            self.add(counts)  # An outage's own errors are those that an alert must not miss.

    def totals(self) -> Counter[str]:
        return self._sum([KEY])

    def recent(self) -> Counter[str]:
        """What was counted in the last `RECENT_S` whole seconds."""
        now = int(time.time())
        return self._sum([f"{KEY}:{second}" for second in range(now - RECENT_S, now)])

    def _sum(self, keys: list[str]) -> Counter[str]:
        pipeline = self._redis.pipeline(transaction=False)
        for key in keys:
            pipeline.hgetall(key)
        total: Counter[str] = Counter()
        for counts in pipeline.execute():
            total.update({name.decode(): int(count) for name, count in counts.items()})
        return total
