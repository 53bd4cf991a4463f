"""Users, their passwords, and the record of what operators did."""

from datetime import datetime
from operator import attrgetter
from typing import Any, get_args

import msgspec

from app.http.routing import Call, Paged, Routes
from app.limits import Throttle
from engine.errors import Refusal, invalid
from engine.public.replies import Payload, moment
from engine.rules.transfers import OnRamp
from persistence.accounts import users
from persistence.accounts.cache import UserRole
from persistence.reads.paging import Page, Window
from tasks.messages import admission
from tasks.messages.fields import Choice, Flag, Text, UserId
from tasks.messages.parsing import Schema, camel

MAX_SIGN_UPS_BY_ADDRESS = 30

routes = Routes("Users")


class User(Payload):
    user_id: str
    role: UserRole
    suspended: bool
    created_at: datetime


class NewUser(Payload):
    user_id: str
    api_key: str | None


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
    with_key = Flag(about="false makes no API key, for a user who will only sign in.")
    role = Choice(get_args(UserRole), about="trader unless an operator says otherwise.")


@routes.add("POST /v1/users", "open", NewUser, CreateUser, status=201)
async def create_user(
    call: Call,
    user_id: str,
    password: str | None = None,
    role: UserRole = "trader",
    with_key: bool = True,
) -> NewUser:
    """Create a user: as an operator, or as anyone where sign-up is on. The key is shown once."""
    store, settings = call.desk.store, call.desk.settings
    if call.caller_or_none is None and not settings.sign_up:
        raise Refusal("UNAUTHENTICATED", "sign-up is off; creating a user needs an operator's key")
    throttle = None
    if call.operator or role == "operator" or not settings.sign_up:
        admission.require(call.caller_or_none, "operator")
        admission.require_writer(call.caller)
    elif settings.rate_limit:
        throttle = Throttle(
            store, "sign-ups", {f"sign_ups:{call.address}": MAX_SIGN_UPS_BY_ADDRESS}
        )
        await call.desk.pools.redis.run(throttle.check)
    password_hash = await call.desk.passwords.hash(password) if password else None

    def create(edit: users.Edit) -> NewUser:
        if throttle:  # Only now, so that tries during an outage do not count.
            throttle.count()
        edit.create_user(user_id, password_hash, role)
        secret = edit.create_key(user_id, "full", "first key")[0] if with_key else None
        if settings.starting_balance:
            gift = OnRamp(user_id, settings.starting_balance, f"starting-balance:{user_id}")
            edit.commands.append(gift)
        return NewUser(user_id, secret)

    return await call.edit(call.operator, create)


class UserFilter(Paged):
    q = Text(64, about="Part of the id, in any letter case.")


@routes.add("GET /v1/users", "operator", Page[User], UserFilter)
async def list_users(call: Call, window: Window, q: str = "") -> Page[User]:
    """Users, newest first."""
    return await call.read(
        lambda sql: window.page(users.search(sql, window, q), attrgetter("number"), _show_user)
    )


class ChangeUser(OneUser):
    role = Choice(get_args(UserRole))
    suspended = Flag(about="A suspended user's orders are cancelled; they can still read.")

    def check(self, fields: dict[str, Any]) -> None:
        if len(fields) == 1:
            raise invalid("role", "or suspended is required")


@routes.add("PATCH /v1/users/{userId}", "operator", User, ChangeUser)
async def change_user(call: Call, user_id: str, **changes: Any) -> User:
    """Give or take the operator's role, or suspend or restore a user."""
    admission.require_writer(call.caller)
    user = await call.edit(call.operator, lambda edit: edit.change_user(user_id, **changes))
    call.desk.sender.wake_matcher()  # A suspension waits in its inbox.
    return _show_user(user)


class SetPassword(OneUser):
    password = _password(required=True)
    current_password = Text(256, about="Needed to change your own, if you have one.")


@routes.add("PUT /v1/users/{userId}/password", "user", dict, SetPassword)
async def set_password(
    call: Call, user_id: str, password: str, current_password: str = ""
) -> dict[str, str]:
    """Change your password, or as an operator reset a user's. Their other sessions end."""
    store, caller = call.desk.store, call.caller
    admission.require_writer(caller)
    user_id = await call.acting_for(user_id)
    is_own = user_id == caller.user_id
    wrong = Refusal("FORBIDDEN", "currentPassword is wrong")
    current = await call.desk.pools.reads.run(users.login_of, store, user_id) if is_own else None
    if current and not await call.desk.passwords.verify(user_id, current_password, call.address):
        raise wrong
    password_hash = await call.desk.passwords.hash(password)

    def change(edit: users.Edit) -> None:
        if current and not edit.has_password(*current):
            raise wrong
        edit.set_password(user_id, password_hash, keep_key_id=caller.key_id)

    await call.edit(None if is_own else call.operator, change)
    return {}


@routes.add("GET /v1/operator-actions", "operator", Page[OperatorAction], Paged)
async def list_operator_actions(call: Call, window: Window) -> Page[OperatorAction]:
    """What operators have done, and who did it, newest first."""

    def show(row: Any) -> OperatorAction:
        detail = {camel(name): value for name, value in msgspec.json.decode(row.detail).items()}
        return OperatorAction(moment(row.time_ms), row.operator, row.type, detail)

    return await call.read_fresh(
        lambda sql: window.page(users.operator_actions(sql, window), attrgetter("id"), show)
    )


def _show_user(row: Any) -> User:
    return User(row.id, row.role, row.suspended, moment(row.created_ms))
