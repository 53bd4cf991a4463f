"""Commands that made the engine fail. Each is refused until an operator clears it."""

from typing import Any

import msgspec

from engine import receipts
from engine.commands import Command
from engine.rules.timers import RunTimers
from persistence.redis.redis_server import Redis, Write

KEY = "dead_letters"


class DeadLetter(msgspec.Struct):
    id: str
    time_ms: int
    type: str
    command: dict[str, Any]
    error: str


def id_of(command: Command) -> str:
    return f"{receipts.fingerprint_of(command) % 2**64:016x}"


def addition(command: Command, error: BaseException, now_ms: int) -> Write:
    letter = DeadLetter(id_of(command), now_ms, command.name(), command.describe(), repr(error))
    return ("HSET", KEY, letter.id, msgspec.json.encode(letter))


def read_all(redis: Redis) -> list[DeadLetter]:
    letters = [msgspec.json.decode(text, type=DeadLetter) for text in redis.hvals(KEY)]
    return sorted(letters, key=lambda letter: letter.time_ms)


def markets_set_aside(redis: Redis) -> frozenset[str]:
    """Those whose timers made the engine fail."""
    letters = (letter for letter in read_all(redis) if letter.type == RunTimers.name())
    return frozenset(letter.command["market"] for letter in letters)


def clear(redis: Redis, ids: list[str]) -> int:
    return int(redis.hdel(KEY, *ids)) if ids else 0
