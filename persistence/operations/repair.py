"""The way back when Redis and the database no longer join up: go on from the database."""

import secrets
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection, delete, func, select, text

from engine import receipts
from engine.public import replies
from engine.records import Movement, Order
from engine.rules.transfers import OffRamp, OnRamp
from persistence.accounts import sync
from persistence.clock import wall_ms
from persistence.operations import recovery
from persistence.redis import journal, lease, prefetch, user_views
from persistence.redis.redis_server import PAGE, delete_matching, write_all
from persistence.settings import SetupError
from persistence.sql import bulk, catch_up, cursors, projections, tables
from persistence.sql.cursors import Cursor, NotJoined
from persistence.store import Store

REBUILD_LEASE_MS = 600_000

_VIEW_PATTERNS = (
    user_views.FILL_LISTS,
    *(f"{prefix}*" for prefix in user_views.FILL_LIST_PREFIXES.values()),
    f"{user_views.ACTIVE_MARKETS_PREFIX}*",
)


class Damage(NamedTuple):
    cause: str
    last_entry: int  # The last that survives.
    last_time_ms: int
    trades_dropped: int  # Those that SQL has without the balances that go with them.
    entries_lost: int | None  # Unknown unless Redis still has this exchange's journal.


def assess(store: Store) -> Damage | None:
    try:
        recovery.require_joined(store)
    except NotJoined as broken:
        cause = broken.cause
    else:
        return None
    with store.database.reading() as connection:
        cursor = cursors.read(connection)["orders"]
        later = tables.trades.c.id > cursor.totals.last_posting_id
        trades = connection.execute(select(func.count()).where(later)).scalar_one()
    if cursor.lineage is None:
        raise SetupError("the database is empty; check DATABASE_URL, or use `oddsmith restore`")
    progress = store.journal.progress()
    is_known = progress.lineage == cursor.lineage and progress.head > cursor.seq
    lost = progress.head - cursor.seq if is_known else None
    return Damage(cause, cursor.seq, cursor.totals.time_ms, trades, lost)


def repair(store: Store) -> None:
    """Safe to run again if it is cut short: no matcher trades until its last step."""
    store.redis.delete(journal.STATE, lease.KEY)
    with store.database.writing() as connection:
        cursor = _rewind(connection)
    _rebuild_views(store)
    store.redis.unlink(
        prefetch.ORDER_RECEIPTS, prefetch.OLD_ORDER_RECEIPTS, prefetch.TRANSFER_RECEIPTS
    )
    with store.database.reading() as connection:
        for source in (_movement_receipts(connection), _order_receipts(connection)):
            while page := dict(islice(source, PAGE)):
                write_all(store.redis, prefetch.receipt_writes(page))
    store.journal.start(cursor.lineage or "", cursor.seq, cursor.totals.rows)


def refresh_views(store: Store) -> bool:
    """Rebuild the views of a sound exchange, unless a matcher is leading."""
    held = lease.Lease(store.redis, "repair", REBUILD_LEASE_MS)
    if not held.take():
        return False
    try:
        catch_up.drain(store)
        _rebuild_views(store)
    finally:
        held.release()
    return True


def _rewind(connection: Connection) -> Cursor:
    """Take every table back to the orders' cursor, and begin a new lineage there."""
    saved = cursors.read(connection)
    totals, trades = saved["orders"].totals, tables.trades
    connection.execute(delete(trades).where(trades.c.id > totals.last_posting_id))
    for projection in projections.PROJECTIONS:
        if saved[projection.name].seq != saved["orders"].seq:
            projections.fill(connection, projection)

    # Lost entries used ids and `seq`s that nothing records. No exchange issues a million a second,
    # so the time in microseconds is past them all, even after the same backup is restored twice.
    # If the last repair was by a clock that was ahead, a wide margin must do instead.
    last_used = max(totals.last_order_id, totals.last_posting_id)
    unused = wall_ms() * 1000 if wall_ms() * 1000 > last_used else last_used + 10**10
    cursor = Cursor(
        secrets.token_hex(8),
        saved["orders"].seq,
        replace(totals, last_order_id=unused, last_posting_id=unused, seq_base=unused),
    )
    cursors.set_all(connection, cursor)
    return cursor


def _rebuild_views(store: Store) -> None:
    with store.database.writing() as connection:
        sync.reset(store, connection)
    delete_matching(store.redis, *_VIEW_PATTERNS)
    with store.database.reading() as connection:
        open_orders = select(tables.orders.c.user_id, tables.orders.c.market).where(
            text(tables.is_open(Order))
        )
        counts = Counter((user_id, market) for user_id, market in connection.execute(open_orders))
    write_all(store.redis, user_views.active_market_writes(counts))


def _movement_receipts(connection: Connection) -> Iterator[tuple[str, bytes]]:
    query = select(tables.movements).where(tables.movements.c.txn_id.is_not(None))
    for row in bulk.stream(connection, Movement, query):
        txn_id = row.txn_id or ""
        kind = OnRamp if row.kind == "deposit" else OffRamp
        fingerprint = row.fingerprint
        if fingerprint is None:
            transfer = kind(row.user_id, abs(row.amount), txn_id, row.memo)
            fingerprint = receipts.fingerprint_of(transfer)
        if row.kind == "conversion":
            key = receipts.order_key(row.user_id, txn_id)
            yield key, receipts.encode(fingerprint, replies.converted(row))
        else:
            key = receipts.transfer_key(txn_id)
            yield key, receipts.encode(fingerprint, replies.transferred(row))


def _order_receipts(connection: Connection) -> Iterator[tuple[str, bytes]]:
    """SQL does not keep first replies, so these give each order as it stands, with no fills."""
    orders = tables.orders
    latest = select(orders).where(orders.c.fingerprint.is_not(None)).order_by(orders.c.id.desc())
    rows = bulk.read(connection, Order, latest.limit(journal.RECEIPTS_PER_GENERATION))
    for row in reversed(rows):
        receipt = receipts.encode(row.fingerprint or 0, replies.placed(row, []))
        yield receipts.order_key(row.user_id, row.client_order_id or ""), receipt
