"""Who may send which message. HTTP, batches, WebSocket and outside Celery callers all come here."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from engine import commands
from engine.commands import Command
from engine.errors import Refusal, invalid
from engine.records import FEE_ACCOUNT
from persistence.accounts.cache import User
from persistence.accounts.users import no_such_user
from tasks.messages import schemas
from tasks.messages.parsing import Schema, load, printable
from tasks.transport.envelope import Request

# "public" is anyone, or any member if the exchange is members-only; "open" is always anyone.
Access = Literal["open", "public", "user", "operator"]
FindUser = Callable[[str], User | None]


class Caller(NamedTuple):
    name: str
    user_id: str | None  # None for the operator's key and for outside Celery callers.
    is_operator: bool
    read_only: bool = False
    suspended: bool = False
    key_id: int | None = None
    is_session: bool = False


class Message(NamedTuple):
    build: Callable[..., Command]
    schema: type[Schema]
    access: Access


MESSAGES = {
    "CREATE_ORDER": Message(commands.CreateOrder, schemas.CreateOrder, "user"),
    "CANCEL_ORDER": Message(commands.CancelOrder, schemas.CancelOrder, "user"),
    "AMEND_ORDER": Message(commands.AmendOrder, schemas.AmendOrder, "user"),
    "CANCEL_ALL": Message(commands.CancelAll, schemas.ForUserInMarket, "user"),
    "GET_OPEN_ORDERS": Message(commands.GetOpenOrders, schemas.ForUserInMarket, "user"),
    "GET_ACCOUNT": Message(commands.GetAccount, schemas.ForUser, "user"),
    "GET_DEPTH": Message(commands.GetDepth, schemas.GetDepth, "public"),
    "GET_MARKET": Message(commands.GetMarket, schemas.ForMarket, "public"),
    "ON_RAMP": Message(commands.OnRamp, schemas.Transfer, "operator"),
    "OFF_RAMP": Message(commands.OffRamp, schemas.Transfer, "operator"),
    "GET_FEES": Message(commands.GetFees, schemas.Nothing, "operator"),
    "WITHDRAW_FEES": Message(
        partial(commands.OffRamp, user_id=FEE_ACCOUNT), schemas.WithdrawFees, "operator"
    ),
    "CREATE_MARKET": Message(commands.CreateMarket, schemas.CreateMarket, "operator"),
    "EDIT_MARKET": Message(commands.EditMarket, schemas.EditMarket, "operator"),
    "PAUSE_MARKET": Message(commands.PauseMarket, schemas.ForMarket, "operator"),
    "RESUME_MARKET": Message(commands.ResumeMarket, schemas.ResumeMarket, "operator"),
    "CLOSE_MARKET": Message(commands.CloseMarket, schemas.ForMarket, "operator"),
    "SETTLE_MARKET": Message(commands.SettleMarket, schemas.SettleMarket, "operator"),
    "PREVIEW_SETTLEMENT": Message(
        commands.PreviewSettlement, schemas.PreviewSettlement, "operator"
    ),
}
CANCELS = (commands.CancelOrder, commands.CancelAll)
_LISTINGS = frozenset(commands.Listing.__subclasses__())


def message_named(name: object) -> Message | None:
    return MESSAGES.get(name.upper()) if isinstance(name, str) else None


def is_cancel(name: object) -> bool:
    message = message_named(name)
    return message is not None and message.build in CANCELS


def data_of(item: object) -> object:
    """The `data` of a message as a batch or a WebSocket spells it."""
    if type(item) is not dict:
        raise Refusal("INVALID", 'each message must be {"type": ..., "data": ...}')
    for name in item:
        if name not in ("type", "data"):
            raise invalid(printable(name), "is not a known field; a message has type and data")
    return item.get("data", {})


def admit(
    caller: Caller | None, name: object, data: object, find_user: FindUser, address: str = ""
) -> Request:
    """The command for a message, if it is valid and the caller may send it."""
    message = message_named(name)
    if message is None:
        problem = "is required, as" if name is None else f"{printable(name)} is not"
        raise invalid("type", f"{problem} one of: {', '.join(MESSAGES)}")
    require(caller, message.access)
    fields = load(message.schema, data)
    if message.build in _LISTINGS:
        fields["reader"] = caller.name if caller else f"address {address}"
    if caller is None:
        return message.build(**fields), None

    # An order's id is enough for an operator, who may cancel or amend anyone's.
    names_any_order = caller.is_operator and "order_id" in fields
    if "user_id" in fields or (message.access == "user" and not names_any_order):
        fields["user_id"] = acting_for(caller, fields.get("user_id"), find_user)
    command = message.build(**fields)
    return command, permit(caller, command)


def permit(caller: Caller, command: Command) -> str | None:
    """Check that the caller may make this change. Returns the operator to put on the record."""
    if not command.writes:
        return None
    require_writer(caller)
    user_id = getattr(command, "user_id", None)
    is_own = user_id is not None and user_id == caller.user_id
    return None if is_own and not isinstance(command, commands.Transfer) else caller.name


def require(caller: Caller | None, access: Access) -> None:
    if access in ("open", "public"):
        return
    if caller is None:
        raise unauthenticated()
    if access == "operator" and not caller.is_operator:
        raise Refusal("FORBIDDEN", "only an operator may do this")


def require_writer(caller: Caller) -> None:
    if caller.read_only:
        raise Refusal("FORBIDDEN", "this key is read-only; use a full key")


def acting_for(caller: Caller, named: str | None, find_user: FindUser) -> str:
    """The user whom a request is about: the caller, or for an operator, the one named."""
    if caller.user_id and (named is None or named.lower() == caller.user_id.lower()):
        return caller.user_id
    if not caller.is_operator:
        raise Refusal("FORBIDDEN", "a key acts only for its own user; leave userId out")
    if named is None:
        raise invalid("userId", "is required: the operator's key acts for the user it names")
    user = find_user(named)
    if user is None:
        raise no_such_user(named)
    return user.id


def unauthenticated() -> Refusal:
    return Refusal("UNAUTHENTICATED", "this needs a key; send `Authorization: Bearer <key>`")
