"""Connections that asked for cancel-on-disconnect.

A gateway keeps pushing back the time of each of its watches. If the gateway dies, the watch
lapses, and the matcher cancels that user's orders, or those of one group.
"""

import secrets

from engine.rules.orders import CancelAll
from persistence.redis.redis_server import Redis, Write

KEY = "watches"
LIFE_S = 10


def new_watch(user_id: str, group: str | None) -> str:
    return f"{user_id} {secrets.token_hex(8)} {group or ''}".rstrip()


def cancel_of(watch: str) -> CancelAll:
    user_id, _, *group = watch.split()
    return CancelAll(user_id, reason="disconnected", group=next(iter(group), None))


def keep(redis: Redis, watches: list[str], now_ms: int) -> None:
    redis.zadd(KEY, dict.fromkeys(watches, now_ms // 1000 + LIFE_S))


def let_lapse(redis: Redis, watch: str) -> None:
    redis.zadd(KEY, {watch: 0})


def drop(redis: Redis, watch: str) -> None:
    redis.zrem(KEY, watch)


def removal(watches: list[bytes]) -> Write:
    return ("ZREM", KEY, *watches)
