"""Connections that asked for cancel-on-disconnect.

A gateway keeps pushing back the time of each of its watches. If the gateway dies, the watch
lapses, and the matcher cancels that user's orders.
"""

from persistence.redis_server import Write

KEY = "watches"


def name(user_id: str, connection_id: str) -> str:
    return f"{user_id} {connection_id}"


def user_of(watch: bytes) -> str:
    return watch.decode().partition(" ")[0]


def removal(watches: list[bytes]) -> Write:
    return ("ZREM", KEY, *watches)
