"""What anyone may read from SQL: markets and events, their old texts, and past prices."""

from collections import defaultdict
from datetime import datetime
from operator import attrgetter, itemgetter
from typing import Any

from sqlalchemy import Column, Connection, Select, func, select

from engine.errors import no_such
from engine.money import price_number
from engine.public import listings, replies
from engine.records import Event, Market, MarketStatus, Revision, Stats, Trade
from persistence.reads.paging import Page, Window
from persistence.sql import blocks, bulk, tables
from persistence.sql.projections import candles, search


class Candle(replies.Payload):
    start: datetime
    open: float
    high: float
    low: float
    close: float
    volume: int


def markets(
    connection: Connection, window: Window, event: str | None = None, **filters: Any
) -> Page[listings.Market]:
    query = filtered(select(tables.markets), **filters)
    if event:
        require_event(connection, event)
        query = query.where(tables.markets.c.event == event)
    rows = with_stats(connection, window.of(query, tables.markets.c.number))
    return window.page(rows, lambda row: row[0].number, lambda row: listings.market(*row))


def events(connection: Connection, window: Window, **filters: Any) -> Page[listings.Event]:
    """Those of which any market passes the filters."""
    table, markets = tables.events, tables.markets
    query = select(table).where(table.c.id.in_(filtered(select(markets.c.event), **filters)))
    rows = with_outcomes(connection, window.of(query, table.c.number))
    return window.page(rows, itemgetter(0), itemgetter(1))


def with_outcomes(connection: Connection, query: Select[Any]) -> list[tuple[int, listings.Event]]:
    """The events that the query finds, each after its number."""
    rows, markets = bulk.read(connection, Event, query), tables.markets
    theirs = select(markets).where(markets.c.event.in_([row.id for row in rows]))
    outcomes = defaultdict(list)
    for market, stats in with_stats(connection, theirs.order_by(markets.c.number)):
        outcomes[market.event].append((market, stats))
    return [(row.number, listings.event(row, outcomes[row.id])) for row in rows]


def revisions(
    connection: Connection, window: Window, market: str | None = None, event: str | None = None
) -> Page[listings.Revision]:
    require_question(connection, market, event)
    table = tables.revisions
    query = select(*table.c[Revision.__struct_fields__]).filter_by(market=market, event=event)
    rows = bulk.read(connection, Revision, window.of(query, table.c.revision))
    return window.page(rows, attrgetter("revision"), listings.revision)


def filtered(
    query: Select[Any], status: MarketStatus | None = None, q: str = "", tag: str | None = None
) -> Select[Any]:
    if status:
        query = query.where(tables.markets.c.status == status)
    if q.strip():
        query = query.where(search.matches(q))
    return query.where(search.has_tag(tag)) if tag else query


def with_stats(connection: Connection, query: Select[Any]) -> list[tuple[Market, Stats]]:
    listed = tables.market_stats.c.market.in_(query.with_only_columns(tables.markets.c.id))
    stats = bulk.read(connection, Stats, select(tables.market_stats).where(listed))
    stats_of = {row.market: row for row in stats}
    return [(row, stats_of[row.id]) for row in bulk.read(connection, Market, query)]


def trades(connection: Connection, market: str, window: Window) -> Page[replies.Trade]:
    require_market(connection, market)
    query = select(tables.trades).filter_by(market=market)
    rows = window.read(connection, Trade, query, blocks.TRADES)
    return window.page(rows, attrgetter("id"), replies.trade)


def price_candles(
    connection: Connection, market: str, window: Window, interval: str = "1m"
) -> Page[Candle]:
    require_market(connection, market)
    query = select(candles.table).filter_by(market=market, length_ms=candles.LENGTHS_MS[interval])
    starts = candles.table.c.start_ms
    rows = bulk.read(connection, candles.Candle, window.of(window.during(query, starts), starts))

    def show(row: candles.Candle) -> Candle:
        opened, high, low, closed = map(price_number, (row.open, row.high, row.low, row.close))
        return Candle(replies.moment(row.start_ms), opened, high, low, closed, row.volume)

    return window.page(rows, attrgetter("start_ms"), show)


def has_market(connection: Connection, market: str) -> bool:
    return connection.scalar(select(tables.markets.c.number).filter_by(id=market)) is not None


def require_market(connection: Connection, market: str) -> None:
    _require(connection, "market", tables.markets.c.id, market)


def require_event(connection: Connection, event: str) -> None:
    _require(connection, "event", tables.events.c.id, event)


def require_question(connection: Connection, market: str | None, event: str | None) -> None:
    if market:
        require_market(connection, market)
    elif event:
        require_event(connection, event)


def _require(connection: Connection, kind: str, ids: Column[str], name: str) -> None:
    if connection.scalar(select(ids).where(ids == name)) is None:
        alike = connection.scalar(select(ids).where(func.lower(ids) == name.lower()))
        raise no_such(kind, name, alike)
