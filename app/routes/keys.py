"""Signing in and out, and API keys."""

from datetime import datetime
from operator import attrgetter

import msgspec

from app import browsers
from app.http.routing import Call, Paged, Routes
from app.routes.users import OneUser
from engine.errors import Refusal
from engine.public.replies import Payload, moment, moment_or_none
from persistence.accounts import cache, users
from persistence.accounts.cache import KeyKind
from persistence.reads.paging import Page, Window
from persistence.sql import bulk, tables
from tasks.messages import admission
from tasks.messages.fields import Choice, Text, Whole
from tasks.messages.schemas import ForUser

routes = Routes("Sessions and keys")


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
    name: str
    operator: bool
    read_only: bool
    suspended: bool
    key_id: str | None  # As under /v1/keys. The operator's key has none.


class SignIn(OneUser):
    password = Text(256, required=True)


@routes.add("POST /v1/sessions", "open", Session, SignIn, status=201)
async def sign_in(call: Call, user_id: str, password: str) -> Session:
    """Sign in. The reply's key works like any other, until it expires."""
    wrong = Refusal("UNAUTHENTICATED", "the user id or the password is wrong")
    login = await call.desk.passwords.verify(user_id, password, call.address)
    if not login:
        raise wrong

    def open_session(edit: users.Edit) -> Session:
        if not edit.has_password(*login):  # A reset came while it was being checked.
            raise wrong
        secret, key = edit.open_session(login.user_id, browsers.label_of(call.request))
        return Session(login.user_id, secret, moment(key.expires_ms or 0))

    return await call.edit(None, open_session)


@routes.add("GET /v1/sessions", "user", Identity)
async def who_am_i(call: Call) -> Identity:
    """Whose key this is, and what it may do."""
    caller = call.caller
    user = await call.desk.user(caller.user_id) if caller.user_id else None
    name = user.name if user else ""
    key_id = str(caller.key_id) if caller.key_id else None
    return Identity(
        caller.user_id, name, caller.is_operator, caller.read_only, caller.suspended, key_id
    )


@routes.add("DELETE /v1/sessions", "user", Key)
async def sign_out(call: Call) -> Key:
    """End the session that sends this."""
    caller = call.caller
    if not (caller.is_session and caller.user_id and caller.key_id):
        raise Refusal("FORBIDDEN", "this key is not a session; revoke it under /v1/keys")
    user_id, key_id = caller.user_id, caller.key_id
    return _show_key(await call.edit(None, lambda edit: edit.revoke_key(user_id, key_id)))


class PasswordState(Payload):
    is_set: bool


@routes.add("GET /v1/users/{userId}/password", "user", PasswordState, OneUser)
async def has_password(call: Call, user_id: str) -> PasswordState:
    """Whether you have a password. After single sign-on you may have none."""
    owner = await call.acting_for(user_id)
    login = await call.desk.pools.reads.run(users.login_of, call.desk.store, owner)
    return PasswordState(login is not None)


class CreateKey(ForUser):
    kind = Choice(("full", "read_only"), about="full unless given.")
    label = Text(100)


@routes.add("POST /v1/keys", "user", NewKey, CreateKey, status=201)
async def create_key(
    call: Call, user_id: str | None = None, kind: KeyKind = "full", label: str = ""
) -> NewKey:
    """Make an API key. It is shown once."""
    owner, operator = await _key_owner(call, user_id)
    secret, key = await call.edit(operator, lambda edit: edit.create_key(owner, kind, label))
    return NewKey(**msgspec.structs.asdict(_show_key(key)), api_key=secret)


class KeyFilter(Paged, ForUser):
    pass


@routes.add("GET /v1/keys", "user", Page[Key], KeyFilter)
async def list_keys(call: Call, window: Window, user_id: str | None = None) -> Page[Key]:
    """Your working keys and sessions, newest first."""
    live = users.live_keys(await call.acting_for(user_id), call.desk.store.clock.now_ms())
    query = window.of(live, tables.keys.c.id)
    rows = await call.read(lambda sql: bulk.read(sql, cache.Key, query))
    return window.page(rows, attrgetter("id"), _show_key)


class OneKey(ForUser):
    key_id = Whole(1, 2**63 - 1, required=True)


@routes.add("DELETE /v1/keys/{keyId}", "user", Key, OneKey)
async def revoke_key(call: Call, key_id: int, user_id: str | None = None) -> Key:
    """Revoke a key or a session. It stops working everywhere within 2 seconds."""
    owner, operator = await _key_owner(call, user_id)
    return _show_key(await call.edit(operator, lambda edit: edit.revoke_key(owner, key_id)))


@routes.add("DELETE /v1/keys", "user", list[Key], ForUser)
async def revoke_keys(call: Call, user_id: str | None = None) -> list[Key]:
    """Revoke all of a user's keys and sessions, but for the one that sends this."""
    owner, operator = await _key_owner(call, user_id)
    revoked = await call.edit(operator, lambda edit: edit.revoke_keys(owner, call.caller.key_id))
    return list(map(_show_key, revoked))


async def _key_owner(call: Call, user_id: str | None) -> tuple[str, str | None]:
    """Whose keys are being changed, and the operator to record if they are another's."""
    admission.require_writer(call.caller)
    owner = await call.acting_for(user_id)
    return owner, None if owner == call.caller.user_id else call.operator


def _show_key(row: cache.Key) -> Key:
    return Key(
        str(row.id), row.kind, row.label, moment(row.created_ms), moment_or_none(row.expires_ms)
    )
