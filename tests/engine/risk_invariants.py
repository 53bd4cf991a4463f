"""What the risk limits promise, checked after each command. The model plays no part."""

from collections import defaultdict
from copy import copy
from dataclasses import dataclass, field

from msgspec import UNSET

from engine.public import replies
from engine.records import HOUSE_ORDER_ID
from engine.rules.markets import PauseExchange, ResumeExchange
from engine.rules.order_groups import CreateOrderGroup, DeleteOrderGroup, ResetOrderGroup
from engine.rules.orders import AmendOrder, CreateOrder


@dataclass
class Recount:
    """A group's fills, each with its own time, and the bounds that they put on its count."""

    limit: int | None = None
    window_ms: int = 0
    must_count: list = field(default_factory=list)  # Each is a time and a quantity.
    may_count: list = field(default_factory=list)  # And how much too long it may count.
    has_tripped: bool = False

    def bounds(self, now_ms):
        ago_ms = now_ms - self.window_ms
        self.must_count = [fill for fill in self.must_count if fill[0] > ago_ms]
        self.may_count = [fill for fill in self.may_count if fill[0] + fill[2] > ago_ms]
        return sum(fill[1] for fill in self.must_count), sum(fill[1] for fill in self.may_count)

    def add(self, now_ms, quantity):
        assert not self.has_tripped, "an order of a tripped group traded"
        if self.limit is not None:
            assert self.bounds(now_ms)[0] < self.limit, "a whole fill came after the limit"
            self.must_count.append((now_ms, quantity))
            self.may_count.append((now_ms, quantity, self.window_ms // 100))

    def set_limit(self, now_ms, limit, window_ms):
        self.bounds(now_ms)
        if limit is None:
            self.must_count, self.may_count = [], []
        if window_ms != self.window_ms:  # A step of the old window may join one of the new.
            self.may_count = [(*fill[:2], fill[2] + window_ms // 100) for fill in self.may_count]
        self.limit, self.window_ms = limit, window_ms


class RiskWatch:
    def __init__(self):
        self._recounts = defaultdict(Recount)  # By user and group.
        self._is_paused = False
        self._last_trade_id = 0
        self._unamended = {}

    def before(self, command, state):
        if isinstance(command, AmendOrder):
            self._unamended = {order.id: copy(order) for order in state.orders.values()}

    def after(self, command, answer, state):
        """For a command that took effect."""
        if isinstance(command, PauseExchange | ResumeExchange):
            self._is_paused = isinstance(command, PauseExchange)
        if self._is_paused:
            assert all(book.market.status != "open" for book in state.books.values())
        self._follow_group_command(command, state.totals.time_ms)
        self._follow_trades(state)
        for (user, name), recount in self._recounts.items():
            _check_group(state, state.accounts[user].groups[name], recount)
        for order in state.orders.values():
            assert not (order.group and self._recounts[order.user_id, order.group].has_tripped)
        if isinstance(command, CreateOrder | AmendOrder):
            self._check_exposure(command, answer, state)

    def _follow_group_command(self, command, now_ms):
        if isinstance(command, CreateOrderGroup):
            recount = self._recounts[command.user_id, command.group]
            limit = recount.limit if command.contracts_limit is UNSET else command.contracts_limit
            recount.set_limit(now_ms, limit, command.window_ms or recount.window_ms or 15_000)
        elif isinstance(command, ResetOrderGroup):
            old = self._recounts[command.user_id, command.group]
            self._recounts[command.user_id, command.group] = Recount(old.limit, old.window_ms)
        elif isinstance(command, DeleteOrderGroup):
            del self._recounts[command.user_id, command.group]

    def _follow_trades(self, state):
        for trade in state.touched.trades.values():
            if trade.id <= self._last_trade_id:
                continue
            self._last_trade_id = trade.id
            assert not self._is_paused, "a trade while the exchange is paused"
            for order_id in {trade.maker_order_id, trade.taker_order_id} - {HOUSE_ORDER_ID}:
                order = state.touched.orders[order_id]
                if order.group:
                    self._recounts[order.user_id, order.group].add(trade.time_ms, trade.quantity)

    def _check_exposure(self, command, answer, state):
        order = state.touched.orders.get(int(answer["orderId"]))
        if order is None or order.action != "buy":
            return
        if isinstance(command, CreateOrder):
            adds = answer["executedQty"] or answer["remainingQty"]
        else:
            old = self._unamended[order.id]
            adds = order.price * (order.quantity - old.filled) > _locked([old])
        book = state.books[order.market]
        if adds and book.market.max_exposure:
            account, names = state.accounts[order.user_id], book.question.markets
            cost = sum(
                p.yes_cost + p.no_cost for p in account.positions.values() if p.market in names
            )
            locked = _locked(each for each in account.orders.values() if each.market in names)
            assert cost + locked <= book.market.max_exposure, "a buy passed maxExposure"


def _locked(orders):
    return sum(o.price * (o.quantity - o.filled) for o in orders if o.action == "buy")


def _check_group(state, group, recount):
    shown = replies.order_group(group, state.totals.time_ms)
    least, most = recount.bounds(state.totals.time_ms)
    assert least <= shown.filled <= most
    if recount.limit is None and not recount.has_tripped:
        assert not shown.tripped
        return
    if shown.tripped and not recount.has_tripped:
        assert most >= recount.limit, "it tripped below its limit"
        recount.has_tripped = True
    assert shown.tripped == recount.has_tripped, "only a reset undoes a trip"
    assert shown.tripped or least < recount.limit, "it reached its limit and did not trip"
