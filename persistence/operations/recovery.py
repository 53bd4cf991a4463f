"""The one way a matcher gets its state: at first start, after a crash and on failover."""

import secrets
from collections.abc import Iterator
from sys import intern
from typing import Any

from sqlalchemy import Connection, select, text

from engine.records import Changes, Order, Totals, shared
from engine.rows import KINDS, merge, still_open
from persistence.redis import journal
from persistence.sql import bulk, cursors, tables
from persistence.sql.cursors import Cursor, NotJoined
from persistence.store import Store


def recover(store: Store) -> tuple[int, Changes, list[Order]]:
    """The journal's head, the whole open state at it, and the orders whose end SQL lacks.

    The caller holds the lease.
    """
    _introduce(store)
    # The journal is read before SQL, or a trim could remove entries that our snapshot lacks.
    progress = store.journal.progress()
    entries = dict(store.journal.entries(after=0))
    with store.database.reading() as connection:
        saved = cursors.read(connection)
        cursors.check_join(progress, progress, saved)
        cursor = saved["orders"]
        snapshot = open_state(connection, cursor.totals)

    wanted = range(cursor.seq + 1, progress.head + 1)
    if not all(seq in entries for seq in wanted):
        raise NotJoined(f"Redis lacks some of the entries after {cursor.seq}")
    newer = [journal.decode(entries[seq]) for seq in wanted]
    ended = [order for entry in newer for order in entry.orders if order.status != "open"]
    return progress.head, still_open(merge([snapshot, *newer])) if newer else snapshot, ended


def require_joined(store: Store) -> None:
    """Check, while trading may go on, that the journal carries on from the database."""
    with store.database.reading() as connection:
        cursors.read_joined(connection, store.journal)


def _introduce(store: Store) -> None:
    """Give a new Redis and a new database one name, so that each can tell if the other is lost."""
    with store.database.reading() as connection:
        if cursors.read(connection)["orders"].lineage is not None:
            return
    progress = store.journal.progress()
    if progress.head:
        raise NotJoined(f"Redis is at entry {progress.head} and the database is new")
    lineage = progress.lineage or secrets.token_hex(8)
    store.journal.start(lineage)
    with store.database.writing() as connection:
        if cursors.read(connection)["orders"].lineage is None:
            cursors.set_all(connection, Cursor(lineage, 0, Totals()))


def open_state(connection: Connection, totals: Totals) -> Changes:
    state = Changes(totals)
    for record, kind in KINDS.items():
        if record.storage.open_when is not None:
            query = select(tables.OF_RECORD[record]).where(text(tables.is_open(record)))
            rows: Iterator[Any] = bulk.stream(connection, record, query)
            kind.rows_in(state).extend(map(_compact, rows) if record is Order else rows)
    return state


def _compact(order: Order) -> Order:
    """Share values between rows as they are read, before their copies can pile up."""
    order.user_id, order.market = intern(order.user_id), intern(order.market)
    order.price = shared(order.price)
    order.created_ms, order.updated_ms = shared(order.created_ms), shared(order.updated_ms)
    if order.priority == order.id:
        order.priority = order.id  # One integer object in place of two equal ones.
    return order
