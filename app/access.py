"""The front desk, shared by HTTP and WebSocket: who is calling, and may they go ahead."""

import hmac
import logging
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv6Address, IPv6Network

from app.limits import RateLimit
from app.lookout import Lookout
from engine.errors import Refusal
from engine.rules.timers import Tick
from persistence.accounts.cache import digest_of
from persistence.accounts.users import ROOT_OPERATOR
from persistence.redis import inbox
from persistence.settings import SetupError
from persistence.store import Store
from tasks.messages import admission
from tasks.messages.admission import Caller
from tasks.messages.schemas import Access, Message
from tasks.transport.envelope import Admitted
from tasks.transport.sender import Sender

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
        self._operator_digest = digest_of(settings.operator_key)
        rate, public_rate = settings.rate_limit, settings.public_rate_limit
        self._commands = RateLimit(rate, rate, "commands a second for one user")
        self._cancels = RateLimit(rate, rate, "cancels a second for one user")
        self._strangers = RateLimit(public_rate, 2 * public_rate, "requests a second without a key")

    def identify(self, secret: str) -> Caller:
        digest = digest_of(secret)
        if hmac.compare_digest(digest, self._operator_digest):
            return _ROOT
        self.lookout.require_open()
        directory = self.store.directory
        key = directory.key(digest)
        user = key and directory.user(key.user_id)
        if not key or not user:
            raise Refusal("UNAUTHENTICATED", "this key is unknown, revoked or expired")
        return Caller(
            name=user.id,
            user_id=user.id,
            is_operator=user.role == "operator" and not user.suspended,
            read_only=key.kind == "read_only",
            suspended=user.suspended,
            key_id=key.id,
            is_session=key.kind == "session",
        )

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

    def authorize(self, caller: Caller | None, name: object) -> Message:
        return admission.authorize(caller, name, self.lookout.kept.members_only)

    def admit(
        self, caller: Caller | None, address: str, message: Message, data: object
    ) -> Admitted:
        return admission.admit(caller, message, data, self.store.directory.user, address)

    def finish_inbox(self) -> None:
        """Let what is in the inbox run, so that history shows it. With no matcher, it waits on."""
        if self.store.redis.llen(inbox.KEY):
            with suppress(Refusal):
                self.sender.ask(Tick())

    def acting_for(self, caller: Caller, named: str | None) -> str:
        return admission.acting_for(caller, named, self.store.directory.user)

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


def _subscriber(address: str) -> str:
    """One IPv6 subscriber has a whole /64, and can take a new address in it for each request."""
    if ":" not in address:
        return address
    try:
        parsed = IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
