"""How far each writing step has got, and whether the journal carries on from there."""

from typing import NamedTuple

from msgspec.structs import asdict
from sqlalchemy import Connection, delete, insert, select, update

from engine.records import Totals
from persistence.redis.journal import Journal, Progress
from persistence.settings import SetupError
from persistence.sql import tables


class Cursor(NamedTuple):
    lineage: str | None  # None until the first matcher has started.
    seq: int
    totals: Totals


class NotJoined(SetupError):
    def __init__(self, cause: str) -> None:
        self.cause = cause
        super().__init__(
            f"The journal in Redis does not join up with the database: {cause}. If REDIS_URL or "
            "DATABASE_URL names the wrong server, correct it. If the database was lost, run "
            "`oddsmith restore BACKUP`. If Redis lost its data or the database was put back to an "
            "earlier time, run `oddsmith repair` to go on from what the database has."
        )


def read(connection: Connection) -> dict[str, Cursor]:
    return {
        step: Cursor(lineage, seq, Totals(*totals))
        for step, lineage, seq, *totals in connection.execute(select(tables.cursors))
    }


def read_joined(connection: Connection, journal: Journal) -> dict[str, Cursor]:
    """The cursors, checked against the journal. It must be the transaction's first read."""
    before, saved = journal.progress(), read(connection)
    if saved["orders"].lineage or before.head:  # Otherwise no matcher has started yet.
        check_join(before, journal.progress(), saved)
    return saved


def check_join(before: Progress, after: Progress, saved: dict[str, Cursor]) -> None:
    """Both move during trading, so the journal is read before the cursors and after them."""
    behind, ahead = min(c.seq for c in saved.values()), max(c.seq for c in saved.values())
    if after.lineage is None:
        raise NotJoined(f"Redis has no journal and the database is at entry {ahead}")
    if saved["orders"].lineage is None:
        raise NotJoined(f"Redis is at entry {before.head} and the database is new")
    if after.lineage != saved["orders"].lineage:
        raise NotJoined("they belong to different exchanges, or to one before its repair")
    if after.head < ahead:
        raise NotJoined(f"Redis ends at entry {after.head} and the database at {ahead}")
    if behind < before.saved:
        raise NotJoined(f"the database ends at {behind}; Redis starts after {before.saved}")


def advance(connection: Connection, step: str, old: Cursor, seq: int, totals: Totals) -> bool:
    """Move a cursor, unless another worker has moved it since `old` was read."""
    table = tables.cursors
    moved = connection.execute(
        update(table)
        .where(table.c.step == step, table.c.lineage == old.lineage, table.c.seq == old.seq)
        .values(seq=seq, **asdict(totals))
    )
    return moved.rowcount == 1


def put(connection: Connection, step: str, cursor: Cursor) -> None:
    connection.execute(delete(tables.cursors).filter_by(step=step))
    connection.execute(insert(tables.cursors).values(step=step, **_columns(cursor)))


def set_all(connection: Connection, cursor: Cursor) -> None:
    connection.execute(update(tables.cursors).values(_columns(cursor)))


def _columns(cursor: Cursor) -> dict[str, object]:
    return {"lineage": cursor.lineage, "seq": cursor.seq, **asdict(cursor.totals)}
