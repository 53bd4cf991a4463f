"""A user's past: orders, fills and positions."""

import heapq
from collections.abc import Iterable
from itertools import groupby, takewhile
from operator import attrgetter, itemgetter
from typing import Any

from msgspec.structs import asdict
from sqlalchemy import Connection, Select, select

from engine.ended import OrderName
from engine.public import replies
from engine.public.replies import Fill, Role
from engine.records import (
    Order,
    OrderStatus,
    Position,
    Trade,
)
from persistence.reads import market_data
from persistence.reads.paging import Page, Window
from persistence.redis import user_views
from persistence.sql import blocks, bulk, cursors, tables
from persistence.store import Store

ROLES: tuple[Role, ...] = ("maker", "taker")
MAX_FILLS_WITH_ORDER = 1000

_by_id = attrgetter("id")


class OrderWithFills(replies.Order):
    fills: list[Fill]


def orders(
    connection: Connection,
    user_id: str,
    window: Window,
    market: str | None = None,
    status: OrderStatus | None = None,
    client_order_id: str | None = None,
    group: str | None = None,
) -> Page[replies.Order]:
    if market:
        market_data.require_market(connection, market)
    filters = {
        "market": market,
        "status": status,
        "client_order_id": client_order_id,
        "group": group,
    }
    query = select(tables.orders).filter_by(
        user_id=user_id, **{name: value for name, value in filters.items() if value}
    )
    # Adding 0 stops the database from walking all the user's orders to get them in id order.
    key = tables.orders.c.id + 0 if client_order_id else tables.orders.c.id
    rows = window.read(connection, Order, query, blocks.ORDERS, key)
    return window.page(rows, _by_id, replies.order)


def ended_order(store: Store, name: OrderName) -> Order | None:
    query = select(tables.orders)
    if isinstance(name, int):
        query = query.filter_by(id=name)
    else:
        query = query.filter_by(user_id=name[0], client_order_id=name[1])
        query = query.where(tables.orders.c.fingerprint.is_not(None))  # Not a rejected repeat.
    with store.database.reading() as connection:
        rows = bulk.read(
            connection, Order, query.order_by((tables.orders.c.id + 0).desc()).limit(1)
        )
    return next((row for row in rows if row.status != "open"), None)


def order(connection: Connection, order_id: int) -> OrderWithFills | None:
    """One order with its first fills, oldest first, as of the same journal entry."""
    found = bulk.read(connection, Order, select(tables.orders).filter_by(id=order_id))
    if not found:
        return None
    trades = tables.trades
    saved = trades.c.id + 0 <= cursors.read(connection)["orders"].totals.last_posting_id
    fills = [
        (trade.id, replies.fill(trade, role))
        for role in ROLES
        for trade in bulk.read(
            connection,
            Trade,
            select(trades)
            .where(trades.c[f"{role}_order_id"] == order_id, saved)
            .order_by(trades.c.id + 0)
            .limit(MAX_FILLS_WITH_ORDER),
        )
    ]
    first = sorted(fills, key=itemgetter(0))[:MAX_FILLS_WITH_ORDER]
    return OrderWithFills(**asdict(replies.order(found[0])), fills=[fill for _, fill in first])


def fills(
    store: Store, user_id: str, window: Window, market: str | None = None, after: int = 0
) -> Page[Fill]:
    """Complete however far SQL is behind. Redis is read first: a trade leaves it only for SQL."""
    unsaved = user_views.unsaved_trades(store.redis, user_id)
    sources: list[Iterable[Trade]] = []
    with store.database.reading() as connection:
        for role in ROLES:
            query = trades_as(role, user_id)
            if market:
                query = query.where(tables.trades.c.market == market)
            listed = (
                trade
                for trade in takewhile(lambda trade: trade.id > after, unsaved[role])
                if market in (None, trade.market) and window.holds(trade.id, trade.time_ms)
            )
            sources.append(window.read(connection, Trade, query, blocks.TRADES, after=after))
            sources.append(listed if window.is_newest_first else reversed(list(listed)))
    in_order = heapq.merge(*sources, key=_by_id, reverse=window.is_newest_first)
    once_each = (next(same) for _, same in groupby(in_order, key=_by_id))
    return window.page(once_each, _by_id, lambda trade: replies.fill(trade, _role(trade, user_id)))


def positions(
    connection: Connection, user_id: str, limit: int = 100, cursor: str = ""
) -> Page[replies.Position]:
    """Every position that the user has had, settled ones too, in order of market id."""
    market = tables.positions.c.market
    query = select(tables.positions).filter_by(user_id=user_id).where(market > cursor)
    rows = bulk.read(connection, Position, query.order_by(market).limit(limit + 1))
    return Window(limit).page(rows, attrgetter("market"), replies.position)


def trades_as(role: Role, user_id: str) -> Select[Any]:
    return select(tables.trades).where(tables.trades.c[f"{role}_user_id"] == user_id)


def _role(trade: Trade, user_id: str) -> Role:
    return "maker" if trade.maker_user_id == user_id else "taker"
