"""The books worked out afresh from what happened. It shares no arithmetic with the engine."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from engine.money import MAX_STORED, cash_text
from engine.records import FEE_ACCOUNT, Action, Market, Movement, Order, Side, Trade


@dataclass(slots=True)
class Lot:
    """One user's contracts on one side of one market."""

    held: int = 0
    locked: int = 0
    cost: int = 0

    def give_up(self, quantity: int) -> int:
        cost = self.cost * quantity // self.held if self.held else 0
        self.held -= quantity
        self.cost -= cost
        return cost


class Settled(NamedTuple):
    yes: int
    no: int
    stake: int


class Holding:
    __slots__ = ("fees_paid", "no", "paid_out", "realized_pnl", "settled", "yes")

    def __init__(self) -> None:
        self.yes, self.no = Lot(), Lot()
        self.realized_pnl = self.fees_paid = self.paid_out = 0
        self.settled: Settled | None = None

    def settle(self) -> Settled:
        """Note how it stood, the first time that this is asked."""
        stake = self.yes.cost + self.no.cost - self.realized_pnl
        self.settled = self.settled or Settled(self.yes.held, self.no.held, _storable(stake))
        return self.settled

    def lot(self, side: Side) -> Lot:
        return self.yes if side == "yes" else self.no

    def realize(self, profit: int) -> None:
        self.realized_pnl = _storable(self.realized_pnl + profit)


