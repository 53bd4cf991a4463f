"""Markets and events, and how they settle."""

from datetime import datetime
from decimal import Decimal
from typing import Literal

from oddsmith.client.models.base import Model

MarketStatus = Literal["scheduled", "open", "paused", "closed", "settled"]
Outcome = Literal["yes", "no", "void"]
NamedOutcome = Literal["yes", "no", "void", "refund"]  # A refund reads as "void" and `refunded`.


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
