"""Every movement of cash, and the balances that they leave: statements, the ledger and debts."""

import heapq
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, Select, select

from engine.money import cash_text, price_number
from engine.public import replies
from engine.public.replies import Payload, Role
from engine.records import FEE_ACCOUNT, Action, Balance, Movement, MovementKind, Side, Trade
from persistence.reads import history
from persistence.reads.paging import Page, Window
from persistence.sql import blocks, bulk, cursors, tables
from persistence.sql.bulk import R

# A trade has up to four lines: the maker's fill, the taker's, the fee paid and the fee received. So
# the ledger numbers lines from four times their posting's id. One user has at most two of them,
# and a statement's numbers are half of those.
LEDGER_PLACES, STATEMENT_PLACES = 4, 2

Kind = Literal[MovementKind, "fill", "fee"]
Posting = Trade | Movement


class StatementLine(Payload):
    id: str
    time: datetime
    user_id: str
    kind: Kind
    amount: str
    balance_after: str
    market: str | None
    quantity: int | None
    txn_id: str | None = None
    memo: str | None = None
    order_id: str | None = None
    trade_id: str | None = None
    side: Side | None = None
    action: Action | None = None
    price: float | None = None
    event: str | None = None  # In place of `market`, on a line about all of an event's markets.


class AccountBalance(Payload):
    user_id: str
    balance: str


class Debt(Payload):
    user_id: str
    available: str


class _Change(NamedTuple):
    """One account's part in a posting."""

    posting: Posting
    place: int
    user_id: str
    kind: Kind
    amount: int
    role: Role | None = None

    def number(self, places: int) -> int:
        return self.posting.id * places + self.place * places // LEDGER_PLACES


def lines(
    connection: Connection, window: Window, user_id: str | None = None
) -> Page[StatementLine]:
    """One user's statement, or the whole ledger."""
    places = STATEMENT_PLACES if user_id else LEDGER_PLACES
    postings = _postings(connection, window, user_id, places)
    changes = [
        change
        for posting in sorted(postings, key=attrgetter("id"))
        for change in _changes(posting)
        if user_id in (None, change.user_id)
    ]
    if not changes:
        return Page([], None)
    accounts = {change.user_id for change in changes}
    cash, shown = blocks.cash_before(connection, accounts, changes[0].posting.id), []
    for change in changes:
        cash[change.user_id] += change.amount
        if window.holds(number := change.number(places), change.posting.time_ms):
            shown.append((number, change, cash[change.user_id]))
    in_order = reversed(shown) if window.is_newest_first else shown
    page = window.page(in_order, lambda line: line[0], lambda line: _line(*line))
    if page.next is None and len(postings) > window.limit + 1:
        # Some had times outside the period, as a wrong clock can leave. Go on after them all.
        page.next = str(changes[0 if window.is_newest_first else -1].number(places))
    return page


def fee_withdrawals(connection: Connection, window: Window) -> Page[StatementLine]:
    def show(row: Movement) -> StatementLine:
        (change,) = _changes(row)
        return _line(change.number(STATEMENT_PLACES), change, row.available_after)

    query = select(tables.movements).filter_by(user_id=FEE_ACCOUNT, kind="withdrawal")
    numbers = STATEMENT_PLACES * tables.movements.c.id
    rows = bulk.read(connection, Movement, window.of(query, numbers))
    return window.page(rows, lambda row: STATEMENT_PLACES * row.id, show)


def balances(
    connection: Connection, at_ms: int | None = None, limit: int = 100, cursor: str = ""
) -> Page[AccountBalance]:
    rows = _accounts(connection, limit, cursor)
    cash: dict[str, int] = {row.user_id: row.available + row.locked for row in rows}
    if at_ms is not None:
        cash = blocks.cash_at(connection, cash.keys(), at_ms, _end_of_saved(connection))
    return Window(limit).page(
        rows,
        attrgetter("user_id"),
        lambda row: AccountBalance(row.user_id, cash_text(cash[row.user_id])),
    )


def debts(connection: Connection, limit: int = 100, cursor: str = "") -> Page[Debt]:
    """Users whom a refund or a correction has left below zero, in order of id."""
    columns = tables.balances.c
    rows = _accounts(
        connection, limit, cursor, columns.available < 0, columns.user_id != FEE_ACCOUNT
    )
    return Window(limit).page(
        rows, attrgetter("user_id"), lambda row: Debt(row.user_id, cash_text(row.available))
    )


def _accounts(
    connection: Connection, limit: int, cursor: str, *tests: ColumnElement[bool]
) -> list[Balance]:
    user_ids = tables.balances.c.user_id
    query = select(tables.balances).where(user_ids > cursor, *tests).order_by(user_ids)
    return bulk.read(connection, Balance, query.limit(limit + 1))


def _end_of_saved(connection: Connection) -> int:
    """Trades may be saved further than movements; a page must not pass over those still to come."""
    return cursors.read(connection)["orders"].totals.last_posting_id + 1


def _postings(
    connection: Connection, window: Window, user_id: str | None, places: int
) -> list[Posting]:
    """Enough for a page and one more line, with none missing in between."""
    ids = window.ids(connection, *blocks.POSTINGS)
    start, stop = ids.start, min(ids.stop, _end_of_saved(connection))
    if window.cursor is not None and window.is_newest_first:
        stop = min(stop, window.cursor // places + 1)
    elif window.cursor is not None:
        start = max(start, window.cursor // places)
    movements, trades = select(tables.movements), [select(tables.trades)]
    if user_id:
        movements = movements.filter_by(user_id=user_id)
        trades = [history.trades_as(role, user_id) for role in history.ROLES]
    # The posting that the cursor is in may have no line left.
    enough = Window(window.limit + 1, order=window.order)

    def read(record: type[R], query: Select[Any], key: Column[int]) -> list[R]:
        return bulk.read(connection, record, enough.of(query.where(key >= start, key < stop), key))

    sources: list[Sequence[Posting]] = [read(Trade, query, blocks.TRADES.ids) for query in trades]
    sources.append(read(Movement, movements, blocks.MOVEMENTS.ids))
    in_order = heapq.merge(*sources, key=attrgetter("id"), reverse=window.is_newest_first)
    return list(islice(in_order, window.limit + 2))


def _changes(posting: Posting) -> Iterator[_Change]:
    if isinstance(posting, Movement):
        yield _Change(posting, 0, posting.user_id, posting.kind, posting.amount)
        return
    for place, role in enumerate(history.ROLES):
        value = getattr(posting, f"{role}_price") * posting.quantity
        amount = -value if getattr(posting, f"{role}_action") == "buy" else value
        yield _Change(posting, place, getattr(posting, f"{role}_user_id"), "fill", amount, role)
    if posting.fee:
        yield _Change(posting, 2, posting.taker_user_id, "fee", -posting.fee, "taker")
        yield _Change(posting, 3, FEE_ACCOUNT, "fee", posting.fee, "taker")


def _line(number: int, change: _Change, cash_after: int) -> StatementLine:
    row, role = change.posting, change.role
    line = StatementLine(
        str(number), replies.moment(row.time_ms), change.user_id, change.kind,
        cash_text(change.amount), cash_text(cash_after), row.market, row.quantity,
    )  # fmt: skip
    if isinstance(row, Movement):
        line.txn_id = None if row.converted else row.txn_id
        line.memo, line.event = row.memo, row.event
    else:
        line.trade_id, line.order_id = str(row.id), str(getattr(row, f"{role}_order_id"))
        line.side, line.action = getattr(row, f"{role}_side"), getattr(row, f"{role}_action")
        line.price = price_number(getattr(row, f"{role}_price"))
    return line
