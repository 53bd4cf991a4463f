"""Orders and matching, and the house as maker and as taker."""

from collections import Counter
from fractions import Fraction
from itertools import product, takewhile
from math import ceil

from msgspec.structs import replace

from engine.money import MAX_QUANTITY
from engine.records import FEE_ACCOUNT
from engine.rules.orders import CreateOrder
from tests.engine.model.parts import OTHER, SIDES, Order, Trade, cash, number, refuse_if
from tests.engine.model.views import Views

HOUSE_PASSES = 3
HOUSE_TRADES = 200


def house_order(market, sells, price, quantity):
    """The house sells one side by buying the other."""
    terms = CreateOrder(market.question.house_account, market.name, OTHER[sells])
    return Order(None, terms, market.question.payout - price, quantity)


class Trading(Views):
    def create_order(self, command):
        key, content = self._identity(command)
        if key in self.first_replies:
            return self.repeat(key, content)
        refuse_if(FORBIDDEN=command.user_id in self.suspended)
        order = Order(self.next_id, command, command.price, command.quantity or MAX_QUANTITY)
        late = command.deadline_ms is not None and self.now_ms > command.deadline_ms
        if command.market not in self.markets:
            refuse_if(NOT_FOUND=True, DEADLINE_PASSED=late)
        full = len(self.open_orders(command.user_id)) >= self.max_open_orders
        group = self.group_of(order)
        refuse_if(
            **self._faults(order),
            NOT_FOUND=command.group and not group,
            GROUP_TRIPPED=group and group.tripped_ms is not None,
            DEADLINE_PASSED=late,
            LIMIT_REACHED=full and self._may_rest(order),
        )
        self._check_exposure(order, self._stake(order), f"{command.type} {command.action}")
        self.markets[command.market].order_count += 1
        self.history[order.id] = order
        trades = self._match(order)
        if not command.quantity:
            order.quantity = order.filled
            if order.filled and order.reason not in ("self_trade", "group_tripped"):
                order.status, order.reason = "filled", None
                self.seen["buy with no quantity"] += 1
        reply = self._placed(order, trades)
        if key:
            self.first_replies[key] = content, reply
        return reply

    def reject(self, command, order_id, reason):
        order = Order(order_id, command, command.price, command.quantity, 0, "rejected", reason)
        self.history[order_id] = order
        key, content = self._identity(command)
        if key:
            self.first_replies.setdefault(key, (content, self._placed(order, [])))

    def amend_order(self, command):
        old = self.named_order(command)
        price, quantity = command.price or old.price, command.quantity or old.quantity
        keeps_place = price == old.price and quantity <= old.quantity
        new = Order(old.id, old.terms, price, quantity, old.filled)

        place = self.resting.index(old)
        self.resting.remove(old)  # What it had locked counts towards the new terms.
        faults = self._faults(new)
        self.resting.insert(place, old)
        if keeps_place:
            faults.update(INSUFFICIENT_FUNDS=False, WOULD_CROSS=False)
        if keeps_place and self.status(self.markets[old.terms.market].question) == "paused":
            faults.update(MARKET_NOT_OPEN=False)
            self.seen["quantity lowered in a pause"] += old.filled < quantity < old.quantity
        refuse_if(**faults)
        self._check_exposure(new, new.locked_cash - old.locked_cash, "amendment")

        self.history[new.id] = new
        if keeps_place:
            self.resting[place] = new
            return self._placed(new, [])
        self.resting.remove(old)
        trades = self._match(new)
        self.seen["amendment stopped by its group"] += new.reason == "group_tripped"
        return self._placed(new, trades)

    def cancel_order(self, command):
        order = self.named_order(command)
        self.end(order, "cancelled", "requested")
        return {"orderId": order.id, "executedQty": order.filled, "remainingQty": order.left}

    def cancel_all(self, command):
        orders = self.named_orders(command)
        self.seen["cancel by group"] += bool(command.group and orders)
        return self.cancel(orders, "requested")

    def suspend_user(self, command):
        if not command.suspended:
            self.suspended.discard(command.user_id)
            return {"orderIds": []}
        self.suspended.add(command.user_id)
        return self.cancel(self.open_orders(command.user_id), "suspended")

    def _identity(self, command):
        key = command.client_order_id and (command.user_id, command.client_order_id)
        return key, replace(command, deadline_ms=None)

    def _may_rest(self, order):
        return (order.terms.type, order.terms.time_in_force) == ("limit", "gtc")

    def _faults(self, order):
        terms = order.terms
        market, user = self.markets[terms.market], terms.user_id
        question, is_limit = market.question, terms.type == "limit"
        on_grid = order.price in range(question.tick, question.payout, question.tick)
        needed = order.price * order.left + ceil(market.fee(order.left, order.price))
        available = self.available(user)
        self.seen[f"{terms.type} {terms.action} while owing"] += available < 0
        return {
            "MARKET_NOT_OPEN": self.status(question) != "open",
            "INVALID": (
                (not on_grid and (is_limit or order.price != 0))
                or order.left < 1
                or (terms.expires_ms is not None and terms.expires_ms <= self.now_ms)
            ),
            "INSUFFICIENT_FUNDS": (
                terms.action == "buy" and (available < 0 or (is_limit and needed > available))
            ),
            "INSUFFICIENT_POSITION": (
                terms.action == "sell" and order.left > self.unlocked(user, market, terms.side)
            ),
            "WOULD_CROSS": terms.post_only and any(self._within_reach(order)),
        }

    def _stake(self, order):
        """What a new order adds to its user's exposure."""
        market = self.markets[order.terms.market]
        if (order.terms.type, order.terms.action) != ("market", "buy"):
            return order.locked_cash
        taken, _, _ = self._plan(order)
        side = order.terms.side
        return sum(taken[maker] * market.price_of(side, self.yes_price(maker)) for maker in taken)

    def _check_exposure(self, order, added, kind):
        question = self.markets[order.terms.market].question
        if question.max_exposure is None:
            return
        spare = question.max_exposure - self.exposure(order.terms.user_id, question) - added
        if spare <= 0:
            verdict = "let through" if added <= 0 else "refused" if spare else "exactly"
            self.seen[f"{kind} {verdict} at maxExposure"] += 1
            if question.event:
                self.seen[f"{verdict} at an event's maxExposure"] += 1
        refuse_if(LIMIT_REACHED=added > 0 and spare < 0)

    def _placed(self, order, trades):
        market = self.markets.get(order.terms.market)  # A rejected order may name none.
        return {
            "orderId": order.id,
            "clientOrderId": order.terms.client_order_id,
            "executedQty": order.filled,
            "remainingQty": order.left if order.status == "open" else 0,
            "status": order.status,
            "reason": order.reason,
            "fills": [
                {
                    "price": number(market.price_of(order.terms.side, trade.yes_price)),
                    "qty": trade.quantity,
                    "fee": cash(trade.fee),
                }
                for trade in trades
                if order in (trade.maker, trade.taker)
            ],
            "duplicate": None,
        }

    # Matching.

    def _within_reach(self, order):
        """Users' orders are listed before the house's, and so go first at one price."""
        market, side = self.markets[order.terms.market], "yes" if order.is_bid else "no"
        worst = market.question.payout
        if order.price:
            worst = market.price_of(side, self.yes_price(order))
        quoted = takewhile(lambda offer: offer[0] <= worst, self.house_offers(market, side))
        users = self.queue(market, bids=not order.is_bid)
        return self.best_first(
            [maker for maker in users if market.price_of(side, self.yes_price(maker)) <= worst]
            + [house_order(market, side, price, size) for price, size in quoted]
        )

    def _walk(self, order):
        """What would be taken from each maker, why others met would end, and why it halted."""
        terms, budget = order.terms, None
        market = self.markets[terms.market]
        if (terms.type, terms.action) == ("market", "buy"):
            available = self.available(terms.user_id)
            budget = min(available, terms.max_cost or available)
        taken, passed, wanted = {}, {}, order.left

        def has_tripped(member):
            group = self.group_of(member)
            counted = (maker for maker in taken if member is order or self.group_of(maker) is group)
            return group and group.is_full(self.now_ms, sum(taken[maker] for maker in counted))

        for maker in self._within_reach(order):
            if has_tripped(maker):
                passed[maker] = "group_tripped"
                continue
            if maker.terms.user_id == terms.user_id:
                if terms.self_trade == "cancel_taker":
                    return taken, passed, "self_trade"
                passed[maker] = "self_trade"
                continue
            quantity = min(maker.left, wanted)
            if budget is not None:
                price = market.price_of(terms.side, self.yes_price(maker))
                each = price + market.fee(1, price)
                if quantity * each > budget:
                    last = {maker: budget // each} if budget >= each else {}
                    return taken | last, passed, "cost_limit"
                budget -= quantity * each
            taken[maker] = quantity
            wanted -= quantity
            if not wanted:
                break
            if has_tripped(order):
                return taken, passed, "group_tripped"
        return taken, passed, None

    def _plan(self, order):
        taken, passed, halt = self._walk(order)
        if order.terms.time_in_force == "fok" and sum(taken.values()) < order.left:
            self.seen["fok killed by its own group"] += halt == "group_tripped"
            self.seen["fok killed by a maker's group"] += "group_tripped" in passed.values()
            return {}, {}, None
        return taken, passed, halt

    def _match(self, order):
        """Returns the trades that followed, the house's with others too."""
        market, earlier = self.markets[order.terms.market], len(self.trades)
        taken, passed, halt = self._plan(order)
        for maker, reason in passed.items():
            self.end(maker, "cancelled", reason)
            self.seen[f"grouped order met and ended as {reason}"] += bool(maker.terms.group)
        self.seen["taker stopped by its group"] += halt == "group_tripped"

        exact_fee = Fraction(0)
        for maker, quantity in taken.items():
            charged = ceil(exact_fee)
            exact_fee += market.fee(quantity, maker.price)
            self._trade(market, maker, order, quantity, ceil(exact_fee) - charged)

        if not order.left:
            order.status = "filled"
        elif halt or not self._may_rest(order):
            order.status, order.reason = "cancelled", halt or "unfilled"
        else:
            self.resting.append(order)
        self.redeem()
        self.end_tripped()
        if market.question.event and any(maker.id is None for maker in taken):
            self.let_house_take(market.question)
        trades = self.trades[earlier:]
        self.seen["house takes the order that moved it"] += any(t.maker is order for t in trades)
        return trades

    def _trade(self, market, maker, taker, quantity, fee):
        question, yes_price = market.question, self.yes_price(maker)
        for order in (maker, taker):
            user, side = order.terms.user_id, order.terms.side
            position, value = market.positions[user], quantity * market.price_of(side, yes_price)
            order.filled += quantity
            if order.terms.action == "buy":
                position.held[side] += quantity
                position.cost[side] += value
                self.receive(user, question, -value)
            else:
                position.profit += value - position.give_up(side, quantity)
                self.receive(user, question, value)
            if order.id is None:
                question.house.sell(market.outcome, OTHER[side], quantity)
        self.count_fill(maker, quantity, "as maker" if taker.id else "by the house's taking")
        self.count_fill(taker, quantity, "as taker")
        if maker.id and not maker.left:
            self.end(maker, "filled")
        self.cash[taker.terms.user_id] -= fee
        self.cash[FEE_ACCOUNT] += fee
        market.positions[taker.terms.user_id].fees_paid += fee
        market.last_price = yes_price
        market.volume += quantity
        market.trade_count += 1
        self.trades.append(Trade(market.name, yes_price, quantity, maker, taker, fee))

    # The house, once its curve has moved.

    def let_house_take(self, question):
        if question.house is None or self.status(question) != "open":
            return
        effort, books = 0, list(product(question.markets, SIDES))
        for market, side in books * HOUSE_PASSES:
            while effort < HOUSE_TRADES and (deal := self._next_deal(market, side)):
                self._trade(market, *deal, fee=0)
                effort += 1 + self.redeem()
                self.end_tripped()
        if any(self._next_deal(market, side) for market, side in books):
            self.seen["house out of " + ("passes" if effort < HOUSE_TRADES else "effort")] += 1

        house = question.house_account
        if self.cash[house] < 0:
            held = Counter({market: market.held(house, "no") for market in question.markets})
            self.give_up_no(house, question, +held)
            self.redeem()

    def _next_deal(self, market, side):
        """The best order that would buy this side, if the curve sells any at that order's price."""
        if not (buyers := self.queue(market, bids=side == "yes")):
            return None
        maker, offers = buyers[0], market.question.house.offers(market.outcome, side)
        bid = market.price_of(side, self.yes_price(maker))
        quantity = min(maker.left, sum(size for price, size in offers if price <= bid))
        return (maker, house_order(market, side, bid, quantity), quantity) if quantity else None
