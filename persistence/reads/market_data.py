"""What anyone may read from SQL: the list of markets, their trades and their candles."""

from datetime import datetime
from operator import attrgetter

from sqlalchemy import Connection, func, select

from engine.errors import no_such_market
from engine.money import price_number
from engine.public import replies
from engine.records import Market, MarketStatus, Stats, Trade
from persistence.reads.paging import Page, Window
from persistence.sql import bulk, tables
from persistence.sql.projections import candles, search


class Candle(replies.Payload):
    start: datetime
    open: float
    high: float
    low: float
    close: float
    volume: int


def markets(
    connection: Connection, window: Window, status: MarketStatus | None = None, q: str = ""
) -> Page[replies.Market]:
    """Markets whose id, title or description holds each word of `q`."""
    table = tables.markets
    query = select(table).filter_by(status=status) if status else select(table)
    if q.strip():
        query = query.where(search.matches(q))
    rows = bulk.read(connection, Market, window.of(query, table.c.number))
    listed = tables.market_stats.c.market.in_([row.id for row in rows])
    stats = bulk.read(connection, Stats, select(tables.market_stats).where(listed))
    stats_of = {row.market: row for row in stats}
    return window.page(
        rows, attrgetter("number"), lambda row: replies.market(row, stats_of[row.id])
    )


def trades(connection: Connection, market: str, window: Window) -> Page[replies.Trade]:
    require_market(connection, market)
    query = window.of(select(tables.trades).filter_by(market=market), tables.trades.c.id)
    return window.page(bulk.read(connection, Trade, query), attrgetter("id"), replies.trade)


def price_candles(
    connection: Connection, market: str, window: Window, interval: str = "1m"
) -> Page[Candle]:
    require_market(connection, market)
    query = select(candles.table).filter_by(market=market, length_ms=candles.LENGTHS_MS[interval])
    rows = bulk.read(connection, candles.Candle, window.of(query, candles.table.c.start_ms))

    def show(row: candles.Candle) -> Candle:
        opened, high, low, closed = map(price_number, (row.open, row.high, row.low, row.close))
        return Candle(replies.moment(row.start_ms), opened, high, low, closed, row.volume)

    return window.page(rows, attrgetter("start_ms"), show)


def has_market(connection: Connection, market: str) -> bool:
    return connection.scalar(select(tables.markets.c.number).filter_by(id=market)) is not None


def require_market(connection: Connection, market: str) -> None:
    if not has_market(connection, market):
        ids = tables.markets.c.id
        alike = connection.scalar(select(ids).where(func.lower(ids) == market.lower()))
        raise no_such_market(market, alike)
