"""The roll in Redis on which every process answers, so that any other can tell which are down.

Times are by Redis's clock, which all hosts share.
"""

import asyncio
import os
import secrets
import socket
import threading
import time
from contextlib import suppress
from typing import Literal, NamedTuple

import msgspec
from redis import RedisError

from persistence.redis import lease
from persistence.redis.redis_server import Redis

KEY = "roll"
HEARD_KEY = "roll:heard"
INTERVAL_S = 2
# When nobody has answered for so long, it is Redis or the whole machine that was away.
HUSH_MS = 2 * INTERVAL_S * 1000
MOST_RUNS = 200
MOST_TAKEOVERS = 10

Kind = Literal["web", "matcher", "persistence", "webhooks"]


class Run(msgspec.Struct):
    """One process, from its start to its last answer."""

    id: str
    kind: Kind
    name: str  # Its host and process id.
    started_ms: int = 0
    seen_ms: int = 0
    was_stopped: bool = False  # On purpose.
    takeovers_ms: list[int] = []  # When it took the matcher's lease.


class Roll(NamedTuple):
    runs: list[Run]  # Oldest first.
    now_ms: int
    # Answers have been getting through from the first of these times to the second.
    heard_since_ms: int
    heard_ms: int


class Attendance:
    """This process's place on the roll. While Redis is away, it just goes unheard."""

    def __init__(self, redis: Redis, kind: Kind) -> None:
        self._redis = redis
        self._run = Run(secrets.token_hex(8), kind, f"{socket.gethostname()}:{os.getpid()}")
        self._lease_token: bytes | None = None
        self._lock = threading.RLock()  # A signal's handler may be interrupted by another's.

    def answer_from_a_thread(self) -> None:
        def keep_answering() -> None:
            while True:
                self._answer()
                time.sleep(INTERVAL_S)

        threading.Thread(target=keep_answering, name="roll", daemon=True).start()

    async def answer_on_this_loop(self) -> None:
        """For a process that is of no use unless its event loop turns."""
        while True:
            await asyncio.to_thread(self._answer)
            await asyncio.sleep(INTERVAL_S)

    def sign_off(self, **_: object) -> None:
        self._run.was_stopped = True
        self._answer()

    def _answer(self) -> None:
        redis, run = self._redis, self._run
        with self._lock, suppress(RedisError):
            asking = redis.pipeline(transaction=False).time().get(lease.KEY)
            now, token, heard_ms = asking.hget(HEARD_KEY, "last").execute()
            run.seen_ms = _ms(now)
            if not run.started_ms:
                _drop_old_runs(redis)
                run.started_ms = run.seen_ms
            if token and token != self._lease_token and token.endswith(f" {run.name}".encode()):
                self._lease_token = token
                run.takeovers_ms = [*run.takeovers_ms, run.seen_ms][-MOST_TAKEOVERS:]
            heard = {"last": run.seen_ms}
            if abs(run.seen_ms - int(heard_ms or 0)) > HUSH_MS:
                heard["since"] = run.seen_ms
            writing = redis.pipeline(transaction=False).hset(HEARD_KEY, mapping=heard)
            writing.hset(KEY, run.id, msgspec.json.encode(run)).execute()


def read(redis: Redis) -> Roll:
    asking = redis.pipeline(transaction=False).time().hvals(KEY)
    now, stored, heard = asking.hmget(HEARD_KEY, "since", "last").execute()
    runs = [msgspec.json.decode(text, type=Run) for text in stored]
    runs.sort(key=lambda run: run.started_ms)
    return Roll(runs, _ms(now), *(int(time_ms or 0) for time_ms in heard))


def excuse(redis: Redis, run_id: str) -> None:
    """Take a process to have been stopped on purpose. If it answers again, that is undone."""
    if stored := redis.hget(KEY, run_id):
        run = msgspec.structs.replace(msgspec.json.decode(stored, type=Run), was_stopped=True)
        redis.hset(KEY, run_id, msgspec.json.encode(run))


def _drop_old_runs(redis: Redis) -> None:
    """Only a start adds a run, so doing this at each start bounds the roll."""
    latest_first = sorted(read(redis).runs, key=lambda run: -run.seen_ms)
    if old := latest_first[MOST_RUNS:]:
        redis.hdel(KEY, *(run.id for run in old))


def _ms(redis_time: tuple[int, int]) -> int:
    seconds, microseconds = redis_time
    return seconds * 1000 + microseconds // 1000