class Recount:
    def __init__(self, markets: dict[str, Market]) -> None:
        self.markets = markets
        self.outcomes: defaultdict[str | None, list[Market]] = defaultdict(list)  # By event.
        for market in sorted(markets.values(), key=lambda market: market.number):
            self.outcomes[market.event].append(market)
        self.cash: Counter[str] = Counter()  # Available and locked together.
        self.locked: Counter[str] = Counter()
        self.holdings: defaultdict[tuple[str, str], Holding] = defaultdict(Holding)
        self.volume: Counter[str] = Counter()
        self.trade_count: Counter[str] = Counter()
        self.fees: Counter[str] = Counter()
        self.deposits: Counter[str] = Counter()
        self.taken_back: Counter[str] = Counter()  # By refunds and corrections.
        self.deposited = self.withdrawn = 0
        self.faults: list[str] = []
        self._txn_ids: set[str | None] = set()

    def add_postings(self, postings: Iterable[Trade | Movement]) -> None:
        """Trades and movements, in the order of their ids."""
        for posting in postings:
            if posting.market is not None and posting.market not in self.markets:
                self.faults.append(
                    f"Trade or movement {posting.id}: market {posting.market} is missing"
                )
            elif isinstance(posting, Trade):
                self._trade(posting)
            elif posting.event is not None and posting.event not in self.outcomes:
                self.faults.append(f"Movement {posting.id}: event {posting.event} is missing")
            else:
                self._movement(posting)
        self._check_payouts()

    def add_open_orders(self, orders: Iterable[Order]) -> None:
        for order in orders:
            resting = order.quantity - order.filled
            if order.action == "buy":
                self.locked[order.user_id] += order.price * resting
            else:
                self.holdings[order.user_id, order.market].lot(order.side).locked += resting

    def _trade(self, row: Trade) -> None:
        market, quantity = row.market, row.quantity
        no_price = self.markets[market].payout - row.price
        parties: tuple[tuple[str, Side, Action, int], ...] = (
            (row.maker_user_id, row.maker_side, row.maker_action, row.maker_price),
            (row.taker_user_id, row.taker_side, row.taker_action, row.taker_price),
        )
        for user_id, side, action, price in parties:
            if price != (row.price if side == "yes" else no_price):
                self.faults.append(f"Trade {row.id}: user {user_id}'s price is not the trade's")
            holding, value = self.holdings[user_id, market], price * quantity
            lot = holding.lot(side)
            if action == "buy":
                self.cash[user_id] -= value
                lot.held += quantity
                lot.cost += value
            else:
                self.cash[user_id] += value
                holding.realize(value - lot.give_up(quantity))
        self.volume[market] += quantity
        self.trade_count[market] += 1
        if row.fee:
            self.cash[row.taker_user_id] -= row.fee
            self.cash[FEE_ACCOUNT] += row.fee
            self.holdings[row.taker_user_id, market].fees_paid += row.fee
            self.fees[market] += row.fee

    def _movement(self, row: Movement) -> None:
        self.cash[row.user_id] += row.amount
        if row.kind in ("deposit", "withdrawal"):
            self._transfer(row)
        elif row.kind == "conversion":
            self._conversion(row)
        elif row.kind == "redemption":
            self._redemption(row)
        else:
            self.taken_back[row.user_id] -= min(row.amount, 0)
            if row.kind != "house_return":
                held = self.holdings[row.user_id, row.market or ""]
                held.settle()
                held.paid_out += row.amount
                cost = held.yes.give_up(held.yes.held) + held.no.give_up(held.no.held)
                held.realize(row.amount - cost)

    def _transfer(self, row: Movement) -> None:
        self.deposits[row.user_id] += max(row.amount, 0)
        self.deposited += max(row.amount, 0)
        self.withdrawn += max(-row.amount, 0)
        if row.txn_id is not None and row.txn_id in self._txn_ids:
            self.faults.append(f"User {row.user_id}: txnId {row.txn_id!r} moved money twice")
        self._txn_ids.add(row.txn_id)

    def _redemption(self, row: Movement) -> None:
        quantity = row.quantity or 0
        if row.market is not None:
            held = self.holdings[row.user_id, row.market]
            self._compare(row, quantity * self.markets[row.market].payout)
            held.realize(row.amount - held.yes.give_up(quantity) - held.no.give_up(quantity))
            return
        markets = self.outcomes[row.event]
        winning = 1 if row.side == "yes" else len(markets) - 1
        self._compare(row, quantity * winning * markets[0].payout)
        holdings = [self.holdings[row.user_id, market.id] for market in markets]
        cost = sum(held.lot(row.side or "yes").give_up(quantity) for held in holdings)
        for held, profit in zip(holdings, _shared(row.amount - cost, len(markets)), strict=True):
            held.realize(profit)

    def _conversion(self, row: Movement) -> None:
        markets, given = self.outcomes[row.event], Counter(json.loads(row.converted or "{}"))
        most = max(given.values(), default=0)
        self._compare(row, (given.total() - most) * markets[0].payout)
        cost = sum(self.holdings[row.user_id, name].no.give_up(given[name]) for name in given)
        others = [market.id for market in markets if given[market.id] < most]
        for market, share in zip(others, _shared(cost - row.amount, len(others)), strict=True):
            lot = self.holdings[row.user_id, market].yes
            lot.held += most - given[market]
            lot.cost += share

    def _check_payouts(self) -> None:
        """With its corrections, each must come to what the last result alone would have paid."""
        for (user_id, name), held in self.holdings.items():
            market, owed = self.markets[name], 0
            if market.status == "settled":
                yes, no, owed = held.settle()
                if market.yes_value is not None:
                    owed = yes * market.yes_value + no * (market.payout - market.yes_value)
            self._differs(f"User {user_id}: the payout in {name}", held.paid_out, owed)

    def _compare(self, row: Movement, owed: int) -> None:
        what = f"User {row.user_id}: the {row.kind} in {row.market or row.event}"
        self._differs(what, row.amount, owed)

    def _differs(self, what: str, paid: int, owed: int) -> None:
        if paid != owed:
            self.faults.append(
                f"{what} was {cash_text(paid)} but {cash_text(owed)} was owed, "
                f"a difference of {cash_text(paid - owed)}"
            )


def _shared(amount: int, count: int) -> list[int]:
    """Equal parts, the larger ones first."""
    return [(amount + count - 1 - index) // count for index in range(count)]


def _storable(amount: int) -> int:
    return max(-MAX_STORED, min(amount, MAX_STORED))
