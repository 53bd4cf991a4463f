"""Random traders and a random operator.

They look at the model before they choose, because blind commands are nearly all refused. Most of
what they send makes sense, some sits exactly on a limit, and a little is wrong.
"""

from math import ceil

from msgspec import UNSET
from msgspec.structs import replace

from engine.money import UNIT
from engine.records import FEE_ACCOUNT
from engine.rules.creation import CreateMarket
from engine.rules.editing import EditMarket
from engine.rules.markets import CloseMarket, PauseMarket, ResumeMarket
from engine.rules.orders import AmendOrder, CancelAll, CancelOrder, CreateOrder, SuspendUser
from engine.rules.previews import PreviewSettlement
from engine.rules.queries import GetDepth, GetOpenOrders
from engine.rules.settlement import SettleMarket
from engine.rules.transfers import OffRamp, OnRamp
from tests.engine.model import SIDES
from tests.engine.venue import money

USERS = ("ann", "bob", "cy", "dee")
# Payout and tick. On the smallest, one unit of rounding is a whole tick.
GRIDS = (("10", "0.1"), ("1", "0.001"), ("0.01", "0.0001"), ("7", "1"), ("2.5", "0.25"))
FEE_RATES = (0, 1, 70_000, 123_457, 250_000)
STEP_MS = 10  # Times are multiples of this, so that they often coincide.


