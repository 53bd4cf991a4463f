"""Storing the messages of the depth streams, and forgetting old ones.

Any past book is the last whole book before it, and the short run of messages in between.
"""

from collections import defaultdict
from collections.abc import Iterable

import msgspec
from sqlalchemy import Connection, delete, func, select

from engine.records import DepthMessage
from persistence.sql import bulk, tables
from persistence.sql.database import Database

table = tables.past_books
ROWS_PER_DELETE = 5000


def save(connection: Connection, messages: Iterable[DepthMessage]) -> None:
    """One row for each market, and a new one from each whole book on."""
    runs: defaultdict[str, list[list[DepthMessage]]] = defaultdict(list)
    for message in messages:
        theirs = runs[message.market]
        if message.whole_book or not theirs:
            theirs.append([])
        theirs[-1].append(message)
    if rows := [_row(run) for theirs in runs.values() for run in theirs]:
        bulk.insert_tuples(connection, table, table.c.keys(), rows)


def forget_before(database: Database, time_ms: int) -> None:
    """Every book from then on can still be read. Each transaction is short, as trading goes on."""
    with database.reading() as connection:
        markets = tables.markets.c
        first_ms = select(func.min(table.c.first_ms)).where(table.c.market == markets.id)
        old = select(markets.id, markets.settled_ms).where(first_ms.scalar_subquery() < time_ms)
        ends = {
            market: _first_needed(connection, market, settled_ms, time_ms)
            for market, settled_ms in connection.execute(old).all()
        }
    for market, end in ends.items():
        while _forget_some(database, market, end):
            pass


def _row(run: list[DepthMessage]) -> tuple[object, ...]:
    first = run[0]
    whole_book = first.whole_book and msgspec.json.encode(first.whole_book).decode()
    messages = msgspec.json.encode([(each.seq, each.time_ms, each.bids, each.asks) for each in run])
    return first.market, first.seq, first.time_ms, whole_book, messages.decode()


def _first_needed(connection: Connection, market: str, settled_ms: int | None, time_ms: int) -> int:
    if settled_ms is not None and settled_ms < time_ms:
        return 2**63 - 1
    seqs = select(table.c.first_seq).filter_by(market=market)
    recent = seqs.where(table.c.first_ms >= time_ms).order_by(table.c.first_ms, table.c.first_seq)
    wholes = seqs.where(table.c.whole_book.is_not(None))
    if (first_recent := connection.scalar(recent.limit(1))) is not None:
        wholes = wholes.where(table.c.first_seq < first_recent)
    return connection.scalar(wholes.order_by(table.c.first_seq.desc()).limit(1)) or 0


def _forget_some(database: Database, market: str, end: int) -> bool:
    """Oldest first, so that a message which has lost its whole book has no older one to find."""
    doomed = select(table.c.first_seq).filter_by(market=market).where(table.c.first_seq < end)
    with database.reading() as connection:
        seqs = connection.scalars(doomed.order_by(table.c.first_seq).limit(ROWS_PER_DELETE)).all()
    if seqs:
        with database.writing() as connection:
            these = delete(table).filter_by(market=market).where(table.c.first_seq <= seqs[-1])
            connection.execute(these)
    return bool(seqs)
