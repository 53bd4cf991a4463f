"""A market's chance over time, whatever moved it."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Select, func, select

from engine.money import RATE_UNIT
from engine.public import replies
from engine.records import Forecast
from persistence.reads import market_data
from persistence.reads.paging import Page, Window
from persistence.sql import bulk, tables
from persistence.sql.projections.candles import LENGTHS_MS

table = tables.forecasts


class Chance(replies.Payload):
    time: datetime
    chance: float | None
    is_open: bool


def over_time(
    connection: Connection, market: str, window: Window, interval: str | None = None
) -> Page[Chance]:
    """The last of each interval, or of each millisecond. A cursor is an interval's number."""
    market_data.require_market(connection, market)
    length_ms = LENGTHS_MS[interval] if interval else 1
    if interval:
        rows = _last_of_each(connection, market, window, length_ms)
    else:
        ids = window.during(select(func.max(table.c.id)).filter_by(market=market), table.c.time_ms)
        ids = window.of(ids.group_by(table.c.time_ms), table.c.time_ms)
        rows = iter(bulk.read(connection, Forecast, _in_order(window).where(table.c.id.in_(ids))))
    return window.page(rows, lambda row: row.time_ms // length_ms, _show)


def _in_order(window: Window) -> Select[Any]:
    keys = table.c.time_ms, table.c.id
    rows = select(*table.c[Forecast.__struct_fields__])
    return rows.order_by(*(key.desc() if window.is_newest_first else key for key in keys))


def _last_of_each(
    connection: Connection, market: str, window: Window, length_ms: int
) -> Iterator[Forecast]:
    """It hops along the index, since one interval of a busy market can hold a great many."""

    def first(order: Window, start_ms: int, end_ms: int) -> Forecast | None:
        rows = _in_order(order).filter_by(market=market).limit(1)
        rows = rows.where(table.c.time_ms.between(start_ms, end_ms - 1))
        return next(iter(bulk.read(connection, Forecast, rows)), None)

    start_ms, end_ms, number = window.from_ms or 0, window.to_ms or 2**62, window.cursor
    while True:
        if number is not None and window.is_newest_first:
            end_ms = min(end_ms, number * length_ms)
        elif number is not None:
            start_ms = max(start_ms, (number + 1) * length_ms)
        if start_ms >= end_ms or (row := first(window, start_ms, end_ms)) is None:
            return
        number = row.time_ms // length_ms
        if not window.is_newest_first:
            row = first(Window(), start_ms, min(end_ms, (number + 1) * length_ms)) or row
        yield row


def _show(row: Forecast) -> Chance:
    chance = None if row.chance is None else row.chance / RATE_UNIT
    return Chance(replies.moment(row.time_ms), chance, row.is_open)
