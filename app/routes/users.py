"""Users, their passwords, and the record of what operators did."""

from datetime import datetime
from operator import attrgetter
from typing import Any, get_args

import msgspec

from app.http.routing import Call, Paged, Routes
from app.limits import Throttle
from engine.errors import Refusal, invalid
from engine.public.replies import Payload, moment
from persistence.accounts import invitations, users
from persistence.accounts.cache import UserRole
from persistence.accounts.invitations import Joining
from persistence.reads.paging import Page, Window
from tasks.messages import admission
from tasks.messages.fields import Choice, Email, Flag, Name, Text, Token, UserId
from tasks.messages.parsing import Schema, camel

MAX_SIGN_UPS_BY_ADDRESS = 30

routes = Routes("Users")


class User(Payload):
    user_id: str
    name: str
    email: str | None
    role: UserRole
    suspended: bool
    joined: bool  # They have a password or a key, or have used single sign-on.
    chose_id: bool  # They signed up under an id of their own choice.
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


def name_field() -> Name:
    return Name(100, about="The name to show, in any script.")


class OneUser(Schema):
    user_id = UserId(required=True)


class CreateUser(OneUser):
    password = _password(about="Needed to sign in to the web app.")
    with_key = Flag(about="false makes no API key, for a user who will only sign in.")
    role = Choice(get_args(UserRole), about="trader unless an operator says otherwise.")
    name = name_field()
    email = Email(about="Only from an operator. Single sign-on with this address gets the account.")
    invitation = Token(about="Lets you join with sign-up off, or set the password that it is for.")

    def check(self, fields: dict[str, Any]) -> None:
        if "invitation" in fields and "password" not in fields:
            raise invalid("password", "is required with an invitation")


@routes.add("POST /v1/users", "open", NewUser, CreateUser, status=201)
async def create_user(
    call: Call,
    user_id: str,
    password: str | None = None,
    role: UserRole = "trader",
    with_key: bool = True,
    name: str = "",
    email: str | None = None,
    invitation: str | None = None,
) -> NewUser:
    """Create a user: as an operator, by invitation, or where sign-up is on. The key shows once."""
    store, settings = call.desk.store, call.desk.settings
    may_join = invitation or settings.sign_up
    if call.caller_or_none is None and not may_join:
        raise Refusal("UNAUTHENTICATED", "sign-up is off; joining needs an invitation")
    throttle = None
    if role == "operator" or email or not may_join or call.operator:
        admission.require(call.caller_or_none, "operator")
        admission.require_writer(call.caller)
    elif settings.rate_limit and not invitation:
        throttle = Throttle(
            store, "sign-ups", {f"sign_ups:{call.address}": MAX_SIGN_UPS_BY_ADDRESS}
        )
        await call.desk.pools.redis.run(throttle.check)
    if invitation:  # Before the password, so that a stranger cannot keep the hasher busy.
        now_ms = store.clock.now_ms()
        await call.read(lambda sql: invitations.find_open(sql, invitation, now_ms, user_id))
    password_hash = await call.desk.passwords.hash(password) if password else None

    def create(edit: users.Edit) -> NewUser:
        if throttle:  # Only now, so that tries during an outage do not count.
            throttle.count()
        joining = Joining(user_id, password_hash, role, name, email)
        if invitation:
            own_id = invitations.accept(edit, invitation, joining)
        else:
            own_id = invitations.join(edit, joining, chose_id=not call.operator)
        secret = edit.create_key(own_id, "full", "first key")[0] if with_key else None
        return NewUser(own_id, secret)

    return await call.edit(call.operator, create)


class UserFilter(Paged):
    q = Text(254, about="Part of the id, the name or the address.")
    withdrawals = Choice(("frozen",), about="Only those who may not withdraw.")


@routes.add("GET /v1/users", "operator", Page[User], UserFilter)
async def list_users(
    call: Call, window: Window, q: str = "", withdrawals: str | None = None
) -> Page[User]:
    """Users, newest first. Those whom `q` matches exactly come before the rest."""
    only_frozen = withdrawals == "frozen"
    # Freezes come from the matcher, so only a search for them waits for SQL to catch up.
    read = call.read_fresh if only_frozen else call.read
    rows = await read(lambda sql: list(users.search(sql, window, q, only_frozen)))
    return window.page(rows, attrgetter("place"), show_user)


@routes.add("GET /v1/users/{userId}", "user", User, OneUser)
async def get_user(call: Call, user_id: str) -> User:
    """Yourself, or for an operator, anyone."""
    owner = await call.acting_for(user_id)
    return show_user(await call.read(lambda sql: users.listed(sql, owner)))


class ChangeUser(OneUser):
    name = name_field()
    email = Email(allow_none=True, about="null removes it.")
    role = Choice(get_args(UserRole))
    suspended = Flag(about="A suspended user's orders are cancelled; they can still read.")
    confirm = Flag(about="Needed for the last operator to give up the role.")

    def check(self, fields: dict[str, Any]) -> None:
        if fields.keys() <= {"user_id", "confirm"}:
            raise invalid("role", "or suspended, name or email is required")


@routes.add("PATCH /v1/users/{userId}", "user", User, ChangeUser)
async def change_user(call: Call, user_id: str, confirm: bool = False, **changes: Any) -> User:
    """Change your name. An operator may change anyone's, their address, role and suspension."""
    caller = call.caller
    if changes.keys() != {"name"} or caller.suspended:
        admission.require(caller, "operator")
    admission.require_writer(caller)
    owner = await call.acting_for(user_id)
    steps_down = changes.get("role") == "trader" or changes.get("suspended")

    def change(edit: users.Edit) -> User:
        if (
            steps_down
            and owner == caller.user_id
            and not (confirm or edit.has_other_operator(owner))
        ):
            raise Refusal(
                "LAST_OPERATOR",
                "you are the last operator, so after this only the operator's key can run the "
                "exchange; make another operator first, or send confirm",
            )
        edit.change_user(owner, **changes)
        return show_user(users.listed(edit.connection, owner))

    user = await call.edit(call.operator, change)
    call.desk.sender.wake_matcher()  # A suspension waits in its inbox.
    return user


class SetPassword(OneUser):
    password = _password(required=True)
    current_password = Text(256, about="Needed to change your own, if you have one.")
    revoke_keys = Flag(about="Revoke the user's API keys too.")


@routes.add("PUT /v1/users/{userId}/password", "user", dict, SetPassword)
async def set_password(
    call: Call, user_id: str, password: str, current_password: str = "", revoke_keys: bool = False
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
        if revoke_keys:
            edit.revoke_keys(user_id, keep_key_id=caller.key_id)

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


def show_user(row: Any) -> User:
    return User(
        row.id,
        row.name,
        row.email,
        row.role,
        row.suspended,
        bool(row.joined),
        row.chose_id,
        moment(row.created_ms),
    )
