"""Passwords under Argon2, and the throttle on guessing them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from app.limits import Throttled
from engine.errors import Refusal
from persistence import users
from persistence.store import Store

THROTTLE_WINDOW_S = 300
# Failed tries in a window. An address is stopped well before it can lock the owner out.
MAX_FAILURES_BY_PAIR = 10
MAX_FAILURES_BY_ADDRESS = 50
MAX_FAILURES_BY_USER = 100

_hasher = PasswordHasher()
# Each hash takes 64 MB and a core.
_turns = threading.BoundedSemaphore(2)


def hash_password(password: str) -> str:
    with _turn():
        return _hasher.hash(password)


def verify(store: Store, user_id: str, password: str, address: str) -> str | None:
    """The stored hash, if the password matches it. Takes as long for an unknown user."""
    limits = {
        f"tries:{user_id.lower()} {address}": MAX_FAILURES_BY_PAIR,
        f"tries: {address}": MAX_FAILURES_BY_ADDRESS if store.settings.rate_limit else 2**62,
        f"tries:{user_id.lower()}": MAX_FAILURES_BY_USER,
    }
    # Counted before the check and taken back after it, so that parallel guesses count too.
    for key, limit in limits.items():
        throttle(store, key, limit, "failed sign-ins")
    stored = users.password_hash(store, user_id)
    try:
        with _turn():
            _hasher.verify(stored or _decoy_hash(), password)
    except VerificationError:
        return None
    for key in limits:
        store.redis.pipeline().decr(key).expire(key, THROTTLE_WINDOW_S, nx=True).execute()
    return stored


def throttle(store: Store, key: str, limit: int, what: str) -> None:
    """Count an attempt across all processes, and refuse it past the window's limit."""
    pipeline = store.redis.pipeline()
    count, _, wait_s = pipeline.incr(key).expire(key, THROTTLE_WINDOW_S, nx=True).ttl(key).execute()
    if count > limit:
        raise Throttled(f"too many {what}", max(wait_s, 1))


@cache
def _decoy_hash() -> str:
    return _hasher.hash("\0")  # No password that passes the schema can match it.


@contextmanager
def _turn() -> Iterator[None]:
    if not _turns.acquire(timeout=3):
        raise Refusal("UNAVAILABLE", "too many passwords are being checked; try again shortly")
    try:
        yield
    finally:
        _turns.release()