class Crowd:
    def __init__(self, model):
        self.model = model
        self.dice = None
        self.sent_with_ids = []

    def trading_command(self):
        return self._one_of(
            {
                self.order: 24,
                self.amendment: 8,
                self.cancel: 3,
                self.cancel_all: 1,
                self.transfer: 3,
                self.retry: 3,
                self.question: 2,
            }
        )()

    def operator_command(self):
        market = self._market(wanted=lambda status: status != "settled")
        status = self.model.status(market) if market in self.model.markets else None
        if status == "settled" and self._chance(0.6):
            return self.new_market()
        closes_ms = self._maybe(0.3, self._time(40))
        outcome = self.dice.choice(("yes", "no", "void", None))
        value = None if outcome else self._yes_value(market)
        edit = EditMarket(
            market,
            title=self._maybe(0.5, f"Title {self.dice.randrange(9)}"),
            opens_ms=self.dice.choice((UNSET, UNSET, None, self._time(5))),
            closes_ms=self.dice.choice((UNSET, None, self._time(20))),
        )
        page = self.dice.randint(1, 4), self.dice.choice(("", "", *USERS))
        weighted = [
            (self.new_market(), 2),
            (edit, 6 if status == "scheduled" else 3),
            (SuspendUser(self.dice.choice(USERS), True), 1),
            *((SuspendUser(user, False), 20) for user in sorted(self.model.suspended)),
            (PauseMarket(market), 2),
            (ResumeMarket(market, closes_ms), 8 if status in ("paused", "closed") else 1),
            (CloseMarket(market), 3),
            (SettleMarket(market, outcome, value), 16 if status == "closed" else 1),
            (PreviewSettlement(market, outcome, value, limit=page[0], cursor=page[1]), 2),
        ]
        return self.dice.choices(*zip(*weighted, strict=True))[0]

    def first_commands(self):
        payout, tick = map(money, self.dice.choice(GRIDS))
        fee_rate = self.dice.choice(FEE_RATES)
        return [
            CreateMarket("m0", "First", payout=payout, tick=tick, fee_rate=fee_rate),
            *(OnRamp(user, self.dice.randint(4, 60) * payout, user) for user in USERS),
        ]

    def new_market(self):
        payout, tick = map(money, self.dice.choice(GRIDS))
        return CreateMarket(
            "M0" if self._chance(0.1) else f"m{len(self.model.markets)}",
            "Another",
            payout=payout,
            tick=self.dice.choice((payout, 3 * tick)) if self._chance(0.1) else tick,
            fee_rate=self.dice.choice(FEE_RATES),
            opens_ms=self._maybe(0.5, self._time(4)),
            closes_ms=self._maybe(0.5, self._time(20)),
        )

    def order(self):
        dice, market = self.dice, self._market(wanted=lambda status: status == "open")
        user, side, action = dice.choice(USERS), dice.choice(SIDES), "buy"
        quantity = dice.randint(1, 9)
        held = [side for side in SIDES if self.model.unlocked(user, market, side)]
        if held and self._chance(0.45):
            side, action = dice.choice(held), "sell"
            quantity = dice.randint(1, self.model.unlocked(user, market, side) + 1)
        elif self._chance(0.02):
            action = "sell"
        order = CreateOrder(
            user,
            market,
            side,
            quantity,
            self._price(market, side, action),
            action,
            time_in_force=self._one_of({"gtc": 8, "ioc": 1, "fok": 1}),
            self_trade=dice.choice(("cancel_taker", "cancel_maker")),
            expires_ms=self._maybe(0.3, self._time(6)),
            deadline_ms=self._maybe(0.1, self._time(2)),
            client_order_id=self._maybe(0.3, f"c{dice.randrange(30)}"),
        )
        if self._chance(0.18):
            max_cost = self._maybe(0.5, self._max_cost(order)) if action == "buy" else None
            price = dice.choice((0, 0, order.price))
            order = replace(order, type="market", price=price, max_cost=max_cost)
        elif order.time_in_force == "gtc":
            order = replace(order, post_only=self._chance(0.15))
        if order.client_order_id:
            self.sent_with_ids.append(order)
        return order

    def amendment(self):
        order, naming = self._some_order()
        if order is None:
            return AmendOrder(**naming, quantity=1)
        price = self._price(order.terms.market, order.terms.side, order.terms.action) or None
        quantity = self.dice.randint(max(order.filled, 1), order.quantity + 2)
        price, quantity = self.dice.choice(
            ((price, quantity), (price or order.price, None), (None, quantity))
        )
        return AmendOrder(**naming, price=price, quantity=quantity)

    def cancel(self):
        return CancelOrder(**self._some_order()[1])

    def cancel_all(self):
        return CancelAll(self.dice.choice(USERS), self._maybe(0.5, self._market()))

    def transfer(self):
        txn_id = f"t{self.dice.randrange(40)}"
        if self._chance(0.6):
            amount = self.dice.randint(1, 60 * UNIT)
            transfer = OnRamp(self.dice.choice(USERS), amount, txn_id)
        else:
            user = self.dice.choice((*USERS, FEE_ACCOUNT, FEE_ACCOUNT))
            available = self.model.available(user)
            amount = self.dice.choice((available // 2, available, available + 1))
            transfer = OffRamp(user, max(amount, 1), txn_id)
        self.sent_with_ids.append(transfer)
        return transfer

    def retry(self):
        first = self.dice.choice(self.sent_with_ids[-8:] or [self.transfer()])
        if isinstance(first, CreateOrder):
            quantity = first.quantity + self._chance(0.2)
            return replace(first, quantity=quantity, deadline_ms=self._maybe(0.3, self._time(1)))
        kind = self._one_of({type(first): 4, self._opposite(first): first.user_id in USERS})
        return kind(first.user_id, first.amount + self._chance(0.2), first.txn_id)

    def question(self):
        if self._chance(0.7):
            return GetDepth(self._market(), self.dice.choice((None, None, 1, 2)))
        return GetOpenOrders(self.dice.choice(USERS), self._market())

    def _opposite(self, transfer):
        return OffRamp if isinstance(transfer, OnRamp) else OnRamp

    def _some_order(self):
        """An order, usually open, and the fields that name it, usually rightly."""
        orders = self.model.resting if self._chance(0.9) else list(self.model.history.values())
        if not orders:
            return None, {"user_id": USERS[0], "order_id": "404"}
        order = self.dice.choice(orders)
        terms = order.terms
        naming = {
            "user_id": self.dice.choice(USERS) if self._chance(0.1) else terms.user_id,
            "market": self.dice.choice((None, None, terms.market, self._market())),
        }
        if terms.client_order_id and self._chance(0.6):
            return order, naming | {"client_order_id": terms.client_order_id}
        if self._chance(0.1):
            naming["user_id"] = None  # As the operator may.
        return order, naming | {"order_id": order.id}

    def _market(self, wanted=lambda status: True):
        names = list(self.model.markets)
        likely = [name for name in names if wanted(self.model.status(name))]
        if self._chance(0.06):
            return self.dice.choice([*names, "nowhere"])
        # One market gets most of the orders, so that its queues grow deep.
        return likely[0] if likely and self._chance(0.7) else self.dice.choice(likely or names)

    def _price(self, name, side, action):
        market = self.model.markets.get(name)
        if market is None:
            return UNIT
        payout, tick = market.payout, market.tick
        if self._chance(0.06):
            return self.dice.choice((0, tick, tick + 1, payout - tick, payout, payout + tick))
        middle = market.price_of(side, payout // tick * 3 // 7 * tick)
        eagerness = self.dice.choice((-2, -1, -1, -1, 0, 0, 1, 2))
        return middle + eagerness * tick * (1 if action == "buy" else -1)

    def _max_cost(self, order):
        """Within one unit of what a few contracts at about the going price would cost."""
        market = self.model.markets.get(order.market)
        quantity = self.dice.randint(1, order.quantity)
        fee = ceil(market.fee(quantity, order.price)) if market else 0
        return max(order.price * quantity + fee - self.dice.randint(0, 1), 1)

    def _yes_value(self, name):
        payout = self.model.markets[name].payout if name in self.model.markets else UNIT
        return self.dice.choice((0, payout, payout + 1, *self.dice.sample(range(payout), 3)))

    def _time(self, most_steps):
        return self.model.now_ms + STEP_MS * self.dice.randint(-1, most_steps)

    def _chance(self, probability):
        return self.dice.random() < probability

    def _maybe(self, probability, value):
        return value if self._chance(probability) else None

    def _one_of(self, weights):
        return self.dice.choices(list(weights), list(weights.values()))[0]
