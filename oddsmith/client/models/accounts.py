"""Cash and positions."""

from datetime import datetime
from decimal import Decimal

from oddsmith.client.models.base import Model
from oddsmith.client.models.orders import Action, Side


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
