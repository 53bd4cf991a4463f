"""Who may send which message. HTTP, batches, WebSocket and outside Celery callers all come here."""

from collections.abc import Callable
from typing import NamedTuple

from engine.commands import Listing
from engine.errors import Refusal, invalid
from persistence.accounts.cache import User
from persistence.accounts.users import no_such_user
from tasks.messages.catalog import MESSAGES, Access, Message
from tasks.messages.parsing import load, printable
from tasks.transport.envelope import Admitted

FindUser = Callable[[str], User | None]


class Caller(NamedTuple):
    name: str
    user_id: str | None  # None for the operator's key and for outside Celery callers.
    is_operator: bool
    read_only: bool = False
    suspended: bool = False
    key_id: int | None = None
    is_session: bool = False


def message_named(name: object) -> Message | None:
    return MESSAGES.get(name.upper()) if isinstance(name, str) else None


def is_cancel(name: object) -> bool:
    message = message_named(name)
    return message is not None and message.command.is_cancel


def data_of(item: object) -> object:
    """The `data` of a message as a batch or a WebSocket spells it."""
    if type(item) is not dict:
        raise Refusal("INVALID", 'each message must be {"type": ..., "data": ...}')
    for name in item:
        if name not in ("type", "data"):
            raise invalid(printable(name), "is not a known field; a message has type and data")
    return item.get("data", {})


def authorize(caller: Caller | None, name: object, members_only: bool) -> Message:
    """The message of this name, if the caller may send it."""
    message = message_named(name)
    if message is None:
        problem = "is required, as" if name is None else f"{printable(name)} is not"
        raise invalid("type", f"{problem} one of: {', '.join(MESSAGES)}")
    require(caller, message.access, members_only)
    return message


def admit(
    caller: Caller | None, message: Message, data: object, find_user: FindUser, address: str = ""
) -> Admitted:
    """The command for a message that the caller is authorized to send, if its data is valid."""
    fields, kind = load(message.schema, data), message.command
    if issubclass(kind, Listing):
        fields["reader"] = reader_of(caller, address)
    if caller is None:
        return kind(**fields), None

    # An order's id is enough for an operator, who may cancel or amend anyone's.
    names_any_order = caller.is_operator and "order_id" in fields
    if "user_id" in fields or (message.access == "user" and not names_any_order):
        fields["user_id"] = acting_for(caller, fields.get("user_id"), find_user)
    command = kind(**fields, **message.preset)
    if not command.writes:
        return command, None
    require_writer(caller)
    is_own = caller.user_id is not None and fields.get("user_id") == caller.user_id
    return command, None if is_own and message.access != "operator" else caller.name


def reader_of(caller: Caller | None, address: str) -> str:
    """Whom the effort of a long answer is charged to."""
    return caller.name if caller else f"address {address}"


def require(caller: Caller | None, access: Access, members_only: bool = True) -> None:
    if caller is None:
        if access != "open" and (access != "public" or members_only):
            raise unauthenticated()
    elif access == "operator" and not caller.is_operator:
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
