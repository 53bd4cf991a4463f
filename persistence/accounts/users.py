"""Creating and changing users and their keys. SQL alone owns these."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import msgspec
from redis import RedisError
from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    delete,
    func,
    insert,
    literal,
    or_,
    select,
    tuple_,
    update,
)
from sqlalchemy.exc import DBAPIError, IntegrityError

from engine.errors import Refusal
from engine.records import OperatorAction
from engine.rules.orders import SuspendUser
from engine.rules.transfers import OnRamp
from persistence.accounts import sync
from persistence.accounts.cache import (
    SELECT_KEYS,
    SELECT_USERS,
    Key,
    KeyKind,
    User,
    UserRole,
    digest_of,
)
from persistence.reads.paging import Window
from persistence.sql import bulk, cursors, tables
from persistence.sql.tables import keys, users
from persistence.store import Store

MAX_API_KEYS = 100
# The name under which the holder of the operator's key is recorded; no user can have it.
ROOT_OPERATOR = "(operator)"


class Edit:
    """One transaction's changes to users and keys."""

    def __init__(self, store: Store, connection: Connection, operator: str | None) -> None:
        self._now_ms = store.clock.now_ms()
        self._connection = connection
        self._operator = operator
        self.changed: list[User | Key] = []
        self.commands: list[SuspendUser | OnRamp] = []  # For the inbox, just before the commit.

    def create_user(self, user_id: str, password_hash: str | None, role: UserRole) -> None:
        user = User(user_id, role, suspended=False, created_ms=self._now_ms, version=1)
        row = {"folded_id": user_id.lower(), "password_hash": password_hash}
        try:
            self._connection.execute(insert(users), msgspec.structs.asdict(user) | row)
        except IntegrityError:
            raise Refusal(
                "ALREADY_EXISTS", f"user {user_id} exists, in this or another letter case"
            ) from None
        self.changed.append(user)
        self._record("CREATE_USER", user_id=user_id, role=role)

    def change_user(self, user_id: str, **fields: Any) -> User:
        query = SELECT_USERS.where(users.c.folded_id == user_id.lower())
        found = bulk.read(self._connection, User, query)
        if not found:
            raise no_such_user(user_id)
        old = found[0]
        if all(getattr(old, name) == value for name, value in fields.items()):
            return old
        values = fields | {"version": old.version + 1}
        self._connection.execute(update(users).where(users.c.id == old.id).values(values))
        user = msgspec.structs.replace(old, **values)
        self.changed.append(user)
        if user.suspended != old.suspended:
            self.commands.append(SuspendUser(user.id, user.suspended))
        self._record("CHANGE_USER", user_id=user.id, **fields)
        return user

    def has_password(self, user_id: str, password_hash: str) -> bool:
        """Whether a hash that was checked earlier still stands. If so, it does until the commit."""
        query = select(users.c.password_hash).filter_by(id=user_id).with_for_update()
        return bool(self._connection.scalar(query) == password_hash)

    def set_password(self, user_id: str, password_hash: str, keep_key_id: int | None) -> None:
        """Also ends the user's sessions, other than the one that is asking."""
        self._connection.execute(
            update(users).where(users.c.id == user_id).values(password_hash=password_hash)
        )
        self._revoke(user_id, keys.c.kind == "session", keys.c.id != (keep_key_id or 0))
        self._record("SET_PASSWORD", user_id=user_id)

    def create_key(
        self, user_id: str, kind: KeyKind, label: str = "", expires_ms: int | None = None
    ) -> tuple[str, Key]:
        """The secret, which is not kept, and its record."""
        if kind == "session":
            self._connection.execute(
                delete(keys).where(keys.c.user_id == user_id, keys.c.expires_ms < self._now_ms)
            )
        elif self._count_api_keys(user_id) >= MAX_API_KEYS:
            raise Refusal("LIMIT_REACHED", f"a user may have {MAX_API_KEYS} keys; revoke one")
        secret = "odd_" + secrets.token_urlsafe(32)
        key = Key(0, digest_of(secret), user_id, kind, label, self._now_ms, expires_ms, False, 1)
        row = msgspec.structs.asdict(key)
        del row["id"]
        key.id = self._connection.execute(insert(keys).returning(keys.c.id), row).scalar_one()
        self.changed.append(key)
        self._record("CREATE_KEY", user_id=user_id, key_id=str(key.id), kind=kind)
        return secret, key

    def revoke_key(self, user_id: str, key_id: int) -> Key:
        revoked = self._revoke(user_id, keys.c.id == key_id)
        if not revoked:
            raise Refusal("NOT_FOUND", f"there is no key {key_id} to revoke")
        self._record("REVOKE_KEY", user_id=user_id, key_id=str(key_id))
        return revoked[0]

    def _revoke(self, user_id: str, *conditions: ColumnElement[bool]) -> list[Key]:
        revoked = bulk.read(
            self._connection,
            Key,
            update(keys)
            .where(keys.c.user_id == user_id, ~keys.c.revoked, *conditions)
            .values(revoked=True, version=keys.c.version + 1)
            .returning(keys),
        )
        self.changed += revoked
        return revoked

    def _count_api_keys(self, user_id: str) -> int:
        live = (keys.c.user_id == user_id, keys.c.kind != "session", ~keys.c.revoked)
        return self._connection.execute(select(func.count()).where(*live)).scalar_one()

    def _record(self, action: str, **detail: object) -> None:
        if self._operator:
            text = msgspec.json.encode(detail).decode()
            row = OperatorAction(self._now_ms, self._operator, action, text)
            bulk.insert(self._connection, tables.operator_actions, [row])


