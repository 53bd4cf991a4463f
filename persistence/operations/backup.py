"""A backup is a SQLite file with the exchange's own tables, so migrations keep old ones usable."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import URL, Connection, delete, func, inspect, select, update
from sqlalchemy.exc import DatabaseError

from engine.records import is_user
from persistence import kept
from persistence.accounts import invitations, sync, users
from persistence.accounts.cache import SELECT_KEYS, Key
from persistence.operations import recovery
from persistence.redis import inbox, journal
from persistence.settings import SetupError
from persistence.sql import bulk, catch_up, cursors, schema, tables
from persistence.sql.cursors import Cursor
from persistence.sql.database import Database
from persistence.store import Store


def back_up(store: Store, path: Path) -> Cursor:
    """Save everything that has run so far. Returns the entry at which the backup stands."""
    if path.exists():
        raise SetupError(f"{path} exists; name a new file")
    schema.require_current(store.database)
    recovery.require_joined(store)
    catch_up.drain(store)
    try:
        scratch = tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}-")
    except OSError as error:
        raise SetupError(f"cannot write in {path.parent}: {error.strerror}") from None
    with scratch:
        draft = Path(scratch.name) / "backup.db"
        draft.touch(0o600)
        with _opened(draft) as target, store.database.reading() as source, target.writing() as copy:
            _copy(source, copy)
            if store.settings.members_only:  # No web process need have run since it was told.
                copy.execute(update(tables.exchange).values(members_only=True))
            cursor = cursors.read(copy)["orders"]
        draft.replace(path)
    return cursor


@contextmanager
def reading(path: Path) -> Iterator[Connection]:
    """A backup in today's format. It is a copy, so that migrating leaves the file as it was."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        _opened(shutil.copyfile(path, Path(scratch) / "backup.db"), path) as backup,
        backup.reading() as connection,
    ):
        yield connection


class Restored(NamedTuple):
    cursor: Cursor
    settings: kept.Kept
    operators: list[str]
    keys: list[Key]
    remade_users: list[str]
    once_suspended: list[str]  # Those whom Redis has seen suspended, and the backup has not.
    revoked_invitations: int


def restore(store: Store, backup: Connection) -> Restored:
    """Fill an empty database from a backup. Redis will then most often need `repair`."""
    schema.migrate(store.database)
    with store.database.writing() as target:
        if cursors.read(target)["orders"].seq or target.scalar(select(tables.users.c.id)):
            raise SetupError(
                "this database holds an exchange; restore into a new data folder or an "
                "empty database"
            )
        if kept.in_redis(store.redis).demo and not kept.in_sql(backup).demo:
            raise SetupError("this Redis holds a demo, and the backup is of a real exchange")
        _copy(backup, target)
        # Nobody can tell which of the sessions had been signed out since.
        target.execute(delete(tables.keys).where(tables.keys.c.kind == "session"))
        revoked = invitations.revoke_all(target, store.clock.now_ms())  # Or which were used.
        cursor = cursors.read(target)["orders"]
        remade = _remake_users(store, target, cursor)
        once_suspended = sync.once_suspended(store, target)
        sync.reset(store, target)
        operators = select(tables.users.c.id).filter_by(role="operator").order_by("id")
        working = SELECT_KEYS.where(~tables.keys.c.revoked).order_by("user_id", "id")
        settings = kept.in_force(store, kept.in_sql(target), kept.in_redis(store.redis))
        target.execute(update(tables.exchange).values(settings._asdict()))
        return Restored(
            cursor,
            settings,
            list(target.scalars(operators)),
            bulk.read(target, Key, working),
            remade,
            once_suspended,
            revoked,
        )


def _remake_users(store: Store, target: Connection, cursor: Cursor) -> list[str]:
    """Redis may hold the cash of users made since the backup. Nobody else may take their ids."""
    if store.journal.progress().lineage != cursor.lineage:
        return []
    entries = (journal.decode(entry) for _, entry in store.journal.entries(after=cursor.seq))
    owners = {balance.user_id for entry in entries for balance in entry.balances}
    owners |= {command.user_id for command, _ in store.inbox.oldest(store.redis.llen(inbox.KEY))}
    taken = set(target.scalars(select(tables.users.c.folded_id)))
    lost = sorted({o.lower(): o for o in owners if is_user(o) and o.lower() not in taken}.values())
    edit = users.Edit(store, target, None)
    for user_id in lost:
        edit.create_user(user_id, None, "trader")
    return lost


@contextmanager
def _opened(path: Path, original: Path | None = None) -> Iterator[Database]:
    database = Database(URL.create("sqlite", database=str(path)).render_as_string())
    try:
        if original and not _holds_exchange(database):
            raise SetupError(f"{original} is not an Oddsmith backup, or is damaged")
        schema.migrate(database)
        yield database
    finally:
        database.engine.dispose()


def _holds_exchange(database: Database) -> bool:
    try:
        with database.reading() as connection:
            is_sound = connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
            return is_sound and inspect(connection).has_table(tables.cursors.name)
    except DatabaseError:
        return False


def _copy(source: Connection, target: Connection) -> None:
    for table in tables.metadata.sorted_tables:
        target.execute(delete(table))  # A new database has a few rows.
        rows = source.execute(select(table).execution_options(yield_per=bulk.PAGE_ROWS))
        for page in rows.partitions():
            bulk.insert_tuples(target, table, table.c.keys(), list(map(tuple, page)))
        serial = table.autoincrement_column
        if serial is not None and target.dialect.name == "postgresql":
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(select(func.setval(sequence, func.max(serial))))
