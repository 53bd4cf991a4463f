"""Passwords under Argon2, and the throttle on guessing them."""

from functools import cached_property

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from app.limits import Throttle
from app.pools import Pools
from persistence.accounts import users
from persistence.store import Store

# Wrong passwords in a window. An address is stopped well before it can lock the owner out.
MAX_FAILURES_BY_PAIR = 10
MAX_FAILURES_BY_ADDRESS = 50
MAX_FAILURES_BY_USER = 100


class Passwords:
    def __init__(self, store: Store, pools: Pools) -> None:
        self._store = store
        self._pools = pools
        self._hasher = PasswordHasher()

    async def hash(self, password: str) -> str:
        return await self._pools.passwords.run(self._hasher.hash, password)

    async def verify(self, user_id: str, password: str, address: str) -> users.Login | None:
        """The user's login, if the password matches it. Takes as long for an unknown user."""
        store, pools = self._store, self._pools
        limits = {
            f"tries:{user_id.lower()} {address}": MAX_FAILURES_BY_PAIR,
            f"tries: {address}": MAX_FAILURES_BY_ADDRESS if store.settings.rate_limit else 2**62,
            f"tries:{user_id.lower()}": MAX_FAILURES_BY_USER,
        }
        failures = Throttle(store, "failed sign-ins", limits)
        await pools.redis.run(failures.check)
        login = await pools.reads.run(users.login_of, store, user_id)
        return await pools.passwords.run(self._check, login, password, failures)

    def _check(
        self, login: users.Login | None, password: str, failures: Throttle
    ) -> users.Login | None:
        failures.check()  # Again, for guesses that came at once and have waited their turn.
        try:
            self._hasher.verify(login.password_hash if login else self._decoy_hash, password)
        except VerificationError:
            failures.count()
            return None
        return login

    @cached_property
    def _decoy_hash(self) -> str:
        return self._hasher.hash("\0")  # No password that passes the schema can match it.
