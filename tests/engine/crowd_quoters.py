"""Random traders who also limit their risk, with order groups and `cancelOnPause`."""

from msgspec import UNSET
from msgspec.structs import replace

from engine.rules import order_groups
from engine.rules.orders import AmendOrder, CancelAll, CreateOrder
from engine.rules.queries import GetOpenOrders, GetQueuePlace
from tests.engine.crowd import USERS, Traders
from tests.engine.model import SIDES

GROUPS = ("quotes", "hedges")
# A hundredth of the longer ones is more than a step of the crowd's clock, so their fills merge.
WINDOWS_MS = (100, 100, 150, 3000, 15_000)


class Quoters(Traders):
    def trading_command(self):
        kinds = {super().trading_command: 26, self.group_command: 3, self.queue_place: 1}
        return self._one_of(kinds)()

    def order(self, may_omit_quantity=True):
        order = super().order(may_omit_quantity)
        # In place, so that a retry of it has these fields too.
        order.cancel_on_pause = self._chance(0.2)
        if self._chance(0.4):
            usable = self._groups(order.user_id, tripped=self._chance(0.1))
            order.group = self.dice.choice(GROUPS if self._chance(0.05) else usable or [None])
        return order

    def queue_place(self):
        return GetQueuePlace(**self._some_order()[1])

    def group_command(self):
        dice, user = self.dice, self.dice.choice(USERS)
        if (tripped := self._groups(user, tripped=True)) and self._chance(0.6):
            return order_groups.ResetOrderGroup(user, dice.choice(tripped))
        name, market = dice.choice(GROUPS), self._maybe(0.4, self._market())
        commands = (
            self.new_limit(user, name),
            CancelAll(user, market, group=name),
            GetOpenOrders(user, market, name),
            order_groups.ResetOrderGroup(user, name),
            order_groups.DeleteOrderGroup(user, name),
            order_groups.GetOrderGroup(user, name),
        )
        return dice.choices(commands, (6, 2, 1, 1, 2, 1))[0]

    def new_limit(self, user, name):
        limit = self._maybe(0.9, self.dice.randint(1, 20))
        group = self.model.groups.get((user, name))
        if group and (filled := group.filled(self.model.now_ms)) and self._chance(0.5):
            limit = filled + self.dice.randint(0, 1)
        window_ms = self.dice.choice(WINDOWS_MS)
        if group and not filled:  # Sometimes change just one of the two.
            limit, window_ms = (UNSET, window_ms) if (limit or 0) % 2 else (limit, None)
        return order_groups.CreateOrderGroup(user, name, limit, window_ms)

    def quotes_and_sweeps(self):
        """One user's quotes in a group, and orders that each reach several of them."""
        dice, market = self.dice, self._market(wanted=lambda status: status == "open")
        (maker, taker), (side, other) = dice.sample(USERS, 2), dice.sample(SIDES, 2)
        name, quotes, sweeps = dice.choice(GROUPS), [], []
        for user in (maker, taker):
            quotes += [self.new_limit(user, name), order_groups.ResetOrderGroup(user, name)]
        for _ in range(4):
            sells = self._unlocked(maker, market, other) and self._chance(0.5)
            its_side, action = (other, "sell") if sells else (side, "buy")
            price, group = self._price(market, its_side, action), self._maybe(0.85, name)
            quantity = dice.randint(1, 5)
            quotes.append(
                CreateOrder(maker, market, its_side, quantity, price, action, group=group)
            )
        for _ in range(2):
            sweep = CreateOrder(
                maker if self._chance(0.15) else taker,
                market,
                other,
                dice.randint(1, 14),
                type="market",
                time_in_force=self._one_of({"ioc": 2, "fok": 1}),
                self_trade=dice.choice(("cancel_taker", "cancel_maker")),
                group=self._maybe(0.5, name),
            )
            if sweep.time_in_force == "ioc" and self._chance(0.2):
                sweep = replace(sweep, quantity=0, max_cost=8 * quotes[-1].price + 1)
            sweeps.append(sweep)
        if market in self.model.markets and self._chance(0.25):
            question, own_id = self.model.markets[market].question, f"far {dice.random()}"
            far = CreateOrder(taker, market, other, 12, question.tick, group=name)
            quotes.append(replace(far, client_order_id=own_id))
            price = question.payout - question.tick
            sweeps[0] = AmendOrder(taker, client_order_id=own_id, price=price)
        elif self._chance(0.2):  # Just what is quoted, so that only the maker's group can kill it.
            quoted = sum(each.quantity for each in quotes if isinstance(each, CreateOrder))
            sweeps[0] = CreateOrder(
                taker, market, other, quoted, type="market", time_in_force="fok"
            )
        return quotes, sweeps

    def end_of_a_window(self):
        """A time at which some fill is about to leave its group's count, or has just left."""
        now_ms = self.model.now_ms
        ends = [
            time_ms + group.window_ms - self.dice.choice((0, 10))
            for group in self.model.groups.values()
            for step in group.live_steps(now_ms)
            for time_ms, _ in step
        ]
        return max(min(self.dice.choices(ends or [now_ms], k=2)), now_ms)

    def _groups(self, user, tripped):
        return [
            name
            for (owner, name), group in self.model.groups.items()
            if owner == user and (group.tripped_ms is not None) == tripped
        ]
