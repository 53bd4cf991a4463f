"""The rows that make up the exchange's state, and how each kind is stored.

The journal stores a row as an array, so the order of fields is part of the stored format: a new
field goes last, and has a default.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import ClassVar, Literal, NamedTuple

from msgspec import Struct

from engine.money import Money, Rate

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


class Storage(NamedTuple):
    """Merging, saving, recovery, backup and repair all follow from this."""

    table: str
    key: tuple[str, ...]  # With none, SQL numbers the rows.
    # The values of the rows that are still open, which a matcher loads. None loads no row.
    open_when: Mapping[str, object] | None = None
    is_append_only: bool = False
    fixed: tuple[str, ...] = ()  # Columns that never change, and so are not written again.


class Record(Struct, array_like=True, gc=False):
    """Holds only scalars, so the garbage collector need never visit it."""

    storage: ClassVar[Storage]


class Order(Record):
    storage = Storage("orders", ("id",), open_when={"status": "open"}, fixed=(
        "user_id", "market", "side", "action", "type", "time_in_force", "post_only", "self_trade",
        "expires_ms", "client_order_id", "fingerprint", "created_ms",
    ))  # fmt: skip

    id: int
    user_id: str
    market: str
    side: Side
    action: Action
    type: OrderType
    time_in_force: TimeInForce
    price: Money  # Of the side it names; 0 on a market order with no worst price.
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

    storage = Storage("trades", ("id",), is_append_only=True)

    id: int
    market: str
    time_ms: int
    price: Money  # Of YES.
    quantity: int
    maker_order_id: int
    maker_user_id: str
    maker_side: Side
    maker_action: Action
    maker_price: Money
    taker_order_id: int
    taker_user_id: str
    taker_side: Side
    taker_action: Action
    taker_price: Money
    fee: Money


class Movement(Record):
    """Cash that moved outside a trade. Its id comes from the same series as trade ids."""

    storage = Storage("movements", ("id",), is_append_only=True)

    id: int
    time_ms: int
    user_id: str
    kind: MovementKind
    amount: Money  # Signed, as the user sees it.
    available_after: Money
    market: str | None = None
    quantity: int | None = None
    txn_id: str | None = None


class Balance(Record):
    storage = Storage("balances", ("user_id",), open_when={})

    user_id: str
    available: Money = 0
    locked: Money = 0
    seq: int = 0  # Rises by one with each entry that touches the user.
    suspended: bool = False


class Position(Record):
    storage = Storage("positions", ("user_id", "market"), open_when={"settled": False})

    user_id: str
    market: str
    yes: int = 0
    no: int = 0
    yes_locked: int = 0
    no_locked: int = 0
    yes_cost: Money = 0
    no_cost: Money = 0
    realized_pnl: Money = 0
    fees_paid: Money = 0
    settled: bool = False


class Market(Record):
    storage = Storage("markets", ("id",), open_when={})

    id: str
    number: int  # Order of creation.
    title: str
    description: str
    resolution_source: str
    payout: Money
    tick: Money
    fee_rate: Rate
    opens_ms: int | None
    closes_ms: int | None
    created_ms: int
    status: MarketStatus
    outcome: Outcome | None = None
    yes_value: Money | None = None
    settled_ms: int | None = None
    seq: int = 0  # Of the status stream.


class Stats(Record):
    """The part of a market that trading changes, kept apart so that its text is not rewritten."""

    storage = Storage("market_stats", ("market",), open_when={})

    market: str
    best_bid: Money | None = None
    best_ask: Money | None = None
    last_price: Money | None = None
    volume: int = 0
    open_interest: int = 0
    order_count: int = 0
    trade_count: int = 0
    fees: Money = 0
    depth_seq: int = 0
    ticker_seq: int = 0


class OperatorAction(Record):
    storage = Storage("operator_actions", (), is_append_only=True)

    time_ms: int
    operator: str
    type: str
    detail: str  # A JSON object.


class Totals(Record):
    time_ms: int = 0
    last_order_id: int = 0
    last_posting_id: int = 0  # Trades and movements, which share one series.
    deposited: Money = 0
    withdrawn: Money = 0
    rows: int = 0  # Changed since the exchange began; measures how far SQL is behind.
    # Added to every `seq` that is shown. A repair raises it past those that lost entries used.
    seq_base: int = 0


class Changes(Struct):
    """The new state of each row that some commands touched, or a whole state to start from.

    Listing a record here is what makes it a kind of row.
    """

    totals: Totals
    markets: list[Market] = []
    stats: list[Stats] = []
    balances: list[Balance] = []
    positions: list[Position] = []
    orders: list[Order] = []
    trades: list[Trade] = []
    movements: list[Movement] = []
    actions: list[OperatorAction] = []
