"""The steps that bring SQL up to the journal.

Each step only says "catch up": it reads on from its cursor, and its transaction begins by
compare-and-setting that cursor. So a step that is lost, late or doubled does no harm.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

from sqlalchemy import Connection

from engine.records import Changes
from persistence.redis import journal, user_views
from persistence.redis.journal import TradesOnly
from persistence.sql import bulk, candles, cursors, search, tables
from persistence.sql.cursors import Cursor, Step
from persistence.store import Store

Entry = TypeVar("Entry", Changes, TradesOnly)

TRANSACTION_BYTES = 4_000_000

_ORDER_UPDATES = bulk.replacing(
    ("price", "quantity", "priority", "updated_ms", "filled", "status", "reason")
)


def save_trades(store: Store) -> int:
    def write(connection: Connection, entries: list[TradesOnly]) -> None:
        bulk.insert(connection, tables.trades, [row for entry in entries for row in entry.trades])

    return _run(store, "trades", journal.decode_trades, write)


def save_candles(store: Store) -> int:
    def write(connection: Connection, entries: list[TradesOnly]) -> None:
        candles.add_trades(connection, (row for entry in entries for row in entry.trades))

    return _run(store, "candles", journal.decode_trades, write)


def save_orders(store: Store) -> int:
    def write(connection: Connection, entries: list[Changes]) -> None:
        changes = merge(entries)
        bulk.upsert(connection, tables.markets, changes.markets)
        search.index(connection, changes.markets)
        bulk.upsert(connection, tables.market_stats, changes.stats)
        bulk.upsert(connection, tables.balances, changes.balances)
        bulk.upsert(connection, tables.positions, changes.positions)
        bulk.upsert(connection, tables.orders, changes.orders, _ORDER_UPDATES)
        bulk.insert(connection, tables.movements, changes.movements)
        bulk.insert(connection, tables.operator_actions, changes.actions)

    return _run(store, "orders", journal.decode, write)


def trim_fills(store: Store) -> None:
    cursor = _read_cursors(store)["trades"]
    if cursor.history:
        user_views.trim_fills(store.redis, cursor.history, cursor.totals.last_event_id)


def trim_journal(store: Store) -> None:
    cursor = min(_read_cursors(store).values(), key=lambda cursor: cursor.seq)
    if cursor.history:
        store.journal.trim(cursor.history, cursor.seq, cursor.totals.rows)


def drain(store: Store) -> None:
    """Save everything acknowledged so far, here and now, whether or not a worker is running."""
    head = store.journal.position().head
    while min(cursor.seq for cursor in _read_cursors(store).values()) < head:
        for step in (save_trades, save_candles, save_orders, trim_fills, trim_journal):
            step(store)


def merge(entries: list[Changes]) -> Changes:
    """One set of changes with the latest state of each row."""
    return Changes(
        totals=entries[-1].totals,
        markets=list({row.id: row for e in entries for row in e.markets}.values()),
        stats=list({row.market: row for e in entries for row in e.stats}.values()),
        balances=list({row.user_id: row for e in entries for row in e.balances}.values()),
        positions=list(
            {(row.user_id, row.market): row for e in entries for row in e.positions}.values()
        ),
        orders=list({row.id: row for e in entries for row in e.orders}.values()),
        trades=[row for e in entries for row in e.trades],
        movements=[row for e in entries for row in e.movements],
        actions=[row for e in entries for row in e.actions],
    )


def _read_cursors(store: Store) -> dict[Step, Cursor]:
    with store.database.reading() as connection:
        return cursors.read(connection)


def _run(
    store: Store,
    step: Step,
    decode: Callable[[bytes], Entry],
    write: Callable[[Connection, list[Entry]], None],
) -> int:
    """Save one transaction's worth of entries, and say how many that was."""
    with store.database.reading() as connection:
        everyone = cursors.read_joined(connection, store.journal)
    cursor = everyone[step]
    if cursor.history is None:
        return 0  # No matcher has started yet.

    # No other table is ever ahead of the trades, so the orders' cursor is a state to go back to.
    last = None if step == "trades" else everyone["trades"].seq
    entries = [
        decode(entry) for entry in _next_run(store.journal.entries(cursor.seq, last), cursor)
    ]
    if not entries:
        return 0
    with store.database.writing() as connection:
        seq, totals = cursor.seq + len(entries), entries[-1].totals
        if not cursors.advance(connection, step, cursor, seq, totals):
            return 0
        write(connection, entries)
    return len(entries)


def _next_run(entries: Iterable[tuple[int, bytes]], cursor: Cursor) -> Iterable[bytes]:
    """The entries that directly follow the cursor; a gap means another worker has passed us."""
    size = 0
    for expected, (seq, entry) in enumerate(entries, cursor.seq + 1):
        if seq != expected or size > TRANSACTION_BYTES:
            return
        size += len(entry)
        yield entry
