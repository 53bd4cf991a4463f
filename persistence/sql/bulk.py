"""Moving many of the engine's records in and out of SQL, as plain tuples."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import msgspec
from sqlalchemy import Connection, Executable, Table

from engine.records import Record

R = TypeVar("R", bound=Record)

PAGE_ROWS = 20_000
# PostgreSQL allows one jsonb value 256 MB, and it is a few times larger than its text.
MAX_JSON_BYTES = 16_000_000


def save(connection: Connection, table: Table, rows: Sequence[Record]) -> None:
    """Write rows of one kind, in the way that it declares."""
    if not rows or rows[0].storage.is_append_only:
        insert(connection, table, rows)
        return
    unchanging = {*rows[0].storage.key, *rows[0].storage.fixed}
    changing = (name for name in rows[0].__struct_fields__ if name not in unchanging)
    upsert(connection, table, rows, {name: f'excluded."{name}"' for name in changing})


def insert(connection: Connection, table: Table, rows: Collection[Record]) -> None:
    _write(connection, table, rows, "")


def upsert(
    connection: Connection, table: Table, rows: Collection[Record], updates: Mapping[str, str]
) -> None:
    """Insert rows, or set `updates` (column: SQL) on those that exist."""
    key = ", ".join(f'"{column.name}"' for column in table.primary_key)
    changes = ", ".join(f'"{name}" = {value}' for name, value in updates.items())
    action = f"UPDATE SET {changes}" if changes else "NOTHING"
    _write(connection, table, rows, f"ON CONFLICT ({key}) DO {action}")


def read(connection: Connection, record: type[R], query: Executable) -> list[R]:
    return _convert(connection.execute(query), record)


def stream(connection: Connection, record: type[R], query: Executable) -> Iterator[R]:
    """Like `read`, holding only one page in memory."""
    result = connection.execute(query.execution_options(yield_per=PAGE_ROWS))
    for page in result.partitions():
        yield from _convert(page, record)


def _convert(rows: Iterable[Iterable[Any]], record: type[R]) -> list[R]:
    shape: Any = list[record]  # type: ignore[valid-type]
    converted: list[R] = msgspec.convert(list(map(tuple, rows)), shape)
    return converted


def _write(connection: Connection, table: Table, rows: Collection[Record], conflict: str) -> None:
    if rows:
        names = next(iter(rows)).__struct_fields__
        insert_tuples(connection, table, names, list(map(msgspec.structs.astuple, rows)), conflict)


def insert_tuples(
    connection: Connection,
    table: Table,
    names: Sequence[str],
    rows: list[tuple[Any, ...]],
    conflict: str = "",
) -> None:
    """Goes past SQLAlchemy's handling of each value, which costs more than the insert itself."""
    columns = ", ".join(f'"{name}"' for name in names)
    into = f"INSERT INTO {table.name} ({columns})"
    if connection.dialect.name == "sqlite":
        marks = ", ".join("?" * len(names))
        connection.exec_driver_sql(f"{into} VALUES ({marks}) {conflict}", rows)
        return
    # psycopg2 would send one statement for each row; one JSON array is many times faster.
    values = ", ".join(
        f"(row->>{index})::{table.c[name].type.compile(connection.dialect)}"
        for index, name in enumerate(names)
    )
    statement = f"{into} SELECT {values} FROM jsonb_array_elements(%s) AS row {conflict}"
    for start in range(0, len(rows), PAGE_ROWS):
        for array in _json_arrays(rows[start : start + PAGE_ROWS]):
            connection.exec_driver_sql(statement, (array.decode(),))


def _json_arrays(rows: list[tuple[Any, ...]]) -> Iterator[bytes]:
    array = msgspec.json.encode(rows)
    if len(array) <= MAX_JSON_BYTES or len(rows) == 1:
        yield array
        return
    size = max(len(rows) * MAX_JSON_BYTES // len(array) // 2, 1)
    for start in range(0, len(rows), size):
        yield from _json_arrays(rows[start : start + size])
