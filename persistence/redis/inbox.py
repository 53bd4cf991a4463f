"""Commands that were acknowledged before they ran. Only the commit that ran one removes it."""

import msgspec

from engine.errors import Refusal
from engine.rules.orders import CreateOrder, SuspendUser
from engine.rules.transfers import OnRamp
from persistence.redis import redis_server
from persistence.redis.redis_server import Redis, Write
from persistence.settings import Settings

KEY = "inbox"

# An initiated order, a starting balance or a suspension, and the operator who sent it, if one did.
Accepted = tuple[CreateOrder | OnRamp | SuspendUser, str | None]

_decode = msgspec.msgpack.Decoder(Accepted).decode


class Inbox:
    def __init__(self, redis: Redis, settings: Settings) -> None:
        self._redis = redis
        self._accept = redis_server.script(redis, "accept")
        self._limits = (settings.max_inbox_orders, settings.max_journal_rows)

    def accept(self, accepted: Accepted) -> None:
        """Store the command durably, unless the inbox or the journal is full."""
        if not self._accept(args=[msgspec.msgpack.encode(accepted), *self._limits]):
            raise Refusal("UNAVAILABLE", "the exchange is too far behind; nothing was done")

    def oldest(self, count: int) -> list[Accepted]:
        return [_decode(item) for item in self._redis.lrange(KEY, 0, count - 1)]


def addition(command: SuspendUser | OnRamp) -> Write:
    """For a command that must get in however full the inbox is."""
    return ("RPUSH", KEY, msgspec.msgpack.encode((command, None)))


def removal(count: int) -> Write:
    return ("LTRIM", KEY, count, -1)
