"""Orders, their fills and their groups."""

from datetime import datetime
from decimal import Decimal
from typing import Literal

from oddsmith.client.models.base import Model, Timed

Side = Literal["yes", "no"]
Action = Literal["buy", "sell"]
OrderStatus = Literal["open", "filled", "cancelled", "expired", "rejected"]
TimeInForce = Literal["gtc", "ioc", "fok"]


class Fill(Timed, frozen=True):
    trade_id: str
    order_id: str
    market: str
    side: Side
    action: Action
    price: Decimal
    qty: int
    fee: Decimal
    role: Literal["maker", "taker"]


class OrderFill(Model, frozen=True):
    price: Decimal
    qty: int
    trade_id: str
    fee: Decimal


class OrderPlaced(Model, frozen=True):
    order_id: str
    executed_qty: int
    remaining_qty: int
    status: OrderStatus
    reason: str | None
    client_order_id: str | None
    fills: list[OrderFill]
    duplicate: bool = False


class OrderCancelled(Model, frozen=True):
    order_id: str
    executed_qty: int
    remaining_qty: int


class OrdersCancelled(Model, frozen=True):
    order_ids: list[str]


class Converted(Model, frozen=True):
    event: str
    markets: list[str]
    quantity: int
    amount: Decimal
    client_order_id: str | None
    duplicate: bool = False


class Initiated(Model, frozen=True):
    client_order_id: str


class Order(Model, frozen=True):
    order_id: str
    client_order_id: str | None
    market: str
    user_id: str
    action: Action
    side: Side
    price: Decimal | None
    quantity: int
    filled: int
    status: OrderStatus
    reason: str | None
    type: Literal["limit", "market"]
    time_in_force: TimeInForce
    post_only: bool
    self_trade: Literal["cancel_taker", "cancel_maker"]
    locked_cash: Decimal
    created_at: datetime
    updated_at: datetime
    expires_at: datetime | None
    group: str | None = None
    cancel_on_pause: bool = False


class OrderWithFills(Order, frozen=True, kw_only=True):
    fills: list[Fill]


class OrderGroup(Model, frozen=True):
    group: str
    contracts_limit: int | None
    window_seconds: float
    filled: int  # In the window.
    tripped: bool
    tripped_at: datetime | None
    deleted: bool = False  # On the `user` stream, the last that is heard of it.


class QueuePlace(Model, frozen=True):
    """How many contracts trade before an order."""

    order_id: str
    ahead: int  # At its own price.
    at_better_prices: int
