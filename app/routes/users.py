"""Users, their sessions and keys, and the record of what operators did."""

import time
from datetime import datetime
from operator import attrgetter
from typing import Any, get_args

import msgspec
from sqlalchemy import literal, select, tuple_

from app import passwords
from app.routing import Call, Paged, Routes
from engine.commands import CancelAll, OnRamp
from engine.errors import Refusal, invalid
from engine.replies import Payload, moment, moment_or_none
from persistence import bulk, directory, tables, users
from persistence.clock import now_ms
from persistence.directory import KeyKind, UserRole
from persistence.paging import Page, Window
from tasks import admission
from tasks.fields import Choice, Flag, Text, UserId, Whole
from tasks.loading import Schema, camel
from tasks.schemas import ForUser

MAX_SIGN_UPS_BY_ADDRESS = 30

routes = Routes("Users and keys")


class User(Payload):
    user_id: str
    role: UserRole
    suspended: bool
    created_at: datetime


class NewUser(Payload):
    user_id: str
    api_key: str


class Session(Payload):
    user_id: str
    key: str
    expires_at: datetime


class Key(Payload):
    key_id: str
    kind: KeyKind
    label: str
    created_at: datetime
    expires_at: datetime | None


class NewKey(Key):
    api_key: str


class Identity(Payload):
    user_id: str | None
    operator: bool
    read_only: bool
    suspended: bool


class OperatorAction(Payload):
    time: datetime
    operator: str
    type: str
    detail: dict[str, Any]


def _password(**options: Any) -> Text:
    return Text(256, shortest=8, **options)


class OneUser(Schema):
    user_id = UserId(required=True)


class CreateUser(OneUser):
    password = _password(about="Needed to sign in to the web app.")
    role = Choice(get_args(UserRole), about="trader unless an operator says otherwise.")


@routes.add("POST /v1/users", "open", NewUser, CreateUser, status=201)
def create_user(
    call: Call, user_id: str, password: str | None = None, role: UserRole = "trader"
) -> NewUser:
    """Create a user: as an operator, or as anyone where sign-up is on. The key is shown once."""
    store, settings = call.desk.store, call.desk.settings
    if call.caller_or_none is None and not settings.sign_up:
        raise Refusal("UNAUTHENTICATED", "sign-up is off; creating a user needs an operator's key")
    if call.operator or role == "operator" or not settings.sign_up:
        admission.require(call.caller_or_none, "operator")
        admission.require_writer(call.caller)
    elif settings.rate_limit:
        passwords.throttle(store, f"sign_ups:{call.address}", MAX_SIGN_UPS_BY_ADDRESS, "sign-ups")
    password_hash = passwords.hash_password(password) if password else None
    with users.editing(store, call.operator) as edit:
        edit.create_user(user_id, password_hash, role)
        secret, _ = edit.create_key(user_id, "full", "first key")
        if settings.starting_balance:
            # Before the commit, so that no user is left without it; its id makes it happen once.
            gift = OnRamp(user_id, settings.starting_balance, f"starting-balance:{user_id}")
            store.inbox.accept((gift, None))
    return NewUser(user_id, secret)


class UserFilter(Paged):
    q = Text(64, about="Part of the id, in any letter case.")


@routes.add("GET /v1/users", "operator", Page[User], UserFilter)
def list_users(call: Call, window: Window, q: str = "") -> Page[User]:
    """Users, newest first."""
    table = tables.users
    query = select(table).where(table.c.folded_id.contains(q.lower(), autoescape=True))
    with call.desk.store.database.reading() as connection:
        rows = connection.execute(window.of(query, table.c.number))
        return window.page(rows, attrgetter("number"), _show_user)


class ChangeUser(OneUser):
    role = Choice(get_args(UserRole))
    suspended = Flag(about="A suspended user's orders are cancelled; they can still read.")

    def check(self, fields: dict[str, Any]) -> None:
        if len(fields) == 1:
            raise invalid("role", "or suspended is required")


@routes.add("PATCH /v1/users/{userId}", "operator", User, ChangeUser)
def change_user(call: Call, user_id: str, **changes: Any) -> User:
    """Give or take the operator's role, or suspend or restore a user."""
    admission.require_writer(call.caller)
    with users.editing(call.desk.store, call.operator) as edit:
        user = edit.change_user(user_id, **changes)
    if changes.get("suspended"):
        time.sleep(directory.LOCAL_TTL_S)  # Until then, another process may still admit an order.
        try:
            call.desk.sender.ask(CancelAll(user_id, reason="suspended"))
        except Refusal:
            message = "the user is suspended, but their orders may still be open; send this again"
            raise Refusal("OUTCOME_UNKNOWN", message) from None
    return _show_user(user)


class SetPassword(OneUser):
    password = _password(required=True)
    current_password = Text(256, about="Needed to change your own, if you have one.")


@routes.add("PUT /v1/users/{userId}/password", "user", dict, SetPassword)
def set_password(
    call: Call, user_id: str, password: str, current_password: str = ""
) -> dict[str, str]:
    """Change your password, or as an operator reset a user's. Their other sessions end."""
    store, caller = call.desk.store, call.caller
    admission.require_writer(caller)
    is_own = call.acting_for(user_id) == caller.user_id
    wrong = Refusal("FORBIDDEN", "currentPassword is wrong")
    current = users.password_hash(store, user_id) if is_own else None
    if current and not passwords.verify(store, user_id, current_password, call.address):
        raise wrong
    password_hash = passwords.hash_password(password)
    with users.editing(store, None if is_own else call.operator) as edit:
        if current and not edit.has_password(user_id, current):
            raise wrong
        edit.set_password(user_id, password_hash, keep_key_id=caller.key_id)
    return {}


