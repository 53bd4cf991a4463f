"""The one way a matcher gets its state: at first start, after a crash and on failover."""

import secrets
from sys import intern

from sqlalchemy import Connection, literal_column, select, text

from engine.records import Balance, Changes, Market, Order, Position, Stats, Totals, shared
from persistence.redis import journal
from persistence.sql import bulk, cursors, tables
from persistence.sql.catch_up import merge
from persistence.sql.cursors import BrokenHistory, Cursor
from persistence.store import Store

# Spelled as in the partial indexes, which a bound parameter would keep SQLite from using.
IS_OPEN = tables.orders.c.status == literal_column("'open'")
IS_UNSETTLED = text("NOT settled")


def recover(store: Store) -> tuple[int, Changes]:
    """The journal's head and the whole open state at it. The caller holds the lease."""
    _introduce(store)
    # The journal is read before SQL, or a trim could remove entries that our snapshot lacks.
    position = store.journal.position()
    entries = dict(store.journal.entries(after=0))
    with store.database.reading() as connection:
        saved = cursors.read(connection)
        cursors.check_join(position, position, saved)
        cursor = saved["orders"]
        snapshot = open_state(connection, cursor.totals)

    wanted = range(cursor.seq + 1, position.head + 1)
    if not all(seq in entries for seq in wanted):
        raise BrokenHistory(f"Redis lacks some of the entries after {cursor.seq}")
    newer = [journal.decode(entries[seq]) for seq in wanted]
    if not newer:
        return position.head, snapshot
    state = merge([snapshot, *newer])
    state.orders = [order for order in state.orders if order.status == "open"]
    state.positions = [held for held in state.positions if not held.settled]
    return position.head, state


def require_joined(store: Store) -> None:
    """Check, while trading may go on, that the journal carries on from the database."""
    with store.database.reading() as connection:
        cursors.read_joined(connection, store.journal)


def _introduce(store: Store) -> None:
    """Give a new Redis and a new database one name, so that each can tell if the other is lost."""
    with store.database.reading() as connection:
        if cursors.read(connection)["orders"].history is not None:
            return
    position = store.journal.position()
    if position.head:
        raise BrokenHistory(f"Redis is at entry {position.head} and the database is new")
    history = position.history or secrets.token_hex(8)
    store.journal.start(history)
    with store.database.writing() as connection:
        if cursors.read(connection)["orders"].history is None:
            cursors.set_all(connection, Cursor(history, 0, Totals()))


def open_state(connection: Connection, totals: Totals) -> Changes:
    open_orders = select(tables.orders).where(IS_OPEN)
    return Changes(
        totals=totals,
        markets=bulk.read(connection, Market, select(tables.markets)),
        stats=bulk.read(connection, Stats, select(tables.market_stats)),
        balances=list(bulk.stream(connection, Balance, select(tables.balances))),
        positions=list(
            bulk.stream(connection, Position, select(tables.positions).where(IS_UNSETTLED))
        ),
        orders=list(map(_compact, bulk.stream(connection, Order, open_orders))),
    )


def _compact(order: Order) -> Order:
    """Share values between rows as they are read, before their copies can pile up."""
    order.user_id, order.market = intern(order.user_id), intern(order.market)
    order.price = shared(order.price)
    order.created_ms, order.updated_ms = shared(order.created_ms), shared(order.updated_ms)
    if order.priority == order.id:
        order.priority = order.id
    return order
