"""A backup is a SQLite file with the exchange's own tables, so migrations keep old ones usable."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, delete, func, inspect, select
from sqlalchemy.exc import DatabaseError

from persistence import bulk, catch_up, cursors, recovery, schema, tables
from persistence.cursors import Cursor
from persistence.database import Database
from persistence.settings import SetupError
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
            cursor = cursors.read(copy)["orders"]
        draft.replace(path)
    return cursor


def restore(store: Store, path: Path) -> Cursor:
    """Fill an empty database from a backup. Redis will then most often need `repair`."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        # A copy, so that migrating it leaves the backup as it was.
        _opened(shutil.copyfile(path, Path(scratch) / "backup.db"), path) as backup,
    ):
        schema.migrate(store.database)
        with backup.reading() as source, store.database.writing() as target:
            if cursors.read(target)["orders"].seq or target.scalar(select(tables.users.c.id)):
                raise SetupError(
                    "this database holds an exchange; restore into a new data folder or an "
                    "empty database"
                )
            _copy(source, target)
            return cursors.read(target)["orders"]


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
    target.execute(delete(tables.cursors))
    for table in tables.metadata.sorted_tables:
        rows = source.execute(select(table).execution_options(yield_per=bulk.PAGE_ROWS))
        for page in rows.partitions():
            bulk.insert_tuples(target, table, table.c.keys(), list(map(tuple, page)))
        serial = table.autoincrement_column
        if serial is not None and target.dialect.name == "postgresql":
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(select(func.setval(sequence, func.max(serial))))