@contextmanager
def editing(
    store: Store, operator: str | None, before_commit: Callable[[], None] = lambda: None
) -> Iterator[Edit]:
    """Make changes in one transaction, on the record if an operator is making them."""
    announced = None
    try:
        with store.database.writing() as connection:
            cursors.read_joined(connection, store.journal)
            version = sync.lock(store, connection) + 1
            edit = Edit(store, connection, operator)
            yield edit
            before_commit()
            if edit.changed:
                announced = edit
                sync.announce(store, connection, edit.changed, edit.commands)
    except (RedisError, DBAPIError) as error:
        if announced and (announced.commands or getattr(error, "connection_invalidated", False)):
            raise Refusal("OUTCOME_UNKNOWN", "the change was cut short; send it again") from error
        raise
    # Cached at once, so that they can trade while the database is away. The change stands anyway.
    with suppress(RedisError):
        for record in edit.changed:
            store.directory.remember(record, version)


class Login(NamedTuple):
    user_id: str  # As it was first spelled.
    password_hash: str


def login_of(store: Store, user_id: str) -> Login | None:
    """None for a user who does not exist, or has no password."""
    query = select(users.c.id, users.c.password_hash).filter_by(folded_id=user_id.lower())
    with store.database.reading() as connection:
        row = connection.execute(query).first()
    return Login(*row) if row and row.password_hash else None


def live_keys(user_id: str, now_ms: int) -> Select[Any]:
    unexpired = or_(keys.c.expires_ms.is_(None), keys.c.expires_ms > now_ms)
    return SELECT_KEYS.where(keys.c.user_id == user_id, ~keys.c.revoked, unexpired)


def search(connection: Connection, window: Window, part_of_id: str) -> Iterable[Any]:
    query = select(users).where(
        users.c.folded_id.contains(part_of_id.strip().lower(), autoescape=True)
    )
    return connection.execute(window.of(query, users.c.number))


def operator_actions(connection: Connection, window: Window) -> Iterable[Any]:
    # By time: changes to users are saved at once, so their ids run ahead of the matcher's actions.
    table = tables.operator_actions
    query = select(table).order_by(table.c.time_ms.desc(), table.c.id.desc())
    if window.cursor:
        time_ms = select(table.c.time_ms).filter_by(id=window.cursor).correlate(None)
        last_shown = tuple_(time_ms.scalar_subquery(), literal(window.cursor))
        query = query.where(tuple_(table.c.time_ms, table.c.id) < last_shown)
    return connection.execute(query.limit(window.limit + 1))


def no_such_user(user_id: str) -> Refusal:
    return Refusal("NOT_FOUND", f"there is no user {user_id}")
