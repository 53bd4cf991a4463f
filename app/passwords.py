"""Passwords under Argon2, and the throttle on guessing them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from app.limits import Throttle
from engine.errors import Refusal
from persistence.accounts import users
from persistence.store import Store

TURN_WAIT_S = 10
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


def verify(store: Store, user_id: str, password: str, address: str) -> users.Login | None:
    """The user's login, if the password matches it. Takes as long for an unknown user."""
    limits = {
        f"tries:{user_id.lower()} {address}": MAX_FAILURES_BY_PAIR,
        f"tries: {address}": MAX_FAILURES_BY_ADDRESS if store.settings.rate_limit else 2**62,
        f"tries:{user_id.lower()}": MAX_FAILURES_BY_USER,
    }
    failures = Throttle(store, "failed sign-ins", limits)
    failures.check()
    login = users.login_of(store, user_id)
    with _turn():
        failures.check()  # Again, for guesses that came at once and have waited their turn.
        try:
            _hasher.verify(login.password_hash if login else _decoy_hash(), password)
        except VerificationError:
            failures.count()
            return None
    return login


@cache
def _decoy_hash() -> str:
    return _hasher.hash("\0")  # No password that passes the schema can match it.


@contextmanager
def _turn() -> Iterator[None]:
    if not _turns.acquire(timeout=TURN_WAIT_S):
        raise Refusal("UNAVAILABLE", "too many passwords are being checked; try again shortly")
    try:
        yield
    finally:
        _turns.release()
