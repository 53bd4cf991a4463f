"""The rows that make up the exchange's state.

The journal stores them as arrays and each has a SQL table with the same columns in the same
order, so the order of fields is part of the stored format.
"""

from functools import lru_cache
from typing import Literal

from msgspec import Struct

Side = Literal["yes", "no"]
Action = Literal["buy", "sell"]
OrderType = Literal["limit", "market"]
TimeInForce = Literal["gtc", "ioc", "fok"]
SelfTrade = Literal["cancel_taker", "cancel_maker"]
OrderStatus = Literal["open", "filled", "cancelled", "expired", "rejected"]
MarketStatus = Literal["scheduled", "open", "paused", "closed", "settled"]
Outcome = Literal["yes", "no", "void"]
MovementKind = Literal["deposit", "withdrawal", "redemption", "payout"]

# No user can have this id: brackets are not allowed in one.
FEE_ACCOUNT = "(fees)"


@lru_cache(maxsize=65_536)
def shared(number: int) -> int:
    """One object for equal numbers. Over a million open orders, the copies would add up."""
    return number


class Record(Struct, array_like=True, gc=False):
    """Holds only scalars, so the garbage collector need never visit it."""


class Order(Record):
    id: int
    user_id: str
    market: str
    side: Side
    action: Action
    type: OrderType
    time_in_force: TimeInForce
    price: int  # Of the side it names; 0 on a market order with no worst price.
    quantity: int
    post_only: bool
    self_trade: SelfTrade
    expires_ms: int | None
    client_order_id: str | None
    fingerprint: int | None  # Of the command that carried client_order_id.
    priority: int  # Lower is earlier in the queue at its price.
    created_ms: int
    updated_ms: int
    filled: int = 0
    status: OrderStatus = "open"
    reason: str | None = None


class Trade(Record):
    """Also the record of the cash that its two fills and its fee moved."""

    id: int
    market: str
    time_ms: int
    price: int  # Of YES.
    quantity: int
    maker_order_id: int
    maker_user_id: str
    maker_side: Side
    maker_action: Action
    maker_price: int
    taker_order_id: int
    taker_user_id: str
    taker_side: Side
    taker_action: Action
    taker_price: int
    fee: int


class Movement(Record):
    """Cash that moved outside a trade. Its id comes from the same series as trade ids."""

    id: int
    time_ms: int
    user_id: str
    kind: MovementKind
    amount: int  # Signed, as the user sees it.
    available_after: int
    market: str | None = None
    quantity: int | None = None
    txn_id: str | None = None


class Balance(Record):
    user_id: str
    available: int = 0
    locked: int = 0
    seq: int = 0  # Rises by one with each entry that touches the user.
    suspended: bool = False


class Position(Record):
    user_id: str
    market: str
    yes: int = 0
    no: int = 0
    yes_locked: int = 0
    no_locked: int = 0
    yes_cost: int = 0
    no_cost: int = 0
    realized_pnl: int = 0
    fees_paid: int = 0
    settled: bool = False


class Market(Record):
    id: str
    number: int  # Order of creation.
    title: str
    description: str
    resolution_source: str
    payout: int
    tick: int
    fee_rate: int
    opens_ms: int | None
    closes_ms: int | None
    created_ms: int
    status: MarketStatus
    outcome: Outcome | None = None
    yes_value: int | None = None
    settled_ms: int | None = None
    seq: int = 0  # Of the status stream.


class Stats(Record):
    """The part of a market that trading changes, kept apart so that its text is not rewritten."""

    market: str
    best_bid: int | None = None
    best_ask: int | None = None
    last_price: int | None = None
    volume: int = 0
    open_interest: int = 0
    order_count: int = 0
    trade_count: int = 0
    fees: int = 0
    depth_seq: int = 0
    ticker_seq: int = 0


class OperatorAction(Record):
    time_ms: int
    operator: str
    type: str
    detail: str  # A JSON object.


class Totals(Record):
    time_ms: int = 0
    last_order_id: int = 0
    last_event_id: int = 0  # Trades and movements.
    deposited: int = 0
    withdrawn: int = 0
    rows: int = 0  # Changed since the exchange began; measures how far SQL is behind.
    # Added to every `seq` that is shown. A repair raises it past those that lost entries used.
    seq_base: int = 0


class Changes(Struct):
    """The new state of each row that some commands touched, or a whole state to start from."""

    totals: Totals
    markets: list[Market] = []
    stats: list[Stats] = []
    balances: list[Balance] = []
    positions: list[Position] = []
    orders: list[Order] = []
    trades: list[Trade] = []
    movements: list[Movement] = []
    actions: list[OperatorAction] = []
