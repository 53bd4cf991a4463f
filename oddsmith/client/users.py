"""Users and their keys, and the cash that an operator moves for them."""

from datetime import datetime
from typing import Any, TypedDict, Unpack

from oddsmith.client import messages, models
from oddsmith.client.base import BaseClient
from oddsmith.client.models import Amount, Key, Transferred, User, UserRole
from oddsmith.client.modes import Pages, call, listing
from oddsmith.client.periods import Period, as_filters
from oddsmith.client.request import NULL, Repeat, Request


class UserChanges(TypedDict, total=False):
    name: str | None
    email: str | None
    role: UserRole | None
    suspended: bool | None


class Users(BaseClient):
    @call
    async def create_user(
        self,
        user_id: str,
        password: str | None = None,
        role: UserRole | None = None,
        *,
        name: str | None = None,
        email: str | None = None,
        with_key: bool | None = None,
        invitation: str | None = None,
    ) -> models.NewUser:
        """With an `invitation`'s token and a password, a client that has no key can join."""
        about = {"user_id": user_id, "role": role, "name": name, "email": email}
        fields = {**about, "password": password, "with_key": with_key, "invitation": invitation}
        return await self._send(Request("POST /v1/users", models.NewUser, fields, Repeat.ONCE))

    @listing
    def users(self, search: str | None = None) -> Pages[User]:
        return self._list("/v1/users", User, q=search)

    @call
    async def user(self, user_id: str) -> User:
        return await self._send(Request("GET /v1/users/{userId}", User, {"user_id": user_id}))

    @call
    async def change_user(
        self, user_id: str, *, confirm: bool = False, **changes: Unpack[UserChanges]
    ) -> User:
        """`email=None` removes the address. The last operator needs `confirm` to step down."""
        fields: dict[str, object] = {"user_id": user_id, "confirm": confirm or None, **changes}
        if "email" in changes and changes["email"] is None:
            fields["email"] = NULL
        return await self._send(Request("PATCH /v1/users/{userId}", User, fields, Repeat.AGAIN))

    @call
    async def set_password(
        self,
        user_id: str,
        password: str,
        current_password: str | None = None,
        *,
        revoke_keys: bool = False,
    ) -> None:
        """The user's other sessions end, and with `revoke_keys` their API keys too."""
        passwords = {"password": password, "current_password": current_password}
        fields = {"user_id": user_id, "revoke_keys": revoke_keys, **passwords}
        await self._send(Request("PUT /v1/users/{userId}/password", dict, fields, Repeat.NEVER))

    @call
    async def sign_in(self, user_id: str, password: str) -> models.Session:
        """Give the session's `key` to a new client."""
        fields = {"user_id": user_id, "password": password}
        return await self._send(Request("POST /v1/sessions", models.Session, fields, Repeat.NEVER))

    @call
    async def sign_out(self) -> Key:
        return await self._send(Request("DELETE /v1/sessions", Key, repeat=Repeat.ONCE))

    @call
    async def who_am_i(self) -> models.Identity:
        return await self._send(Request("GET /v1/sessions", models.Identity))

    @call
    async def create_key(self, label: str = "", *, read_only: bool = False) -> models.NewKey:
        fields = {"label": label, "kind": "read_only" if read_only else "full"}
        return await self._send(Request("POST /v1/keys", models.NewKey, fields, Repeat.NEVER, True))

    @listing
    def list_keys(self) -> Pages[Key]:
        return self._list("/v1/keys", Key, True)

    @call
    async def revoke_key(self, key_id: str) -> Key:
        route = "DELETE /v1/keys/{keyId}"
        return await self._send(Request(route, Key, {"key_id": key_id}, Repeat.ONCE, True))

    @call
    async def revoke_keys(self) -> list[Key]:
        """All of the user's keys and sessions, but for the one that this client has."""
        return await self._send(Request("DELETE /v1/keys", list[Key], {}, Repeat.AGAIN, True))

    @call
    async def deposit(
        self, user_id: str, amount: Amount, txn_id: str | None = None, *, memo: str | None = None
    ) -> Transferred:
        return await self._send(messages.deposit(user_id, amount, txn_id, memo=memo))

    @call
    async def withdraw(
        self, user_id: str, amount: Amount, txn_id: str | None = None, *, memo: str | None = None
    ) -> Transferred:
        return await self._send(messages.withdraw(user_id, amount, txn_id, memo=memo))

    @call
    async def freeze_withdrawals(
        self, user_id: str, frozen: bool = True
    ) -> models.WithdrawalsFreeze:
        return await self._send(messages.freeze_withdrawals(user_id, frozen))

    @listing
    def ledger(self, **period: Unpack[Period]) -> Pages[models.StatementLine]:
        """Every movement of cash in the exchange."""
        return self._list("/v1/ledger", models.StatementLine, **as_filters(period))

    @listing
    def balances(self, at: datetime | None = None) -> Pages[models.AccountBalance]:
        """Each account's cash as that moment began, or now, in order of id."""
        return self._list("/v1/balances", models.AccountBalance, at=at)

    @listing
    def overdrawn(self) -> Pages[models.Debt]:
        """Users whom a refund or a correction has left below zero, in order of id."""
        return self._list("/v1/overdrawn", models.Debt)

    @call
    async def fees(self) -> models.Fees:
        return await self._send(Request("GET /v1/fees", models.Fees))

    @call
    async def withdraw_fees(
        self, amount: Amount, txn_id: str | None = None, *, memo: str | None = None
    ) -> Transferred:
        return await self._send(messages.withdraw_fees(amount, txn_id, memo=memo))

    @listing
    def fee_withdrawals(self) -> Pages[models.StatementLine]:
        return self._list("/v1/fees/withdrawals", models.StatementLine)

    @listing
    def operator_actions(self) -> Pages[models.OperatorAction]:
        return self._list("/v1/operator-actions", models.OperatorAction)

    @call
    async def status(self) -> dict[str, Any]:
        """The exchange's health, as `GET /v1/status` gives it."""
        return await self._send(Request("GET /v1/status", dict[str, Any]))
