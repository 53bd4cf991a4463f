"""Creating and changing users and their keys. SQL alone owns these."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import msgspec
from redis import RedisError
from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    case,
    delete,
    exists,
    func,
    insert,
    literal,
    or_,
    select,
    tuple_,
    update,
)
from sqlalchemy.exc import DBAPIError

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
from persistence.sql.tables import identities, invitations, keys, users
from persistence.store import Store

MAX_API_KEYS = 100
# The name under which the holder of the operator's key is recorded; no user can have it.
ROOT_OPERATOR = "(operator)"

_HAS_WAY_IN = or_(
    users.c.password_hash.is_not(None),
    exists().where(identities.c.user_id == users.c.id),
    exists().where(keys.c.user_id == users.c.id, ~keys.c.revoked),
)
_SELECT_LISTED = select(users, _HAS_WAY_IN.label("joined"))


class Edit:
    """One transaction's changes to users, their keys, and whatever else SQL alone owns."""

    def __init__(self, store: Store, connection: Connection, operator: str | None) -> None:
        self.now_ms = store.clock.now_ms()
        self.connection = connection
        self._settings = store.settings
        self.operator = operator
        self.changed: list[User | Key] = []
        self.commands: list[SuspendUser | OnRamp] = []  # For the inbox, just before the commit.

    def create_user(
        self,
        user_id: str,
        password_hash: str | None,
        role: UserRole,
        name: str = "",
        email: str | None = None,
        chose_id: bool = True,
    ) -> None:
        if self.find_user(user_id):
            raise Refusal(
                "ALREADY_EXISTS", f"user {user_id} exists, in this or another letter case"
            )
        self._require_free(email)
        user = User(user_id, role, False, self.now_ms, version=1, name=name, email=email)
        row: dict[str, object] = {"folded_id": user_id.lower(), "password_hash": password_hash}
        row |= {"folded_name": name.casefold(), "chose_id": chose_id}
        self.connection.execute(insert(users), msgspec.structs.asdict(user) | row)
        self.changed.append(user)
        self.record("CREATE_USER", user_id=user_id, role=role)

    def give_starting_balance(self, user_id: str) -> None:
        if amount := self._settings.starting_balance:
            self.commands.append(OnRamp(user_id, amount, f"starting-balance:{user_id}"))

    def find_user(self, user_id: str) -> User | None:
        query = SELECT_USERS.where(users.c.folded_id == user_id.lower())
        return next(iter(bulk.read(self.connection, User, query)), None)

    def has_other_operator(self, user_id: str) -> bool:
        others = (users.c.role == "operator", ~users.c.suspended, users.c.id != user_id)
        return self.connection.scalar(select(users.c.id).where(*others).limit(1)) is not None

    def change_user(self, user_id: str, **fields: Any) -> User:
        if (old := self.find_user(user_id)) is None:
            raise no_such_user(user_id)
        if all(getattr(old, name) == value for name, value in fields.items()):
            return old
        if fields.get("email") != old.email:
            self._require_free(fields.get("email"))
        values = fields | {"version": old.version + 1}
        user = msgspec.structs.replace(old, **values)
        changing = update(users).filter_by(id=old.id).values(values)
        self.connection.execute(changing.values(folded_name=user.name.casefold()))
        if user.role != old.role or user.suspended:
            # A link must not outlive its maker's right to make it, nor come to open more.
            self.revoke_invitations(user.id, made_by_them_too=True)
        self.changed.append(user)
        if user.suspended != old.suspended:
            self.commands.append(SuspendUser(user.id, user.suspended))
        self.record("CHANGE_USER", user_id=user.id, **fields)
        return user

    def has_password(self, user_id: str, password_hash: str) -> bool:
        """Whether a hash that was checked earlier still stands. If so, it does until the commit."""
        query = select(users.c.password_hash).filter_by(id=user_id).with_for_update()
        return bool(self.connection.scalar(query) == password_hash)

    def set_password(self, user_id: str, password_hash: str, keep_key_id: int | None) -> None:
        """Also ends the user's invitations, and their sessions but for the one that is asking."""
        self.connection.execute(
            update(users).where(users.c.id == user_id).values(password_hash=password_hash)
        )
        self._revoke(user_id, keys.c.kind == "session", keys.c.id != (keep_key_id or 0))
        self.revoke_invitations(user_id)
        self.record("SET_PASSWORD", user_id=user_id)

    def create_key(
        self, user_id: str, kind: KeyKind, label: str = "", expires_ms: int | None = None
    ) -> tuple[str, Key]:
        """The secret, which is not kept, and its record."""
        if kind == "session":
            self.connection.execute(
                delete(keys).where(keys.c.user_id == user_id, keys.c.expires_ms < self.now_ms)
            )
        elif self._count_api_keys(user_id) >= MAX_API_KEYS:
            raise Refusal("LIMIT_REACHED", f"a user may have {MAX_API_KEYS} keys; revoke one")
        secret = "odd_" + secrets.token_urlsafe(32)
        key = Key(0, digest_of(secret), user_id, kind, label, self.now_ms, expires_ms, False, 1)
        row = msgspec.structs.asdict(key)
        del row["id"]
        key.id = self.connection.execute(insert(keys).returning(keys.c.id), row).scalar_one()
        self.changed.append(key)
        self.record("CREATE_KEY", user_id=user_id, key_id=str(key.id), kind=kind)
        return secret, key

    def revoke_key(self, user_id: str, key_id: int) -> Key:
        revoked = self._revoke(user_id, keys.c.id == key_id)
        if not revoked:
            raise Refusal("NOT_FOUND", f"there is no key {key_id} to revoke")
        self.record("REVOKE_KEY", user_id=user_id, key_id=str(key_id))
        return revoked[0]

    def revoke_keys(self, user_id: str, keep_key_id: int | None) -> list[Key]:
        """All of the user's keys and sessions, but for the one that is asking."""
        if revoked := self._revoke(user_id, keys.c.id != (keep_key_id or 0)):
            self.record("REVOKE_KEYS", user_id=user_id, count=len(revoked))
        return revoked

    def revoke_invitations(self, user_id: str, made_by_them_too: bool = False) -> None:
        theirs = invitations.c.folded_id == user_id.lower()
        if made_by_them_too:
            theirs |= invitations.c.made_by == user_id
        self.connection.execute(update(invitations).where(theirs).values(revoked=True))

    def owner_of(self, email: str) -> str | None:
        owner: str | None = self.connection.scalar(
            select(users.c.id).filter_by(email=email.lower())
        )
        return owner

    def open_session(self, user_id: str, label: str) -> tuple[str, Key]:
        expires_ms = self.now_ms + self._settings.session_hours * 3_600_000
        return self.create_key(user_id, "session", label, expires_ms)

    def _require_free(self, email: str | None) -> None:
        if email and (owner := self.owner_of(email)):
            raise Refusal("ALREADY_EXISTS", f"user {owner} has the address {email}")

    def _revoke(self, user_id: str, *conditions: ColumnElement[bool]) -> list[Key]:
        revoked = bulk.read(
            self.connection,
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
        return self.connection.execute(select(func.count()).where(*live)).scalar_one()

    def record(self, action: str, **detail: object) -> None:
        if self.operator:
            text = msgspec.json.encode(detail).decode()
            row = OperatorAction(self.now_ms, self.operator, action, text)
            bulk.insert(self.connection, tables.operator_actions, [row])


@contextmanager
def editing(
    store: Store, operator: str | None, before_commit: Callable[[], None] = lambda: None
) -> Iterator[Edit]:
    """Make changes in one transaction, on the record if an operator is making them."""
    ready = None
    try:
        with store.database.writing() as connection:
            cursors.read_joined(connection, store.journal)
            version = sync.lock(store, connection) + 1
            edit = Edit(store, connection, operator)
            yield edit
            before_commit()
            ready = edit
            if edit.changed:
                sync.announce(store, connection, edit.changed, edit.commands)
    except (RedisError, DBAPIError) as error:
        if ready and (ready.commands or getattr(error, "connection_invalidated", False)):
            raise Refusal("OUTCOME_UNKNOWN", "the change was cut short; send it again") from error
        raise
    # Cached at once, so that they can trade while the database is away. The change stands anyway.
    with suppress(RedisError):
        store.directory.remember_all(edit.changed, version)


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


def search(
    connection: Connection, window: Window, q: str, only_frozen: bool = False
) -> Iterable[Any]:
    """Exact matches first, by id, address and name, and then the newest. `place` is the cursor."""
    texts, q = users.c["folded_id", "email", "folded_name"], q.strip().casefold()
    found = [text.contains(q, autoescape=True) for text in texts]
    # A rank is worth more than any user's number, so one integer holds the whole order.
    ranks = [(text == q, (len(texts) - index) << 48) for index, text in enumerate(texts)]
    place = case(*ranks, else_=0) + users.c.number if q else users.c.number
    query = _SELECT_LISTED.add_columns(place.label("place")).where(or_(*found))
    if only_frozen:
        frozen = select(tables.balances.c.user_id).filter_by(withdrawals_frozen=True)
        query = query.where(users.c.id.in_(frozen))
    return connection.execute(window.of(query, place))


def listed(connection: Connection, user_id: str) -> Any:
    """One user, as `search` gives them."""
    row = connection.execute(_SELECT_LISTED.where(users.c.folded_id == user_id.lower())).first()
    if row is None:
        raise no_such_user(user_id)
    return row


def names_of(connection: Connection, user_ids: Iterable[str]) -> defaultdict[str, str]:
    query = select(users.c.id, users.c.name).where(users.c.id.in_(set(user_ids)))
    return defaultdict(str, connection.execute(query).tuples().all())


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
