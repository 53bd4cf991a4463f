"""Users and their keys, and the cash that an operator moves for them."""

from collections.abc import Iterator
from typing import Any

from oddsmith.client import messages, models
from oddsmith.client.base import BaseClient
from oddsmith.client.models import Amount, Key, Transferred, User, UserRole
from oddsmith.client.request import Repeat, Request


class Users(BaseClient):
    def create_user(
        self, user_id: str, password: str | None = None, role: UserRole | None = None
    ) -> models.NewUser:
        fields = {"user_id": user_id, "password": password, "role": role}
        return self.send(Request("POST /v1/users", models.NewUser, fields, Repeat.ONCE))

    def users(self, search: str | None = None) -> Iterator[User]:
        return self._list("/v1/users", User, q=search)

    def change_user(
        self, user_id: str, *, role: UserRole | None = None, suspended: bool | None = None
    ) -> User:
        fields = {"user_id": user_id, "role": role, "suspended": suspended}
        return self.send(Request("PATCH /v1/users/{userId}", User, fields, Repeat.AGAIN))

    def set_password(
        self, user_id: str, password: str, current_password: str | None = None
    ) -> None:
        fields = {"user_id": user_id, "password": password, "current_password": current_password}
        self.send(Request("PUT /v1/users/{userId}/password", dict, fields, Repeat.NEVER))

    def sign_in(self, user_id: str, password: str) -> models.Session:
        """Give the session's `key` to a new client."""
        fields = {"user_id": user_id, "password": password}
        return self.send(Request("POST /v1/sessions", models.Session, fields, Repeat.NEVER))

    def sign_out(self) -> Key:
        return self.send(Request("DELETE /v1/sessions", Key, repeat=Repeat.ONCE))

    def who_am_i(self) -> models.Identity:
        return self.send(Request("GET /v1/sessions", models.Identity))

    def create_key(self, label: str = "", *, read_only: bool = False) -> models.NewKey:
        fields = {"label": label, "kind": "read_only" if read_only else "full"}
        return self.send(Request("POST /v1/keys", models.NewKey, fields, Repeat.NEVER, True))

    def list_keys(self) -> Iterator[Key]:
        return self._list("/v1/keys", Key, True)

    def revoke_key(self, key_id: str) -> Key:
        route = "DELETE /v1/keys/{keyId}"
        return self.send(Request(route, Key, {"key_id": key_id}, Repeat.ONCE, True))

    def deposit(self, user_id: str, amount: Amount, txn_id: str | None = None) -> Transferred:
        return self.send(messages.deposit(user_id, amount, txn_id))

    def withdraw(self, user_id: str, amount: Amount, txn_id: str | None = None) -> Transferred:
        return self.send(messages.withdraw(user_id, amount, txn_id))

    def overdrawn(self) -> Iterator[models.Debt]:
        """Users whom a refund or a correction has left below zero, in order of id."""
        return self._list("/v1/overdrawn", models.Debt)

    def fees(self) -> models.Fees:
        return self.send(Request("GET /v1/fees", models.Fees))

    def withdraw_fees(self, amount: Amount, txn_id: str | None = None) -> Transferred:
        return self.send(messages.withdraw_fees(amount, txn_id))

    def fee_withdrawals(self) -> Iterator[models.StatementLine]:
        return self._list("/v1/fees/withdrawals", models.StatementLine)

    def operator_actions(self) -> Iterator[models.OperatorAction]:
        return self._list("/v1/operator-actions", models.OperatorAction)

    def status(self) -> dict[str, Any]:
        """The exchange's health, as `GET /v1/status` gives it."""
        return self.send(Request("GET /v1/status", dict[str, Any]))
