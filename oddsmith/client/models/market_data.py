"""Books, trades, and prices over time."""

from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from oddsmith.client.models.base import Model, Timed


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


class Trade(Timed, frozen=True):
    id: str
    market: str
    price: Decimal
    quantity: int
    is_buyer_maker: bool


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
