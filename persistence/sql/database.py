"""Reaching SQLite or PostgreSQL, with the two kinds of transaction that the exchange uses."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from persistence.settings import SetupError

LOCK_WAIT_S = 10
OLDEST_SQLITE = (3, 35)  # For RETURNING.


class Database:
    def __init__(self, url: str) -> None:
        self.engine = _open(url)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._file = Path(self.engine.url.database or "") if self.is_sqlite else None
        self._inode: int | None = None

    def create_file(self) -> None:
        if self._file and not self._file.exists():
            try:
                self._file.touch(0o600)
            except OSError as error:
                raise SetupError(f"cannot create {self._file}: {error.strerror}") from None

    def require_fit(self) -> None:
        """Refuse a database that would fail only later, on some query or some text."""
        if self.is_sqlite:
            if sqlite3.sqlite_version_info < OLDEST_SQLITE:
                raise SetupError(
                    f"this Python has SQLite {sqlite3.sqlite_version}, and Oddsmith needs "
                    f"{'.'.join(map(str, OLDEST_SQLITE))} or later; upgrade it, or use PostgreSQL"
                )
            return
        with self.reading() as connection:
            encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
        if encoding not in ("UTF8", "SQL_ASCII"):  # The latter stores any bytes as they come.
            raise SetupError(
                f"the database's encoding is {encoding}, which cannot hold all text; make one with "
                "`createdb --encoding=UTF8 --locale=C --template=template0 NAME`"
            )

    def _follow_file(self) -> None:
        """Open connections would go on writing to a file that was deleted or replaced."""
        if self._file is None:
            return
        inode = self._file.stat().st_ino if self._file.exists() else None
        if inode != self._inode:
            self.engine.dispose()
            self._inode = inode
        if inode is None:
            raise SetupError(
                f"the database {self._file} is missing. If it was lost, run `oddsmith restore "
                "BACKUP`; for a new exchange, run `oddsmith migrate`."
            )

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Every query inside sees one snapshot."""
        self._follow_file()
        with self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """On disk by the time the block is left."""
        self._follow_file()
        with self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # The idle limit ends the transaction of a frozen process, and frees its locks.
                connection.exec_driver_sql(
                    "SET LOCAL synchronous_commit = on;"
                    f"SET LOCAL lock_timeout = '{LOCK_WAIT_S}s';"
                    f"SET LOCAL idle_in_transaction_session_timeout = '{LOCK_WAIT_S}s'"
                )
            yield connection


def _open(text: str) -> Engine:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise SetupError(
            "set DATABASE_URL to sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME"
        ) from None
    # Parameters stay out of errors, and so out of logs: some are password hashes.
    options = {"hide_parameters": True, "pool_size": 8, "max_overflow": 16, "pool_timeout": 3}
    if url.get_backend_name() in ("postgres", "postgresql"):
        return create_engine(
            url.set(drivername="postgresql+psycopg2"),
            pool_pre_ping=True,
            client_encoding="utf8",  # Otherwise a server in SQL_ASCII makes the driver refuse "ü".
            connect_args={"connect_timeout": 2, "keepalives_idle": 10, "tcp_user_timeout": 10_000},
            **options,
        )
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise SetupError("DATABASE_URL must name a SQLite file or a PostgreSQL database")
    # The driver otherwise searches for a way to store each None and bool, which costs more than
    # the rest of the row. These store them as it would, at once.
    sqlite3.register_adapter(bool, int)
    sqlite3.register_adapter(type(None), {None: None}.get)
    engine = create_engine(url, connect_args={"timeout": LOCK_WAIT_S}, **options)
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _prepare_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # The driver would begin transactions only at a write.
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA cache_size = -32768")
    # Index pages are written again and again; fewer checkpoints copy them fewer times.
    connection.execute("PRAGMA wal_autocheckpoint = 10000")
