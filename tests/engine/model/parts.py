"""The things that the model keeps, and how it refuses."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from engine.money import UNIT
from engine.rules.orders import CreateOrder
from tests.engine.model.house import House

SIDES = ("yes", "no")
OTHER = {"yes": "no", "no": "yes"}


class Refused(Exception):
    """Holds every code that applies, because the rules do not say which is reported first."""

    def __init__(self, *codes, order=None):
        self.codes = codes
        self.order = order  # The ended order that the refusal shows.


def refuse_if(**faults):
    if codes := [code for code, applies in faults.items() if applies]:
        raise Refused(*codes)


def cash(amount):
    return f"{Decimal(amount) / UNIT:.4f}"


def moment(time_ms):
    if time_ms is None:
        return None
    time = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=time_ms)
    return time.isoformat().replace("+00:00", "Z")


def number(price):
    return None if price is None else price / UNIT


@dataclass
class Position:
    held: Counter = field(default_factory=Counter)  # By side, as is the cost.
    cost: Counter = field(default_factory=Counter)
    profit: int = 0
    fees_paid: int = 0

    @property
    def stake(self):
        return self.cost.total() - self.profit

    def give_up(self, side, quantity):
        """Returns their share of the cost, rounded down."""
        cost = self.cost[side] * quantity // self.held[side]
        self.held[side] -= quantity
        self.cost[side] -= cost
        return cost


class Result(NamedTuple):
    outcome: str | None
    yes_value: int | None  # None in a refund.
    note: str


@dataclass
class Text:
    title: str
    description: str
    revision: int = 1


@dataclass(eq=False)
class Question:
    """A lone market, or an event: what its markets have in common."""

    event: str | None
    text: Text | None  # An event's own.
    payout: int
    tick: int
    fee_rate: Fraction
    opens_ms: int | None
    closes_ms: int | None
    tags: str
    max_exposure: int | None
    markets: list = field(default_factory=list)
    phase: str = "live"  # Or paused, closed, settled. The clock says if live is scheduled or open.
    pay_ms: int | None = None
    subsidy: int = 0
    house: House | None = None
    put_in: Counter = field(default_factory=Counter)  # Each account's net cash, fees aside.
    paid_out: dict = field(default_factory=dict)  # What settling added to each account's cash.

    @property
    def names(self):
        return [market.name for market in self.markets]

    @property
    def house_account(self):
        name = f"event {self.event}" if self.event else f"market {self.names[0]}"
        return f"(house of {name})"


@dataclass(eq=False)
class Market:
    name: str
    question: Question
    text: Text
    opening_chance: int | None
    below: str | None
    positions: dict = field(default_factory=lambda: defaultdict(Position))  # By account.
    before_settling: dict | None = None  # The positions as they then stood.
    result: Result | None = None  # Paid, or only announced.
    replaced: list = field(default_factory=list)  # The results that corrections put aside.
    last_price: int | None = None
    volume: int = 0
    order_count: int = 0
    trade_count: int = 0

    @property
    def outcome(self):
        return self.question.markets.index(self)

    def held(self, user, side):
        return self.positions[user].held[side] if user in self.positions else 0

    def fee(self, quantity, price):
        payout = self.question.payout
        return self.question.fee_rate * Fraction(quantity * price * (payout - price), payout)

    def price_of(self, side, yes_price):
        """Also turns the price of a side back into the price of YES."""
        return yes_price if side == "yes" else self.question.payout - yes_price


@dataclass(eq=False)
class Order:
    id: str | None  # The house's have none.
    terms: CreateOrder
    price: int
    quantity: int
    filled: int = 0
    status: str = "open"
    reason: str | None = None

    @property
    def left(self):
        return self.quantity - self.filled

    @property
    def locked_cash(self):
        return self.price * self.left if self.terms.action == "buy" else 0

    @property
    def is_bid(self):
        return (self.terms.action == "buy") == (self.terms.side == "yes")


class Trade(NamedTuple):
    market: str
    yes_price: int
    quantity: int
    maker: Order
    taker: Order
    fee: int
