"""The public shapes of the exchange's answers, and how records turn into them."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from engine import records
from engine.errors import Code, Refusal
from engine.groups import Group
from engine.money import cash_text, price_number
from engine.records import (
    Action,
    OrderStatus,
    OrderType,
    Side,
    TimeInForce,
)

Role = Literal["maker", "taker"]
PriceAndSize = Annotated[tuple[str, ...], Meta(min_length=2, max_length=2)]


class Payload(Struct, rename="camel", gc=False):
    pass


class Reply(Payload):
    type: str
    payload: Any


class Error(Payload, omit_defaults=True):
    code: Code
    message: str
    fields: dict[str, list[str]] | None = None
    order: "Order | None" = None


class OrderFill(Payload):
    price: float
    qty: int
    trade_id: str
    fee: str


class OrderPlaced(Payload):
    order_id: str
    executed_qty: int
    remaining_qty: int
    status: OrderStatus
    reason: str | None
    client_order_id: str | None
    fills: list[OrderFill]
    duplicate: bool | UnsetType = UNSET


class OrderCancelled(Payload):
    order_id: str
    executed_qty: int
    remaining_qty: int


class OrdersCancelled(Payload):
    order_ids: list[str]


class Transferred(Payload):
    user_id: str
    txn_id: str
    amount: str
    available: str
    memo: str | None = None
    duplicate: bool | UnsetType = UNSET


class Depth(Payload):
    market: str
    bids: list[PriceAndSize]
    asks: list[PriceAndSize]
    seq: int


class Order(Payload):
    order_id: str
    market: str
    user_id: str
    side: Side
    action: Action
    type: OrderType
    time_in_force: TimeInForce
    price: float | None
    quantity: int
    filled: int
    locked_cash: str
    status: OrderStatus
    reason: str | None
    client_order_id: str | None
    post_only: bool
    self_trade: records.SelfTrade
    group: str | None
    cancel_on_pause: bool
    expires_at: datetime | None
    created_at: datetime
    updated_at: datetime


class QueuePlace(Payload):
    order_id: str
    ahead: int
    at_better_prices: int


class OrderGroup(Payload):
    group: str
    contracts_limit: int | None
    window_seconds: float
    filled: int
    tripped: bool
    tripped_at: datetime | None
    deleted: bool


class Fill(Payload):
    trade_id: str
    order_id: str
    market: str
    side: Side
    action: Action
    price: float
    qty: int
    fee: str
    role: Role
    timestamp: int


class Trade(Payload):
    id: str
    market: str
    price: float
    quantity: int
    is_buyer_maker: bool
    timestamp: int


class Position(Payload):
    market: str
    yes: int
    no: int
    yes_locked: int
    no_locked: int
    cost: str
    realized_pnl: str
    fees_paid: str
    settled: bool


class Account(Payload):
    user_id: str
    available: str
    locked: str
    active_markets: dict[str, int]
    positions: list[Position]
    withdrawals_frozen: bool
    seq: int


class Withdrawals(Payload):
    user_id: str
    frozen: bool


class ExchangeStatus(Payload):
    paused: bool
    paused_at: datetime | None


class Converted(Payload):
    event: str
    markets: list[str]
    quantity: int
    amount: str
    client_order_id: str | None
    duplicate: bool | UnsetType = UNSET


class Fees(Payload):
    available: str
    earned: str
    by_market: dict[str, str]


def error(refusal: Refusal) -> Reply:
    return Reply("ERROR", Error(refusal.code, refusal.message, refusal.fields, refusal.order))


def for_strangers(user_id: str) -> str:
    """An id may be an email address, whose domain is then left out."""
    name, at, _ = user_id.partition("@")
    return name + at


def moment(time_ms: int) -> datetime:
    return datetime.fromtimestamp(time_ms / 1000, UTC)


def moment_or_none(time_ms: int | None) -> datetime | None:
    return None if time_ms is None else moment(time_ms)


def price_or_none(price: int | None) -> float | None:
    return None if price is None else price_number(price)


def placed(row: records.Order, fills: list[OrderFill]) -> OrderPlaced:
    resting = row.quantity - row.filled if row.status == "open" else 0
    return OrderPlaced(
        str(row.id), row.filled, resting, row.status, row.reason, row.client_order_id, fills
    )


def order_fill(row: records.Trade) -> OrderFill:
    return OrderFill(price_number(row.taker_price), row.quantity, str(row.id), cash_text(row.fee))


def makers_fill(row: records.Trade) -> OrderFill:
    return OrderFill(price_number(row.maker_price), row.quantity, str(row.id), cash_text(0))


def converted(row: records.Movement) -> Converted:
    markets = list(msgspec.json.decode(row.converted or "{}"))
    return Converted(row.event or "", markets, row.quantity or 0, cash_text(row.amount), row.txn_id)


def transferred(row: records.Movement) -> Transferred:
    amount, available = cash_text(abs(row.amount)), cash_text(row.available_after)
    return Transferred(row.user_id, row.txn_id or "", amount, available, row.memo)


def order_group(group: Group, now_ms: int) -> OrderGroup:
    row = group.row
    return OrderGroup(
        group=row.name,
        contracts_limit=row.contracts_limit,
        window_seconds=row.window_ms / 1000,
        filled=group.filled(now_ms),
        tripped=row.tripped_ms is not None,
        tripped_at=moment_or_none(row.tripped_ms),
        deleted=row.deleted,
    )


def order(row: records.Order) -> Order:
    holds_cash = row.status == "open" and row.action == "buy"
    return Order(
        order_id=str(row.id),
        market=row.market,
        user_id=row.user_id,
        side=row.side,
        action=row.action,
        type=row.type,
        time_in_force=row.time_in_force,
        price=price_or_none(row.price or None),
        quantity=row.quantity,
        filled=row.filled,
        locked_cash=cash_text(row.price * (row.quantity - row.filled) if holds_cash else 0),
        status=row.status,
        reason=row.reason,
        client_order_id=row.client_order_id,
        post_only=row.post_only,
        self_trade=row.self_trade,
        group=row.group,
        cancel_on_pause=row.cancel_on_pause,
        expires_at=moment_or_none(row.expires_ms),
        created_at=moment(row.created_ms),
        updated_at=moment(row.updated_ms),
    )


def fill(row: records.Trade, role: Role) -> Fill:
    is_maker = role == "maker"
    return Fill(
        trade_id=str(row.id),
        order_id=str(row.maker_order_id if is_maker else row.taker_order_id),
        market=row.market,
        side=row.maker_side if is_maker else row.taker_side,
        action=row.maker_action if is_maker else row.taker_action,
        price=price_number(row.maker_price if is_maker else row.taker_price),
        qty=row.quantity,
        fee=cash_text(0 if is_maker else row.fee),
        role=role,
        timestamp=row.time_ms,
    )


def is_buyer_maker(row: records.Trade) -> bool:
    return (row.maker_side == "yes") == (row.maker_action == "buy")


def trade(row: records.Trade) -> Trade:
    return Trade(
        str(row.id),
        row.market,
        price_number(row.price),
        row.quantity,
        is_buyer_maker(row),
        row.time_ms,
    )


def position(row: records.Position) -> Position:
    return Position(
        market=row.market,
        yes=row.yes,
        no=row.no,
        yes_locked=row.yes_locked,
        no_locked=row.no_locked,
        cost=cash_text(row.yes_cost + row.no_cost),
        realized_pnl=cash_text(row.realized_pnl),
        fees_paid=cash_text(row.fees_paid),
        settled=row.settled,
    )
