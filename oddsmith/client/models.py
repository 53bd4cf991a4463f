"""What the exchange answers, with prices and cash as exact decimals."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from msgspec import Struct

T = TypeVar("T")

Amount = Decimal | int | str
Number = Amount | float  # What is not money: a chance, or a bound of a range.
Side = Literal["yes", "no"]
Action = Literal["buy", "sell"]
OrderStatus = Literal["open", "filled", "cancelled", "expired", "rejected"]
MarketStatus = Literal["scheduled", "open", "paused", "closed", "settled"]
Outcome = Literal["yes", "no", "void"]
NamedOutcome = Literal["yes", "no", "void", "refund"]  # A refund reads as "void" and `refunded`.
TimeInForce = Literal["gtc", "ioc", "fok"]
UserRole = Literal["trader", "operator"]
ProposalStatus = Literal["open", "accepted", "declined"]
RankedBy = Literal["profit", "settledProfit"]
Topic = Literal[
    "market.created", "market.closing_soon", "market.closed", "market.settled", "market.corrected",
    "market.moved", "proposal.created",
]  # fmt: skip
WebhookFormat = Literal["standard", "slack"]
DeliveryStatus = Literal["pending", "delivered", "failed"]

_EPOCH = datetime.fromtimestamp(0, UTC)


def time_of(timestamp_ms: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=timestamp_ms)


class Model(Struct, rename="camel", frozen=True):
    pass


class Page(Model, Generic[T], frozen=True):
    items: list[T]
    next: str | None


class Level(NamedTuple):
    price: Decimal
    quantity: int


class Depth(Model, frozen=True):
    """A book in YES prices, best first."""

    market: str
    bids: list[Level]
    asks: list[Level]
    seq: int
    time: datetime | None = None  # Of a past book: when its last message was sent.

    @property
    def best_bid(self) -> Decimal | None:
        return self.bids[0].price if self.bids else None

    @property
    def best_ask(self) -> Decimal | None:
        return self.asks[0].price if self.asks else None


class Timed(Model, frozen=True):
    timestamp: int

    @property
    def time(self) -> datetime:
        return time_of(self.timestamp)


class Trade(Timed, frozen=True):
    id: str
    market: str
    price: Decimal
    quantity: int
    is_buyer_maker: bool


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


class OrderGroup(Model, frozen=True):
    group: str
    contracts_limit: int | None
    window_seconds: float
    filled: int  # In the window.
    open_orders: int
    tripped: bool
    tripped_at: datetime | None


class QueuePlace(Model, frozen=True):
    """How many contracts trade before an order."""

    order_id: str
    ahead: int  # At its own price.
    at_better_prices: int


class OrderWithFills(Order, frozen=True, kw_only=True):
    fills: list[Fill]


class Position(Model, frozen=True):
    market: str
    yes: int
    no: int
    yes_locked: int
    no_locked: int
    cost: Decimal
    realized_pnl: Decimal
    fees_paid: Decimal
    settled: bool


class Balance(Model, frozen=True):
    available: Decimal
    locked: Decimal


class Account(Balance, frozen=True):
    user_id: str
    active_markets: dict[str, int]
    positions: list[Position]
    seq: int
    withdrawals_frozen: bool = False


class AccountBalance(Model, frozen=True):
    user_id: str
    balance: Decimal  # Available plus locked.


class WithdrawalsFreeze(Model, frozen=True):
    user_id: str
    frozen: bool


class StatementLine(Model, frozen=True):
    id: str
    time: datetime
    kind: str
    amount: Decimal
    market: str | None
    quantity: int | None
    txn_id: str | None
    order_id: str | None
    trade_id: str | None
    event: str | None = None  # In place of `market`, on a line about all of an event's markets.
    user_id: str = ""
    balance_after: Decimal | None = None
    side: Side | None = None
    action: Action | None = None
    price: Decimal | None = None
    memo: str | None = None


class Debt(Model, frozen=True):
    user_id: str
    available: Decimal


class Transferred(Model, frozen=True):
    user_id: str
    txn_id: str
    amount: Decimal
    available: Decimal
    duplicate: bool = False
    memo: str | None = None


class Fees(Model, frozen=True):
    available: Decimal
    earned: Decimal
    by_market: dict[str, Decimal]


class Result(Model, frozen=True):
    outcome: Outcome | None
    yes_value: Decimal | None
    refunded: bool
    note: str


class Pending(Result, frozen=True):
    """A result that has been announced, and not yet paid."""

    pay_at: datetime


class Correction(Result, frozen=True):
    time: datetime
    previous: Result


class Question(Model, frozen=True, kw_only=True):
    """What a market and an event both have."""

    title: str
    status: MarketStatus
    description: str
    resolution_source: str
    tags: list[str] = []
    payout: Decimal
    tick: Decimal
    fee_rate: Decimal
    subsidy: Decimal | None = None  # An event's markets each show the one that they share.
    created_at: datetime
    opens_at: datetime | None
    closes_at: datetime | None
    settled_at: datetime | None
    refunded: bool = False
    note: str = ""
    revision: int = 1
    max_exposure: Decimal | None = None
    paused_with_exchange: bool = False
    proposed_by: str | None = None
    proposer_name: str | None = None
    duplicate: bool = False  # In the reply to a subsidy that was sent again.


class Market(Question, frozen=True, kw_only=True):
    market: str
    event: str | None = None
    event_title: str | None = None
    below: Decimal | None = None
    chance: Decimal | None = None
    best_bid: Decimal | None
    best_ask: Decimal | None
    last_price: Decimal | None
    volume: int
    open_interest: int
    order_count: int
    trade_count: int
    outcome: Outcome | None
    yes_value: Decimal | None  # None until it settles, and after a refund.
    pending: Pending | None = None
    corrections: list[Correction] = []

    @property
    def full_title(self) -> str:
        """An outcome's own title, such as "Red", says little without its event's."""
        return f"{self.event_title} \u2014 {self.title}" if self.event else self.title


class Event(Question, frozen=True, kw_only=True):
    """Markets of which exactly one will win."""

    event: str
    winner: str | None
    markets: list[Market]


class Revision(Model, frozen=True):
    revision: int
    replaced_at: datetime
    title: str
    event_title: str | None
    description: str
    resolution_source: str
    closes_at: datetime | None


class Candle(Model, frozen=True):
    start: datetime
    open: Decimal
    high: Decimal
    low: Decimal
    close: Decimal
    volume: int


class Chance(Model, frozen=True):
    time: datetime
    chance: Decimal | None
    is_open: bool


class Payout(Model, frozen=True):
    user_id: str
    yes: int
    no: int
    amount: Decimal  # What it adds to their cash.
    profit: Decimal  # From the whole question, before fees.
    available_after: Decimal

    @property
    def is_house(self) -> bool:
        return self.user_id.startswith("(house ")


class Preview(Model, frozen=True, kw_only=True):
    holders: int
    total: Decimal
    token: str
    items: list[Payout]
    next: str | None


class SettlementPreview(Preview, frozen=True):
    market: str
    yes_value: Decimal | None  # None in a refund, as is `no_value`.
    no_value: Decimal | None


class EventPreview(Preview, frozen=True):
    event: str
    yes_values: dict[str, Decimal | None]


class User(Model, frozen=True):
    user_id: str
    role: UserRole
    suspended: bool
    created_at: datetime
    name: str = ""
    email: str | None = None
    joined: bool = False  # They have a password or a key, or have used single sign-on.
    chose_id: bool = False


class NewUser(Model, frozen=True):
    user_id: str
    api_key: str | None


class Invitation(Model, frozen=True):
    invitation_id: str
    user_id: str | None
    name: str
    status: Literal["open", "used", "expired", "revoked"]
    uses: int
    uses_left: int
    created_at: datetime
    expires_at: datetime


class NewInvitation(Invitation, frozen=True):
    token: str
    url: str


class Session(Model, frozen=True):
    user_id: str
    key: str
    expires_at: datetime


class Identity(Model, frozen=True):
    user_id: str | None
    operator: bool
    read_only: bool
    suspended: bool
    name: str = ""


class Key(Model, frozen=True):
    key_id: str
    kind: str
    label: str
    created_at: datetime
    expires_at: datetime | None


class NewKey(Key, frozen=True):
    api_key: str


class OperatorAction(Model, frozen=True):
    time: datetime
    operator: str
    type: str
    detail: dict[str, Any]


class Exchange(Model, frozen=True):
    version: str
    stream_url: str
    limits: dict[str, int]
    sign_up: bool
    members_only: bool
    starting_balance: Decimal
    demo: bool
    leaderboard: bool = False  # Whether others than operators may read it.
    single_sign_on: bool = False


class ExchangeStatus(Model, frozen=True):
    paused: bool
    paused_at: datetime | None


class Post(Model, frozen=True):
    """What a comment and a proposal both have."""

    user_id: str
    name: str
    created_at: datetime


class Comment(Post, frozen=True):
    comment_id: str
    market: str | None
    event: str | None
    text: str


class Proposal(Post, frozen=True):
    proposal_id: str
    status: ProposalStatus
    title: str
    description: str
    resolution_source: str
    tags: list[str]
    closes_at: datetime | None
    outcomes: list[str]
    reason: str | None  # Why it was declined.
    market: str | None  # What was made of it: this, or an event.
    event: str | None


class Place(Model, frozen=True):
    rank: int
    user_id: str
    name: str
    profit: Decimal
    settled_profit: Decimal


class Leaderboard(Page[Place], frozen=True):
    as_of: datetime


class Band(Model, frozen=True):
    """A tenth of the range of chances."""

    low: Decimal
    high: Decimal
    forecast: Decimal | None  # The average chance in it.
    outcome: Decimal | None  # How often YES then came true.
    weight: Decimal  # In markets' worth of time.


class Calibration(Model, frozen=True):
    brier: Decimal | None
    markets: int
    table: list[Band]


class Webhook(Model, frozen=True):
    webhook_id: str
    url: str
    topics: list[str]
    format: WebhookFormat
    created_at: datetime
    pending: int
    failed: int


class NewWebhook(Webhook, frozen=True):
    secret: str


class Delivery(Model, frozen=True):
    delivery_id: str
    topic: str
    status: DeliveryStatus
    attempts: int
    last_error: str | None
    created_at: datetime
    payload: dict[str, Any]


class Resent(Model, frozen=True):
    count: int
