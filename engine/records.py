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
MovementKind = Literal[
    "deposit", "withdrawal", "redemption", "payout", "conversion", "refund", "correction",
    "house_return",
]  # fmt: skip
Levels = list[tuple[str, ...]]  # Each is a YES price and a size, as the public sees them.

# The exchange's own accounts are named in brackets, which no user's id can hold.
FEE_ACCOUNT = "(fees)"
# What a trade gives as the house's order. Its quotes are worked out, and never stored.
HOUSE_ORDER_ID = 0


def is_user(account: str) -> bool:
    return not account.startswith("(")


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
        "expires_ms", "client_order_id", "fingerprint", "created_ms", "group", "cancel_on_pause",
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
    group: str | None = None
    cancel_on_pause: bool = False


class OrderGroup(Record):
    storage = Storage("order_groups", ("user_id", "name"), open_when={"deleted": False})

    user_id: str
    name: str
    contracts_limit: int | None
    window_ms: int
    fills: str = "[]"  # A JSON list of [time in ms, contracts], oldest first.
    tripped_ms: int | None = None
    deleted: bool = False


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
    txn_id: str | None = None  # Or a conversion's clientOrderId.
    fingerprint: int | None = None  # Of the subsidy or conversion that carried that id.
    event: str | None = None  # In place of `market`, if it concerns all of an event's markets.
    side: Side | None = None  # Of the sets that an event redeemed.
    converted: str | None = None  # A JSON object: the NO given up, by market.
    memo: str | None = None


class Balance(Record):
    storage = Storage("balances", ("user_id",), open_when={})

    user_id: str
    available: Money = 0
    locked: Money = 0
    seq: int = 0  # Rises by one with each entry that touches the user.
    suspended: bool = False
    withdrawals_frozen: bool = False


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
    # What a correction needs: the YES less the NO that were settled, and the net cash put in.
    # Format 1 did not keep them, so there they are worked out from the trades.
    settled_net: int | None = None
    settled_stake: Money | None = None

    def unlocked(self, side: Side) -> int:
        return self.yes - self.yes_locked if side == "yes" else self.no - self.no_locked

    def contracts_to_settle(self) -> tuple[int, int]:
        """Its YES and NO, now or when it was settled. Closing a market leaves nobody with both."""
        if self.settled_net is None:
            return self.yes, self.no
        return max(self.settled_net, 0), max(-self.settled_net, 0)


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
    # The result: final once the market has settled, and only announced until `pay_ms`.
    outcome: Outcome | None = None
    yes_value: Money | None = None  # None in a refund, whose outcome is "void".
    settled_ms: int | None = None
    seq: int = 0  # Of the status stream.
    note: str = ""
    pay_ms: int | None = None
    corrections: str = "[]"  # A JSON list of `Correction`.
    revision: int = 1
    tags: str = ""  # With commas between.
    event: str | None = None
    event_title: str | None = None
    below: str | None = None  # The upper bound of this outcome's range, as a decimal.
    opening_chance: Rate | None = None
    # The house. All of an event's markets have the same subsidy and depth.
    subsidy: Money = 0
    house_depth: int = 0  # In millionths of a contract, as is the weight.
    house_weight: int = 0  # This outcome's, if the house held no contracts.
    # The proposal that it was made from, and who is credited with it.
    proposal: str | None = None
    proposed_by: str | None = None
    proposer_name: str | None = None
    max_exposure: Money | None = None  # Of one user, in all of its question's markets.
    paused_with_exchange: bool = False  # It would be open, if the exchange were not paused.


class Correction(Struct, gc=False):
    """When a result was changed, and what it had been until then."""

    time_ms: int
    outcome: Outcome | None
    yes_value: Money | None
    note: str


class Event(Record):
    """Its terms, status and result are those of its markets."""

    storage = Storage("events", ("id",), open_when={})

    id: str
    number: int  # That of its first market.
    title: str
    description: str
    resolution_source: str
    revision: int = 1


class Revision(Record):
    """A market or an event as it stood before an edit that followed its first trade."""

    storage = Storage("revisions", (), is_append_only=True)

    market: str | None
    event: str | None
    revision: int
    replaced_ms: int
    title: str
    event_title: str | None
    description: str
    resolution_source: str
    closes_ms: int | None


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
    house_chance: Rate | None = None
    whole_book_seq: int | None = None  # Of the last depth message recorded with its whole book.


class Forecast(Record):
    """A market's chance from this time on, and whether it could be traded."""

    storage = Storage("forecasts", (), is_append_only=True)

    market: str
    time_ms: int
    chance: Rate | None
    is_open: bool


class ExchangePause(Record):
    """The one row that says whether all trading is paused."""

    storage = Storage("exchange_pause", ("id",), open_when={})

    id: int = 1
    since_ms: int | None = None


class DepthMessage(Struct, array_like=True, gc=False):
    """What a depth stream said. It is no kind of row, since SQL packs many into one."""

    market: str
    seq: int
    time_ms: int
    bids: Levels
    asks: Levels
    whole_book: tuple[Levels, Levels] | None = None  # Now and then, as this message left it.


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
    markets_seq: int = 0  # Of the `markets` stream.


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
    events: list[Event] = []
    revisions: list[Revision] = []
    forecasts: list[Forecast] = []
    groups: list[OrderGroup] = []
    pauses: list[ExchangePause] = []
    depth_messages: list[DepthMessage] = []