class SignIn(OneUser):
    password = Text(256, required=True)


@routes.add("POST /v1/sessions", "open", Session, SignIn, status=201)
def sign_in(call: Call, user_id: str, password: str) -> Session:
    """Sign in. The reply's key works like any other, until it expires."""
    wrong = Refusal("UNAUTHENTICATED", "the user id or the password is wrong")
    matched = passwords.verify(call.desk.store, user_id, password, call.address)
    if not matched:
        raise wrong
    expires_ms = now_ms() + call.desk.settings.session_hours * 3_600_000
    with users.editing(call.desk.store, None) as edit:
        if not edit.has_password(user_id, matched):  # A reset came while it was being checked.
            raise wrong
        secret, _ = edit.create_key(user_id, "session", expires_ms=expires_ms)
    return Session(user_id, secret, moment(expires_ms))


@routes.add("GET /v1/sessions", "user", Identity)
def who_am_i(call: Call) -> Identity:
    """Whose key this is, and what it may do."""
    caller = call.caller
    return Identity(caller.user_id, caller.is_operator, caller.read_only, caller.suspended)


@routes.add("DELETE /v1/sessions", "user", Key)
def sign_out(call: Call) -> Key:
    """End the session that sends this."""
    caller = call.caller
    if not (caller.is_session and caller.user_id and caller.key_id):
        raise Refusal("FORBIDDEN", "this key is not a session; revoke it under /v1/keys")
    with users.editing(call.desk.store, None) as edit:
        return _show_key(edit.revoke_key(caller.user_id, caller.key_id))


class CreateKey(ForUser):
    kind = Choice(("full", "read_only"), about="full unless given.")
    label = Text(100)


@routes.add("POST /v1/keys", "user", NewKey, CreateKey, status=201)
def create_key(
    call: Call, user_id: str | None = None, kind: KeyKind = "full", label: str = ""
) -> NewKey:
    """Make an API key. It is shown once."""
    owner, operator = _key_owner(call, user_id)
    with users.editing(call.desk.store, operator) as edit:
        secret, key = edit.create_key(owner, kind, label)
    return NewKey(**msgspec.structs.asdict(_show_key(key)), api_key=secret)


class KeyFilter(Paged, ForUser):
    pass


@routes.add("GET /v1/keys", "user", Page[Key], KeyFilter)
def list_keys(call: Call, window: Window, user_id: str | None = None) -> Page[Key]:
    """Your working keys and sessions, newest first."""
    query = window.of(users.live_keys(call.acting_for(user_id)), tables.keys.c.id)
    with call.desk.store.database.reading() as connection:
        return window.page(bulk.read(connection, directory.Key, query), attrgetter("id"), _show_key)


class OneKey(ForUser):
    key_id = Whole(1, 2**63 - 1, required=True)


@routes.add("DELETE /v1/keys/{keyId}", "user", Key, OneKey)
def revoke_key(call: Call, key_id: int, user_id: str | None = None) -> Key:
    """Revoke a key or a session. It stops working everywhere within 2 seconds."""
    owner, operator = _key_owner(call, user_id)
    with users.editing(call.desk.store, operator) as edit:
        return _show_key(edit.revoke_key(owner, key_id))


@routes.add("GET /v1/operator-actions", "operator", Page[OperatorAction], Paged)
def list_operator_actions(call: Call, window: Window) -> Page[OperatorAction]:
    """What operators have done, and who did it, newest first."""
    # By time: changes to users are saved at once, so their ids run ahead of the matcher's actions.
    table = tables.operator_actions
    query = select(table).order_by(table.c.time_ms.desc(), table.c.id.desc())
    if window.cursor:
        time_ms = select(table.c.time_ms).filter_by(id=window.cursor).correlate(None)
        last_shown = tuple_(time_ms.scalar_subquery(), literal(window.cursor))
        query = query.where(tuple_(table.c.time_ms, table.c.id) < last_shown)
    query = query.limit(window.limit + 1)

    def show(row: Any) -> OperatorAction:
        detail = {camel(name): value for name, value in msgspec.json.decode(row.detail).items()}
        return OperatorAction(moment(row.time_ms), row.operator, row.type, detail)

    return call.read_fresh(lambda sql: window.page(sql.execute(query), attrgetter("id"), show))


def _key_owner(call: Call, user_id: str | None) -> tuple[str, str | None]:
    """Whose keys are being changed, and the operator to record if they are another's."""
    admission.require_writer(call.caller)
    owner = call.acting_for(user_id)
    return owner, None if owner == call.caller.user_id else call.operator


def _show_user(row: Any) -> User:
    return User(row.id, row.role, row.suspended, moment(row.created_ms))


def _show_key(row: directory.Key) -> Key:
    return Key(
        str(row.id), row.kind, row.label, moment(row.created_ms), moment_or_none(row.expires_ms)
    )
