"""The lease that lets one matcher write. Its random token is the fence."""

import secrets

from persistence.redis import redis_server
from persistence.redis.redis_server import Redis

KEY = "lease"
LEASE_MS = 3000


class Lease:
    def __init__(self, redis: Redis, name: str, length_ms: int = LEASE_MS) -> None:
        self._script = redis_server.script(redis, "lease")
        self._name = name
        self._length_ms = length_ms
        self.token = "none"

    def take(self) -> bool:
        """Hold the lease under a new token, if it is free or still ours."""
        token = f"{secrets.token_hex(12)}/{self._length_ms} {self._name}"
        if not self._script(args=[self.token, token, self._length_ms, "take"]):
            return False
        self.token = token
        return True

    def renew(self) -> bool:
        token = self.token
        return bool(self._script(args=[token, token, self._length_ms, ""]))

    def release(self) -> None:
        self._script(args=[self.token, "", 0, ""])


def holder(redis: Redis) -> str | None:
    """The name of the leading matcher."""
    token: bytes | None = redis.get(KEY)
    return token.decode().partition(" ")[2] if token else None
