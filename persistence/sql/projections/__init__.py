"""Tables that are worked out from the engine's rows. Those listed here have a task and a cursor."""

from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, delete, select

from engine.records import Market, Record, Trade
from persistence.sql import bulk, cursors, tables
from persistence.sql.projections import candles, search


class Projection(NamedTuple):
    name: str  # Of its cursor. Its task is UPDATE_<NAME>.
    table: Table
    source: type[Record]
    add: Callable[[Connection, list[Any]], None]  # Takes rows that follow those it has had.


PROJECTIONS = (
    Projection("candles", candles.table, Trade, candles.add_trades),
    Projection("search", search.table, Market, search.index),
)


def fill(connection: Connection, projection: Projection) -> None:
    """Work it out afresh from the rows that SQL has, and go on from the orders' cursor."""
    cursor, source = cursors.read(connection)["orders"], tables.OF_RECORD[projection.source]
    query = select(source).order_by(*source.primary_key)
    if source is tables.trades:  # The one table that can be ahead of that cursor.
        query = query.where(source.c.id <= cursor.totals.last_posting_id)
    connection.execute(delete(projection.table))
    rows = bulk.stream(connection, projection.source, query)
    while page := list(islice(rows, bulk.PAGE_ROWS)):
        projection.add(connection, page)
    cursors.put(connection, projection.name, cursor)


def fill_new(connection: Connection) -> None:
    """Also forgets any that is gone, whose cursor would keep the journal from being trimmed."""
    steps = ("trades", "orders", *(projection.name for projection in PROJECTIONS))
    connection.execute(delete(tables.cursors).where(tables.cursors.c.step.not_in(steps)))
    known = cursors.read(connection)
    for projection in PROJECTIONS:
        if projection.name not in known:
            fill(connection, projection)
