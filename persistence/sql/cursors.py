"""How far each writing step has got, and whether the journal carries on from there."""

from typing import Literal, NamedTuple

from msgspec.structs import asdict
from sqlalchemy import Connection, select, update

from engine.records import Totals
from persistence.redis.journal import Journal, JournalState
from persistence.settings import SetupError
from persistence.sql import tables

Step = Literal["trades", "candles", "orders"]


class Cursor(NamedTuple):
    history: str | None  # None until the first matcher has started.
    seq: int
    totals: Totals


class BrokenHistory(SetupError):
    def __init__(self, cause: str) -> None:
        self.cause = cause
        super().__init__(
            f"The journal in Redis does not join up with the database: {cause}. If REDIS_URL or "
            "DATABASE_URL names the wrong server, correct it. If the database was lost, run "
            "`oddsmith restore BACKUP`. If Redis lost its data or the database was put back to an "
            "earlier time, run `oddsmith repair` to go on from what the database has."
        )


def read(connection: Connection) -> dict[Step, Cursor]:
    return {
        step: Cursor(history, seq, Totals(*totals))
        for step, history, seq, *totals in connection.execute(select(tables.cursors))
    }


def read_joined(connection: Connection, journal: Journal) -> dict[Step, Cursor]:
    """The cursors, checked against the journal. It must be the transaction's first read."""
    before, saved = journal.position(), read(connection)
    if saved["orders"].history or before.head:  # Otherwise no matcher has started yet.
        check_join(before, journal.position(), saved)
    return saved


def check_join(before: JournalState, after: JournalState, saved: dict[Step, Cursor]) -> None:
    """Both move during trading, so the journal is read before the cursors and after them."""
    behind, ahead = min(c.seq for c in saved.values()), max(c.seq for c in saved.values())
    if after.history is None:
        raise BrokenHistory(f"Redis has no journal and the database is at entry {ahead}")
    if saved["orders"].history is None:
        raise BrokenHistory(f"Redis is at entry {before.head} and the database is new")
    if after.history != saved["orders"].history:
        raise BrokenHistory("they belong to different exchanges, or to one before its repair")
    if after.head < ahead:
        raise BrokenHistory(f"Redis ends at entry {after.head} and the database at {ahead}")
    if behind < before.saved:
        raise BrokenHistory(f"the database ends at {behind}; Redis starts after {before.saved}")


def advance(connection: Connection, step: Step, old: Cursor, seq: int, totals: Totals) -> bool:
    """Move a cursor, unless another worker has moved it since `old` was read."""
    table = tables.cursors
    moved = connection.execute(
        update(table)
        .where(table.c.step == step, table.c.history == old.history, table.c.seq == old.seq)
        .values(seq=seq, **asdict(totals))
    )
    return moved.rowcount == 1


def set_all(connection: Connection, cursor: Cursor) -> None:
    values = {"history": cursor.history, "seq": cursor.seq, **asdict(cursor.totals)}
    connection.execute(update(tables.cursors).values(values))
