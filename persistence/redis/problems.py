"""What keeps each part of the exchange from its work, kept in Redis for `status` to show."""

import logging
import time
from contextlib import suppress

import msgspec
from redis import RedisError
from sqlalchemy.exc import DBAPIError

from persistence.redis.redis_server import Redis

KEY = "problems"
# A problem that lasts is reported again and again, so one that is not has gone.
SHOWN_FOR_S = 15
LOG_INTERVAL_S = 10

log = logging.getLogger(__name__)


class Problem(msgspec.Struct):
    text: str
    is_warning: bool  # Worth knowing, though the exchange is healthy.
    since_s: int  # By Redis's clock.
    shown_for_s: int


def cause_of(error: BaseException) -> str:
    """An error in one line, without the SQL around a database's own words."""
    cause = error.orig if isinstance(error, DBAPIError) else error
    return " ".join(str(cause).split()) or repr(cause)


class Problems:
    """Each source, such as "matcher", has one problem at most. Writing one never raises."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._logged_at: dict[str, float] = {}

    def report(
        self, source: str, text: str, is_warning: bool = False, shown_for_s: int = SHOWN_FOR_S
    ) -> None:
        with suppress(RedisError):
            problem = Problem(text, is_warning, self._redis.time()[0], shown_for_s)
            self._redis.hset(KEY, source, msgspec.json.encode(problem))

    def report_and_log(self, source: str, text: str, traceback_of: Exception | None = None) -> None:
        now = time.monotonic()
        if now - self._logged_at.get(source, -LOG_INTERVAL_S) >= LOG_INTERVAL_S:
            self._logged_at[source] = now
            log.error("%s", text, exc_info=traceback_of)
        self.report(source, text)

    def clear(self, source: str) -> None:
        self._logged_at.pop(source, None)
        with suppress(RedisError):
            self._redis.hdel(KEY, source)

    def current(self) -> dict[str, Problem]:
        (now_s, _), stored = self._redis.pipeline().time().hgetall(KEY).execute()
        found = {
            source.decode(): msgspec.json.decode(text, type=Problem)
            for source, text in sorted(stored.items())
        }
        # Not a time to live, which would last for as long as Redis's clock had been wrong.
        return {
            source: problem
            for source, problem in found.items()
            if abs(now_s - problem.since_s) <= problem.shown_for_s
        }

    def of(self, part: str) -> str | None:
        """The first problem whose source begins with `part`."""
        found = self.current()
        return next((found[source].text for source in found if source.startswith(part)), None)
