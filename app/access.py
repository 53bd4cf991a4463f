"""The front desk, shared by HTTP and WebSocket: who is calling, and may they go ahead."""

import hmac
import logging
from collections.abc import Awaitable, Callable, Sequence
from ipaddress import IPv6Address, IPv6Network
from typing import TypeVar

from redis import RedisError

from app.arrivals import Arrivals
from app.freshness import Freshness
from app.limits import RateLimit
from app.lookout import Lookout
from app.passwords import Passwords
from app.pools import Pools
from engine.errors import Refusal
from persistence.accounts.cache import Accounts, NotInMemory, User, digest_of
from persistence.accounts.users import ROOT_OPERATOR
from persistence.settings import SetupError
from persistence.store import Store
from tasks.messages import admission
from tasks.messages.admission import Caller
from tasks.messages.catalog import Access, Message
from tasks.transport.envelope import Admitted
from tasks.transport.sender import Sender

T = TypeVar("T")

STRONG_KEY_LENGTH = 16

_ROOT = Caller(ROOT_OPERATOR, None, is_operator=True)


class Desk:
    """Owns what all of a process's callers share: its stores, its sender and its limits."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.settings = settings = store.settings
        if not settings.operator_key:
            raise SetupError("set ODDSMITH_OPERATOR_KEY to a long random secret")
        if len(settings.operator_key) < STRONG_KEY_LENGTH:
            logging.getLogger(__name__).warning("ODDSMITH_OPERATOR_KEY is short enough to guess")
        self.lookout = Lookout(store)
        self.sender = Sender(store)
        self.arrivals = Arrivals()
        self.pools = Pools()
        self.room_to_wait = 10_000  # For more requests that are not commands.
        self.freshness = Freshness(store, self.sender, self.pools.redis)
        self.passwords = Passwords(store, self.pools)
        self._in_memory = Accounts(store.directory.from_memory, store.clock)
        self._operator_digest = digest_of(settings.operator_key)
        rate, public_rate = settings.rate_limit, settings.public_rate_limit
        self._commands = RateLimit(rate, rate, "commands a second for one user")
        self._cancels = RateLimit(rate, rate, "cancels a second for one user")
        self._strangers = RateLimit(public_rate, 2 * public_rate, "requests a second without a key")

    async def identify(self, secret: str) -> Caller:
        digest = digest_of(secret)
        if hmac.compare_digest(digest, self._operator_digest):
            return _ROOT
        self.lookout.require_open()
        return await self._with_accounts(_caller_with, digest)

    def require(self, caller: Caller | None, access: Access) -> None:
        admission.require(caller, access, self.lookout.kept.members_only)

    def charge(self, caller: Caller | None, address: str, names: Sequence[object]) -> None:
        """Count messages against the caller's limits. The operator's own key has none."""
        if caller is None:
            self._strangers.spend(address, len(names))
        elif caller.user_id and self.settings.rate_limit:
            cancels = sum(map(admission.is_cancel, names))
            if cancels:  # First, so that a batch refused for its cancels costs nothing.
                self._cancels.check(caller.user_id)
            self._commands.spend(caller.user_id, len(names) - cancels)
            self._cancels.spend(caller.user_id, cancels)

    async def if_room(self, work: Callable[..., Awaitable[T]], *args: object) -> T:
        """For what may wait on SQL or a password, so that it leaves sockets for commands."""
        if not self.room_to_wait:
            raise Refusal("UNAVAILABLE", "too many requests are waiting; try again shortly")
        self.room_to_wait -= 1
        try:
            return await work(*args)
        finally:
            self.room_to_wait += 1

    def authorize(self, caller: Caller | None, name: object) -> Message:
        return admission.authorize(caller, name, self.lookout.kept.members_only)

    async def admit(
        self, caller: Caller | None, address: str, message: Message, data: object
    ) -> Admitted:
        try:
            return admission.admit(caller, message, data, self._in_memory.user, address)
        except NotInMemory:
            return await self._with_accounts(
                lambda accounts: admission.admit(caller, message, data, accounts.user, address)
            )

    async def acting_for(self, caller: Caller, named: str | None) -> str:
        return await self._with_accounts(
            lambda accounts: admission.acting_for(caller, named, accounts.user)
        )

    async def user(self, user_id: str) -> User | None:
        return await self._with_accounts(Accounts.user, user_id)

    async def _with_accounts(self, work: Callable[..., T], *args: object) -> T:
        """Run work on the accounts in memory. If it misses one, fetch that and start again."""
        accounts, directory = self._in_memory, self.store.directory
        fetched: dict[str, object] = {}
        while True:
            try:
                return work(accounts, *args)
            except NotInMemory as missing:
                name = missing.name
            try:
                record = await self.pools.cached_accounts.run(directory.from_redis, name)
            except Refusal as late:  # It says nothing about the account, unlike a silent SQL.
                raise RedisError(late.message) from None
            fetched[name] = record or await self.pools.stored_accounts.run(directory.from_sql, name)
            accounts = Accounts(
                lambda name: fetched[name] if name in fetched else directory.from_memory(name),
                self.store.clock,
            )

    def address_of(self, peer: str, forwarded_for: str | None) -> str:
        """The client's address. Only what our own proxies added to the header is believed."""
        proxies, hops = self.settings.trusted_proxies, (forwarded_for or "").split(",")
        if not proxies or not forwarded_for or len(hops) < proxies:
            return _subscriber(peer)
        address = hops[-proxies].strip()[:64]
        # Some proxies add the client's port, which is new with each connection.
        if address.startswith("["):
            return _subscriber(address[1:].partition("]")[0])
        return _subscriber(address.partition(":")[0] if address.count(":") == 1 else address)


def _caller_with(accounts: Accounts, digest: str) -> Caller:
    key = accounts.key(digest)
    user = key and accounts.user(key.user_id)
    if not key or not user:
        raise Refusal("UNAUTHENTICATED", "this key is unknown, revoked or expired")
    is_operator = user.role == "operator" and not user.suspended
    return Caller(
        user.id, user.id, is_operator, key.kind == "read_only", user.suspended, key.id,
        key.kind == "session",
    )  # fmt: skip


def _subscriber(address: str) -> str:
    """One IPv6 subscriber has a whole /64, and can take a new address in it for each request."""
    if ":" not in address:
        return address
    try:
        parsed = IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
