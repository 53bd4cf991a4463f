"""A user's past: orders, fills, positions and the statement."""

import heapq
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby, takewhile
from operator import attrgetter, itemgetter
from typing import Any, Literal

from msgspec.structs import asdict
from sqlalchemy import Connection, Select, select

from engine.money import cash_text
from engine.public import replies
from engine.public.replies import Fill, Payload, Role
from engine.records import (
    FEE_ACCOUNT,
    Balance,
    Movement,
    MovementKind,
    Order,
    OrderStatus,
    Position,
    Trade,
)
from persistence.reads import market_data
from persistence.reads.paging import Page, Window
from persistence.redis import user_views
from persistence.sql import bulk, cursors, tables
from persistence.store import Store

ROLES: tuple[Role, ...] = ("maker", "taker")
MAX_FILLS_WITH_ORDER = 1000

_by_id = attrgetter("id")


class OrderWithFills(replies.Order):
    fills: list[Fill]


class StatementLine(Payload):
    id: str
    time: datetime
    kind: Literal[MovementKind, "fill", "fee"]
    amount: str
    market: str | None
    quantity: int | None
    txn_id: str | None = None
    order_id: str | None = None
    trade_id: str | None = None
    event: str | None = None  # In place of `market`, on a line about all of an event's markets.


class Debt(Payload):
    user_id: str
    available: str


def orders(
    connection: Connection,
    user_id: str,
    window: Window,
    market: str | None = None,
    status: OrderStatus | None = None,
    client_order_id: str | None = None,
) -> Page[replies.Order]:
    if market:
        market_data.require_market(connection, market)
    filters = {"market": market, "status": status, "client_order_id": client_order_id}
    query = select(tables.orders).filter_by(
        user_id=user_id, **{name: value for name, value in filters.items() if value}
    )
    # Adding 0 stops the database from walking all the user's orders to get them in id order.
    key = tables.orders.c.id + 0 if client_order_id else tables.orders.c.id
    return window.page(bulk.read(connection, Order, window.of(query, key)), _by_id, replies.order)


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
    sources = []
    with store.database.reading() as connection:
        for role in ROLES:
            query = _trades_as(role, user_id).where(tables.trades.c.id > after)
            if market:
                query = query.where(tables.trades.c.market == market)
            saved = bulk.read(connection, Trade, window.of(query, tables.trades.c.id))
            listed = (
                trade
                for trade in takewhile(lambda trade: trade.id > after, unsaved[role])
                if market in (None, trade.market) and trade.id < (window.cursor or trade.id + 1)
            )
            sources += [saved, listed]
    newest_first = heapq.merge(*sources, key=_by_id, reverse=True)
    once_each = (next(same) for _, same in groupby(newest_first, key=_by_id))
    return window.page(once_each, _by_id, lambda trade: replies.fill(trade, _role(trade, user_id)))


def positions(
    connection: Connection, user_id: str, limit: int = 100, cursor: str = ""
) -> Page[replies.Position]:
    """Every position that the user has had, settled ones too, in order of market id."""
    market = tables.positions.c.market
    query = select(tables.positions).filter_by(user_id=user_id).where(market > cursor)
    rows = bulk.read(connection, Position, query.order_by(market).limit(limit + 1))
    return Window(limit).page(rows, attrgetter("market"), replies.position)


def statement(connection: Connection, user_id: str, window: Window) -> Page[StatementLine]:
    """A line's number is twice the id of its trade or movement, plus one for a trade's fee."""
    # Trades may be saved further than movements; a page must not pass over those still to come.
    end = 2 * (cursors.read(connection)["orders"].totals.last_posting_id + 1)
    end = min(end, window.cursor or end)
    postings = Window(window.limit, (end + 1) // 2)
    movements = postings.of(
        select(tables.movements).filter_by(user_id=user_id), tables.movements.c.id
    )
    sources = [_movement_lines(bulk.read(connection, Movement, movements))]
    for role in ROLES:
        trades = postings.of(_trades_as(role, user_id), tables.trades.c.id)
        sources.append(_trade_lines(bulk.read(connection, Trade, trades), role))
    lines = heapq.merge(*sources, key=itemgetter(0), reverse=True)
    return window.page((line for line in lines if line[0] < end), itemgetter(0), itemgetter(1))


def fee_withdrawals(connection: Connection, window: Window) -> Page[StatementLine]:
    query = select(tables.movements).filter_by(user_id=FEE_ACCOUNT, kind="withdrawal")
    rows = bulk.read(connection, Movement, window.of(query, 2 * tables.movements.c.id))
    return window.page(_movement_lines(rows), itemgetter(0), itemgetter(1))


def debts(connection: Connection, limit: int = 100, cursor: str = "") -> Page[Debt]:
    """Users whom a refund or a correction has left below zero, in order of id."""
    table = tables.balances
    query = select(table).where(table.c.available < 0, table.c.user_id != FEE_ACCOUNT)
    if cursor:
        query = query.where(table.c.user_id > cursor)
    rows = bulk.read(connection, Balance, query.order_by(table.c.user_id).limit(limit + 1))
    return Window(limit).page(
        rows, attrgetter("user_id"), lambda row: Debt(row.user_id, cash_text(row.available))
    )


def _trades_as(role: Role, user_id: str) -> Select[Any]:
    return select(tables.trades).where(tables.trades.c[f"{role}_user_id"] == user_id)


def _role(trade: Trade, user_id: str) -> Role:
    return "maker" if trade.maker_user_id == user_id else "taker"


def _movement_lines(movements: Iterable[Movement]) -> Iterator[tuple[int, StatementLine]]:
    for row in movements:
        number, time = 2 * row.id, replies.moment(row.time_ms)
        amount = cash_text(row.amount)
        line = StatementLine(str(number), time, row.kind, amount, row.market, row.quantity)
        line.txn_id, line.event = None if row.converted else row.txn_id, row.event
        yield number, line


def _trade_lines(trades: Iterable[Trade], role: Role) -> Iterator[tuple[int, StatementLine]]:
    for trade in trades:
        value = getattr(trade, f"{role}_price") * trade.quantity
        parts: list[tuple[int, Literal["fill", "fee"], int]] = [
            (2 * trade.id, "fill", -value if getattr(trade, f"{role}_action") == "buy" else value)
        ]
        if role == "taker" and trade.fee:
            parts.insert(0, (2 * trade.id + 1, "fee", -trade.fee))
        for number, kind, amount in parts:
            line = StatementLine(
                id=str(number),
                time=replies.moment(trade.time_ms),
                kind=kind,
                amount=cash_text(amount),
                market=trade.market,
                quantity=trade.quantity,
                order_id=str(getattr(trade, f"{role}_order_id")),
                trade_id=str(trade.id),
            )
            yield number, line
