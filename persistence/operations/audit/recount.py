"""The books worked out afresh from what happened. It shares no arithmetic with the engine."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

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


class Holding:
    __slots__ = ("fees_paid", "no", "realized_pnl", "yes")

    def __init__(self) -> None:
        self.yes, self.no = Lot(), Lot()
        self.realized_pnl = self.fees_paid = 0

    def lot(self, side: Side) -> Lot:
        return self.yes if side == "yes" else self.no

    def realize(self, profit: int) -> None:
        self.realized_pnl = max(-MAX_STORED, min(self.realized_pnl + profit, MAX_STORED))


class Recount:
    def __init__(self, markets: dict[str, Market]) -> None:
        self.markets = markets
        self.cash: Counter[str] = Counter()  # Available and locked together.
        self.locked: Counter[str] = Counter()
        self.holdings: defaultdict[tuple[str, str], Holding] = defaultdict(Holding)
        self.volume: Counter[str] = Counter()
        self.trade_count: Counter[str] = Counter()
        self.fees: Counter[str] = Counter()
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
            else:
                self._movement(posting)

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
        if row.market is None:
            self.deposited += max(row.amount, 0)
            self.withdrawn += max(-row.amount, 0)
            if row.txn_id in self._txn_ids:
                self.faults.append(f"User {row.user_id}: txnId {row.txn_id!r} moved money twice")
            self._txn_ids.add(row.txn_id)
            return
        market, holding = self.markets[row.market], self.holdings[row.user_id, row.market]
        if row.kind == "redemption":
            yes = no = row.quantity or 0
            owed = yes * market.payout
        else:
            yes, no, yes_value = holding.yes.held, holding.no.held, market.yes_value or 0
            owed = yes * yes_value + no * (market.payout - yes_value)
        if row.amount != owed:
            self.faults.append(
                f"User {row.user_id}: the {row.kind} in {row.market} was {cash_text(row.amount)} "
                f"but {cash_text(owed)} was owed, a difference of {cash_text(row.amount - owed)}"
            )
        holding.realize(row.amount - holding.yes.give_up(yes) - holding.no.give_up(no))
