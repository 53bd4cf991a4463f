"""One thing to ask of the exchange, and whether it is safe to ask twice."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Generic, Protocol, Self, TypeVar

import msgspec

T = TypeVar("T")

# Stands for a JSON null, since None is a field left out.
NULL = msgspec.Raw(b"null")


def given_or_new(retry_id: str | None) -> str:
    return secrets.token_hex(16) if retry_id is None else retry_id


class Repeat(Enum):
    READ = auto()  # It changes nothing.
    ONCE = auto()  # It takes effect once, however often it is sent.
    AGAIN = auto()  # It sets a state: harmless twice in a row, but not after another change.
    NEVER = auto()


class Send(Protocol):
    async def __call__(self, request: "Request[T]") -> T: ...


Recover = Callable[[Send], Awaitable[T | None]]


@dataclass(frozen=True)
class Request(Generic[T]):
    target: str  # A message's type, or a route such as "GET /v1/markets/{market}".
    reply: type[T]
    # In snake case, and kept out of logs since one may be a password. A None is left out.
    fields: dict[str, Any] = field(default_factory=dict, repr=False)
    repeat: Repeat = Repeat.READ
    is_for_user: bool = False
    retry_id: str | None = None  # The `clientOrderId` or `txnId` that makes it run once.
    # When a second try is refused: the reply that the first earned, or None if it did not run.
    recover: Recover[T] | None = field(default=None, repr=False)
    verbatim: tuple[str, ...] = ()  # Fields that the exchange itself spells in snake case.

    @property
    def is_message(self) -> bool:
        return " " not in self.target

    def having(self, **fields: object) -> Self:
        return replace(self, fields=self.fields | fields)

    def acting_for(self, user_id: str | None) -> Self:
        is_open = self.is_for_user and not self.fields.get("user_id")
        return self.having(user_id=user_id) if is_open else self
