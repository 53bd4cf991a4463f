"""What a stream yields. A `snapshot` replaces whatever you hold of that stream."""

from datetime import datetime
from decimal import Decimal

from msgspec import field

from oddsmith.client import models
from oddsmith.client.models import Level, Model


class Stale(Model, frozen=True):
    """Messages are being missed. A snapshot will follow, except on `trade` and `markets`."""

    stream: str
    reason: str


class Update(Model, frozen=True, kw_only=True):
    stream: str = ""
    seq: int
    snapshot: bool = False


class DepthUpdate(Update, frozen=True, kw_only=True):
    """Sizes are absolute, and 0 removes a level."""

    bids: list[Level] = field(name="b")
    asks: list[Level] = field(name="a")
    timestamp: int = field(name="T", default=0)

    @property
    def time(self) -> datetime:
        return models.time_of(self.timestamp)


class TradeUpdate(Update, frozen=True, kw_only=True):
    id: str = field(name="t")
    market: str = field(name="s")
    price: Decimal = field(name="p")
    quantity: int = field(name="q")
    is_buyer_maker: bool = field(name="m")
    timestamp: int = field(name="T")

    @property
    def time(self) -> datetime:
        return models.time_of(self.timestamp)


class TickerUpdate(Update, frozen=True, kw_only=True):
    market: str = field(name="s")
    best_bid: Decimal | None
    best_ask: Decimal | None
    last_price: Decimal | None
    volume: int
    open_interest: int
    chance: Decimal | None = None


class StatusUpdate(Update, frozen=True, kw_only=True):
    market: str = field(name="s")
    status: models.MarketStatus
    opens_at: datetime | None
    closes_at: datetime | None
    outcome: models.Outcome | None
    yes_value: Decimal | None
    refunded: bool = False
    pending: models.Pending | None = None
    note: str = ""
    revision: int = 1


class MarketUpdate(StatusUpdate, frozen=True, kw_only=True):
    """On the `markets` stream: a market has been `created`, or has a new status."""

    title: str
    event: str | None
    event_title: str | None
    created: bool


class Settlement(Model, frozen=True):
    """The cash that a result, or its correction, moved. In a refund, ignore `yes_value`."""

    market: str
    outcome: models.Outcome | None
    yes_value: Decimal
    amount: Decimal
    refunded: bool = False


class UserUpdate(Update, frozen=True, kw_only=True):
    """A snapshot has `account` and every open order. Others have `balance` and what changed."""

    account: models.Account | None = None
    balance: models.Balance | None = None
    orders: list[models.Order] = []
    fills: list[models.Fill] = []
    positions: list[models.Position] = []
    settlements: list[Settlement] = []
    corrections: list[Settlement] = []
    groups: list[models.OrderGroup] = []
    last_trade_id: str | None = None  # In a snapshot: the exchange's latest.
    missed: bool = False  # The client fetched these `fills`. A snapshot's `account` counts them.


AnyUpdate = (
    DepthUpdate | TradeUpdate | TickerUpdate | StatusUpdate | MarketUpdate | UserUpdate | Stale
)
