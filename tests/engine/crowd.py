"""Random traders.

They look at the model before they choose, because blind commands are nearly all refused. Most of
what they send makes sense, some sits exactly on a limit, and a little is wrong.
"""

from math import ceil

from msgspec.structs import replace

from engine.money import UNIT
from engine.records import FEE_ACCOUNT
from engine.rules.conversion import Convert
from engine.rules.orders import AmendOrder, CancelAll, CancelOrder, CreateOrder
from engine.rules.queries import GetDepth, GetOpenOrders
from engine.rules.transfers import OffRamp, OnRamp
from tests.engine.model import SIDES

USERS = ("ann", "bob", "cy", "dee")
STEP_MS = 10  # Times are multiples of this, so that they often coincide.


class Traders:
    def __init__(self, model):
        self.model = model
        self.dice = None
        self.sent_with_ids = []

    def trading_command(self):
        return self._one_of(
            {
                self.order: 24,
                self.order_towards_a_set: 4,
                self.conversion: 3,
                self.amendment: 8,
                self.cancel: 3,
                self.cancel_all: 1,
                self.transfer: 3,
                self.retry: 3,
                self.question: 2,
            }
        )()

    def order(self, may_omit_quantity=True):
        dice, market = self.dice, self._market(wanted=lambda status: status == "open")
        user, side, action = self._user(), dice.choice(SIDES), "buy"
        quantity = dice.randint(1, 9) * self._one_of({1: 12, 10: 1})
        held = [side for side in SIDES if self._unlocked(user, market, side)]
        if held and self._chance(0.45):
            side, action = dice.choice(held), "sell"
            quantity = dice.randint(1, self._unlocked(user, market, side) + 1)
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
            may_omit_quantity &= order.time_in_force != "fok"
            if max_cost and may_omit_quantity and self._chance(0.5):
                order = replace(order, quantity=0)
        elif order.time_in_force == "gtc":
            order = replace(order, post_only=self._chance(0.15))
        if order.client_order_id:
            self.sent_with_ids.append(order)
        return order

    def order_towards_a_set(self):
        """Left to chance, hardly anyone would hold one side of every outcome."""
        if (event := self._open_event()) is None:
            return self.order()
        side = self.dice.choice(SIDES)

        def lacking(user):
            return [name for name in event.names if not self._unlocked(user, name, side)]

        user = min(self.dice.sample(USERS, 3), key=lambda user: len(lacking(user)))
        market = self.dice.choice(lacking(user))
        quantity = self.dice.randint(1, 6) * self._one_of({1: 2, 12: 1})
        return CreateOrder(user, market, side, quantity, type="market")

    def conversion(self):
        events = list(self.model.events.values())
        if not events:
            return self.order()
        event = (self._chance(0.9) and self._open_event()) or self.dice.choice(events)

        def held(user):
            return {name: no for name in event.names if (no := self._unlocked(user, name, "no"))}

        user = max(self.dice.sample(USERS, 3), key=lambda user: len(held(user)))
        no = held(user) or {self._market(): 1}
        markets = self.dice.sample(list(no), max(len(no) - self._chance(0.3), 1))
        conversion = Convert(
            user,
            "nowhere" if self._chance(0.03) else event.event,
            markets,
            self.dice.randint(1, min(no[name] for name in markets) + self._chance(0.2)),
            self._maybe(0.5, f"c{self.dice.randrange(30)}"),
        )
        if conversion.client_order_id:
            self.sent_with_ids.append(conversion)
        return conversion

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
        txn_id, memo = f"t{self.dice.randrange(40)}", self._maybe(0.4, "Wire 7")
        if self._chance(0.55):
            amount = self.dice.randint(1, 20) * self.dice.choice(self.model.questions).payout
            transfer = OnRamp(self.dice.choice(USERS), amount, txn_id, memo)
        else:
            user = FEE_ACCOUNT if self._chance(0.3) else self._user()
            available = self.model.available(user)
            amount = self.dice.choice((available // 2, available, available + 1))
            transfer = OffRamp(user, max(amount, 1), txn_id, memo)
        self.sent_with_ids.append(transfer)
        return transfer

    def retry(self):
        # The latest of each kind, or orders would crowd out the rest.
        latest = {type(command): command for command in self.sent_with_ids or [self.transfer()]}
        first = self.dice.choice([*latest.values(), *self.sent_with_ids[-4:]])
        if isinstance(first, CreateOrder):
            quantity = first.quantity + self._chance(0.2)
            return replace(first, quantity=quantity, deadline_ms=self._maybe(0.3, self._time(1)))
        if isinstance(first, Convert):
            return replace(first, quantity=first.quantity + self._chance(0.2))
        if not isinstance(first, OnRamp | OffRamp):
            return replace(first, amount=first.amount + self._chance(0.2))
        kind = self._one_of({type(first): 4, self._opposite(first): first.user_id in USERS})
        memo = "Another" if self._chance(0.1) else first.memo
        return kind(first.user_id, first.amount + self._chance(0.2), first.txn_id, memo)

    def question(self):
        if self._chance(0.7):
            return GetDepth(self._market(), self.dice.choice((None, None, 1, 2)))
        return GetOpenOrders(self.dice.choice(USERS), self._market())

    def _opposite(self, transfer):
        return OffRamp if isinstance(transfer, OnRamp) else OnRamp

    def _some_order(self):
        """An order, usually open, and the fields that name it, usually rightly."""
        orders = self.model.resting if self._chance(0.82) else list(self.model.history.values())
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

    def _user(self):
        debtors = [user for user in USERS if self.model.cash[user] < 0]
        return self.dice.choice(debtors if debtors and self._chance(0.4) else USERS)

    def _unlocked(self, user, name, side):
        market = self.model.markets.get(name)
        return self.model.unlocked(user, market, side) if market else 0

    def _open_event(self):
        events = [e for e in self.model.events.values() if self.model.status(e) == "open"]
        return self.dice.choice(events) if events else None

    def _question(self, wanted):
        questions = self.model.questions
        likely = [question for question in questions if wanted(self.model.status(question))]
        # One question gets most of the orders, so that its queues grow deep.
        return likely[0] if likely and self._chance(0.6) else self.dice.choice(likely or questions)

    def _market(self, wanted=lambda status: True):
        if self._chance(0.05):
            return self.dice.choice([*self.model.markets, "nowhere"])
        return self.dice.choice(self._question(wanted).names)

    def _price(self, name, side, action):
        market = self.model.markets.get(name)
        if market is None:
            return UNIT
        payout, tick, house = market.question.payout, market.question.tick, market.question.house
        if self._chance(0.06):
            return self.dice.choice((0, tick, tick + 1, payout - tick, payout, payout + tick))
        steps = payout // tick
        chance = house.chance(market.outcome) if house else 3 / 7
        middle = market.price_of(side, int(steps * chance) * tick)
        eagerness = self.dice.choice((-2, -1, -1, -1, 0, 0, 1, 2))
        if house:
            eagerness *= self.dice.randint(1, steps // 25 + 1)
        price = middle + eagerness * tick * (1 if action == "buy" else -1)
        return min(max(price, tick), payout - tick)

    def _max_cost(self, order):
        """Within one unit of what a few contracts at about the going price would cost."""
        market = self.model.markets.get(order.market)
        quantity = self.dice.randint(1, order.quantity)
        fee = ceil(market.fee(quantity, order.price)) if market else 0
        return max(order.price * quantity + fee - self.dice.randint(0, 1), 1)

    def _time(self, most_steps):
        return self.model.now_ms + STEP_MS * self.dice.randint(-1, most_steps)

    def _chance(self, probability):
        return self.dice.random() < probability

    def _maybe(self, probability, value):
        return value if self._chance(probability) else None

    def _one_of(self, weights):
        return self.dice.choices(list(weights), list(weights.values()))[0]
