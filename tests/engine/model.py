"""The trading rules, written to be plainly right and not fast.

There are no ladders, indexes, timers or stored locks here: orders sit in one list that is sorted
on every use, matching goes one contract at a time, and fees are fractions. Only the commands
and the size of a unit are shared with the engine.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import ceil, floor

from msgspec import UNSET
from msgspec.structs import asdict

from engine.money import RATE_UNIT, UNIT
from engine.records import FEE_ACCOUNT
from engine.rules.orders import CreateOrder

SIDES = ("yes", "no")


class Refused(Exception):
    """Holds every code that applies, because the rules do not say which is reported first."""

    def __init__(self, *codes):
        self.codes = codes


def refuse_if(**faults):
    if codes := [code for code, applies in faults.items() if applies]:
        raise Refused(*codes)


def cash(amount):
    return f"{Decimal(amount) / UNIT:.4f}"


def number(price):
    return None if price is None else price / UNIT


@dataclass
class Market:
    title: str
    payout: int
    tick: int
    fee_rate: Fraction
    opens_ms: int | None
    closes_ms: int | None
    phase: str = "live"  # Or paused, closed, settled. The clock says if live is scheduled or open.
    yes_value: int | None = None
    last_price: int | None = None
    volume: int = 0
    order_count: int = 0
    trade_count: int = 0

    def fee(self, quantity, price):
        return self.fee_rate * quantity * price * (self.payout - price) / self.payout

    def price_of(self, side, yes_price):
        """Also turns the price of a side back into the price of YES."""
        return yes_price if side == "yes" else self.payout - yes_price


@dataclass(eq=False)
class Order:
    id: str
    terms: CreateOrder
    price: int
    quantity: int
    filled: int = 0
    status: str = "open"

    @property
    def left(self):
        return self.quantity - self.filled

    @property
    def is_bid(self):
        return (self.terms.action, self.terms.side) in (("buy", "yes"), ("sell", "no"))


class Model:
    def __init__(self, max_open_orders):
        self.max_open_orders = max_open_orders
        self.now_ms = 0
        self.markets = {}
        self.resting = []  # Earliest first.
        self.history = {}
        self.cash = Counter()  # By user, locked or not.
        self.held = Counter()  # By user, market and side.
        self.cost = Counter()  # Likewise.
        self.profit = Counter()  # By user and market.
        self.fees_paid = Counter()  # Likewise.
        self.net_deposits = 0
        self.first_replies = {}
        self.suspended = set()
        self._next_id = None

    def answer(self, command, order_id=None):
        """The fields that the reply must have. A new order takes the id that the engine chose."""
        self._next_id = order_id
        reply = getattr(self, command.name().lower())(command)
        self._redeem()
        return reply

    def advance(self, now_ms):
        def ended(time_ms):
            return time_ms is not None and time_ms <= now_ms

        self.now_ms = now_ms
        expiring = [order for order in self.resting if ended(order.terms.expires_ms)]
        for order in sorted(expiring, key=lambda order: (order.terms.expires_ms, int(order.id))):
            closes_ms = self.markets[order.terms.market].closes_ms
            if closes_ms is None or order.terms.expires_ms <= closes_ms:
                self._end(order, "expired")
                self._redeem()
        for name, market in self.markets.items():
            if market.phase in ("live", "paused") and ended(market.closes_ms):
                self._close(name)

    # What can be worked out from the orders and holdings.

    def status(self, name):
        market = self.markets[name]
        if market.phase != "live":
            return market.phase
        return "scheduled" if (market.opens_ms or 0) > self.now_ms else "open"

    def open_orders(self, user=None, market=None):
        return [
            order
            for order in self.resting
            if user in (None, order.terms.user_id) and market in (None, order.terms.market)
        ]

    def locked_cash(self, user):
        return sum(o.price * o.left for o in self.open_orders(user) if o.terms.action == "buy")

    def available(self, user):
        return self.cash[user] - self.locked_cash(user)

    def locked_contracts(self, user, market, side):
        orders = self.open_orders(user, market)
        return sum(o.left for o in orders if (o.terms.action, o.terms.side) == ("sell", side))

    def unlocked(self, user, market, side):
        return self.held[user, market, side] - self.locked_contracts(user, market, side)

    def yes_price(self, order):
        return self.markets[order.terms.market].price_of(order.terms.side, order.price)

    def queue(self, market, bids):
        """Best price first. The sort is stable, so the earliest leads at each price."""
        orders = [order for order in self.open_orders(market=market) if order.is_bid == bids]
        return sorted(orders, key=lambda order: self.yes_price(order) * (-1 if bids else 1))

    def holders(self, market):
        return sorted({user for user, name, _ in +self.held if name == market})

    def open_interest(self, market):
        return sum(self.held[user, market, "yes"] for user in self.holders(market))

    # Orders.

    def create_order(self, command):
        key, content = self._identity(command)
        if key in self.first_replies:
            return self._repeat(key, content)
        refuse_if(FORBIDDEN=command.user_id in self.suspended)
        order = Order(self._next_id, command, command.price, command.quantity)
        late = command.deadline_ms is not None and self.now_ms > command.deadline_ms
        if command.market not in self.markets:
            refuse_if(NOT_FOUND=True, DEADLINE_PASSED=late)
        full = len(self.open_orders(command.user_id)) >= self.max_open_orders
        refuse_if(
            **self._faults(order),
            DEADLINE_PASSED=late,
            LIMIT_REACHED=full and self._may_rest(order),
        )
        self.markets[command.market].order_count += 1
        self.history[order.id] = order
        reply = self._match(order)
        if key:
            self.first_replies[key] = content, reply
        return reply

    def reject(self, command, order_id):
        order = Order(order_id, command, command.price, command.quantity, status="rejected")
        self.history[order_id] = order
        key, content = self._identity(command)
        if key:
            self.first_replies.setdefault(key, (content, self._placed(order, [])))

    def amend_order(self, command):
        old = self._find(command)
        price, quantity = command.price or old.price, command.quantity or old.quantity
        keeps_place = price == old.price and quantity <= old.quantity
        new = Order(old.id, old.terms, price, quantity, old.filled)

        place = self.resting.index(old)
        self.resting.remove(old)  # What it had locked counts towards the new terms.
        faults = self._faults(new)
        self.resting.insert(place, old)
        if keeps_place:
            faults["INSUFFICIENT_FUNDS"] = False
        refuse_if(**faults)

        self.history[new.id] = new
        if keeps_place:
            self.resting[place] = new
            return self._placed(new, [])
        self.resting.remove(old)
        return self._match(new)

    def cancel_order(self, command):
        order = self._find(command)
        self._end(order, "cancelled")
        return {"orderId": order.id, "executedQty": order.filled, "remainingQty": order.left}

    def cancel_all(self, command):
        refuse_if(NOT_FOUND=command.market not in (None, *self.markets))
        orders = self.open_orders(command.user_id, command.market)
        for order in orders:
            self._end(order, "cancelled")
        return {"orderIds": sorted((order.id for order in orders), key=int)}

    def suspend_user(self, command):
        self.suspended.discard(command.user_id)
        orders = self.open_orders(command.user_id) if command.suspended else []
        if command.suspended:
            self.suspended.add(command.user_id)
        for order in orders:
            self._end(order, "cancelled")
        return {"orderIds": sorted((order.id for order in orders), key=int)}

    def _identity(self, command):
        key = command.client_order_id and (command.user_id, command.client_order_id)
        return key, asdict(command) | {"deadline_ms": None}

    def _repeat(self, key, content):
        first_content, reply = self.first_replies[key]
        refuse_if(ID_REUSED=content != first_content)
        return reply | {"duplicate": True}

    def _find(self, command):
        refuse_if(NOT_FOUND=command.market is not None and command.market not in self.markets)
        for order in self.open_orders(command.user_id, command.market):
            if command.order_id == order.id:
                return order
            if command.order_id is None and command.client_order_id == order.terms.client_order_id:
                return order
        raise Refused("ORDER_NOT_OPEN")

    def _may_rest(self, order):
        return (order.terms.type, order.terms.time_in_force) == ("limit", "gtc")

    def _faults(self, order):
        terms = order.terms
        market, user = self.markets[terms.market], terms.user_id
        is_limit = terms.type == "limit"
        on_grid = order.price in range(market.tick, market.payout, market.tick)
        needed = order.price * order.left + ceil(market.fee(order.left, order.price))
        return {
            "MARKET_NOT_OPEN": self.status(terms.market) != "open",
            "INVALID": (
                (not on_grid and (is_limit or order.price != 0))
                or order.left < 1
                or (terms.expires_ms is not None and terms.expires_ms <= self.now_ms)
            ),
            "INSUFFICIENT_FUNDS": (
                terms.action == "buy" and is_limit and needed > self.available(user)
            ),
            "INSUFFICIENT_POSITION": (
                terms.action == "sell"
                and order.left > self.unlocked(user, terms.market, terms.side)
            ),
            "WOULD_CROSS": terms.post_only and self._within_reach(order),
        }

    def _within_reach(self, order):
        makers = self.queue(order.terms.market, bids=not order.is_bid)
        if order.price == 0:
            return makers
        if order.is_bid:
            return [maker for maker in makers if self.yes_price(maker) <= self.yes_price(order)]
        return [maker for maker in makers if self.yes_price(maker) >= self.yes_price(order)]

    def _walk(self, order):
        """What would be taken from each maker, the user's own orders met, and if it was halted."""
        terms = order.terms
        market = self.markets[terms.market]
        budgets = []
        if (terms.type, terms.action) == ("market", "buy"):
            budgets = [self.available(terms.user_id), terms.max_cost]
        taken, own, spent = Counter(), [], Fraction(0)
        for maker in self._within_reach(order):
            if taken.total() == order.left:
                break
            if maker.terms.user_id == terms.user_id:
                if terms.self_trade == "cancel_taker":
                    return taken, own, True
                own.append(maker)
                continue
            price = market.price_of(terms.side, self.yes_price(maker))
            while taken[maker] < maker.left and taken.total() < order.left:
                spent += price + market.fee(1, price)
                if any(budget is not None and ceil(spent) > budget for budget in budgets):
                    return taken, own, True
                taken[maker] += 1
        return taken, own, False

    def _match(self, order):
        terms = order.terms
        market = self.markets[terms.market]
        taken, own, halted = self._walk(order)
        if terms.time_in_force == "fok" and taken.total() < order.left:
            taken, own = {}, []
        for maker in own:
            self._end(maker, "cancelled")

        fills, exact_fee = [], Fraction(0)
        for maker, quantity in taken.items():
            price = market.price_of(terms.side, self.yes_price(maker))
            self._fill(maker, quantity, maker.price)
            self._fill(order, quantity, price)
            if not maker.left:
                self._end(maker, "filled")
            charged = ceil(exact_fee)
            exact_fee += market.fee(quantity, price)
            fee = ceil(exact_fee) - charged
            self.cash[terms.user_id] -= fee
            self.cash[FEE_ACCOUNT] += fee
            self.fees_paid[terms.user_id, terms.market] += fee
            market.last_price = self.yes_price(maker)
            market.volume += quantity
            market.trade_count += 1
            fills.append({"price": number(price), "qty": quantity, "fee": cash(fee)})

        if not order.left:
            order.status = "filled"
        elif halted or not self._may_rest(order):
            order.status = "cancelled"
        else:
            self.resting.append(order)
        return self._placed(order, fills)

    def _placed(self, order, fills):
        return {
            "orderId": order.id,
            "clientOrderId": order.terms.client_order_id,
            "executedQty": order.filled,
            "remainingQty": order.left if order.status == "open" else 0,
            "status": order.status,
            "fills": fills,
            "duplicate": None,
        }

    def _end(self, order, status):
        self.resting.remove(order)
        order.status = status

    # Holdings.

    def _fill(self, order, quantity, price):
        user, market, side = order.terms.user_id, order.terms.market, order.terms.side
        order.filled += quantity
        if order.terms.action == "buy":
            self.cash[user] -= quantity * price
            self.held[user, market, side] += quantity
            self.cost[user, market, side] += quantity * price
        else:
            self._part_with(user, market, side, quantity, quantity * price)

    def _part_with(self, user, market, side, quantity, proceeds):
        holding = user, market, side
        cost = floor(Fraction(self.cost[holding], self.held[holding]) * quantity)
        self.held[holding] -= quantity
        self.cost[holding] -= cost
        self.cash[user] += proceeds
        self.profit[user, market] += proceeds - cost

    def _redeem(self):
        for user, market, side in +self.held:
            if side == "yes" and self.held[user, market, "no"]:
                pairs = min(self.unlocked(user, market, each) for each in SIDES)
                self._part_with(user, market, "yes", pairs, pairs * self.markets[market].payout)
                self._part_with(user, market, "no", pairs, 0)

    # Cash.

    def on_ramp(self, command):
        return self._transfer(command, command.amount)

    def off_ramp(self, command):
        return self._transfer(command, -command.amount)

    def _transfer(self, command, amount):
        user, key = command.user_id, command.txn_id
        if key in self.first_replies:
            return self._repeat(key, (user, amount))
        refuse_if(INSUFFICIENT_FUNDS=self.available(user) + amount < 0)
        self.cash[user] += amount
        self.net_deposits += amount
        reply = {"userId": user, "txnId": key, "available": cash(self.available(user))}
        self.first_replies[key] = (user, amount), reply
        return reply | {"duplicate": None}

    # Markets.

    def create_market(self, command):
        steps = Fraction(command.payout, command.tick)
        refuse_if(
            ALREADY_EXISTS=command.market.lower() in map(str.lower, self.markets),
            INVALID=steps.denominator != 1
            or not 1 < steps <= 10_000
            or self._closes_too_soon(command.opens_ms, command.closes_ms),
        )
        self.markets[command.market] = Market(
            command.title,
            command.payout,
            command.tick,
            Fraction(command.fee_rate, RATE_UNIT),
            command.opens_ms,
            command.closes_ms,
        )
        return self.get_market(command)

    def edit_market(self, command):
        market = self._unsettled(command)
        opens_ms = market.opens_ms if command.opens_ms is UNSET else command.opens_ms
        closes_ms = market.closes_ms if command.closes_ms is UNSET else command.closes_ms
        if opens_ms != market.opens_ms:
            refuse_if(INVALID=self.status(command.market) != "scheduled")
        if (opens_ms, closes_ms) != (market.opens_ms, market.closes_ms):
            refuse_if(INVALID=self._closes_too_soon(opens_ms, closes_ms))
        market.opens_ms, market.closes_ms = opens_ms, closes_ms
        market.title = command.title or market.title
        return self.get_market(command)

    def pause_market(self, command):
        market = self._unsettled(command)
        refuse_if(MARKET_NOT_OPEN=self.status(command.market) not in ("open", "paused"))
        market.phase = "paused"
        return self.get_market(command)

    def resume_market(self, command):
        market = self._unsettled(command)
        refuse_if(INVALID=self._closes_too_soon(market.opens_ms, command.closes_ms))
        if command.closes_ms is not None or self._closes_too_soon(None, market.closes_ms):
            market.closes_ms = command.closes_ms
        market.phase = "live"
        return self.get_market(command)

    def close_market(self, command):
        self._unsettled(command)
        self._close(command.market)
        return self.get_market(command)

    def settle_market(self, command):
        market, name = self._market(command), command.market
        yes_value = self._yes_value(command)
        refuse_if(
            INVALID=yes_value > market.payout,
            MARKET_NOT_CLOSED=market.phase not in ("closed", "settled"),
            ALREADY_SETTLED=market.yes_value not in (None, yes_value),
        )
        for (user, held_in, side), quantity in (+self.held).items():
            if held_in == name:
                proceeds = quantity * market.price_of(side, yes_value)
                self._part_with(user, name, side, quantity, proceeds)
        market.phase, market.yes_value = "settled", yes_value
        return self.get_market(command)

    def _market(self, command):
        refuse_if(NOT_FOUND=command.market not in self.markets)
        return self.markets[command.market]

    def _unsettled(self, command):
        market = self._market(command)
        refuse_if(ALREADY_SETTLED=market.phase == "settled")
        return market

    def _closes_too_soon(self, opens_ms, closes_ms):
        return closes_ms is not None and closes_ms <= max(self.now_ms, opens_ms or 0)

    def _close(self, name):
        for order in self.open_orders(market=name):
            self._end(order, "cancelled")
        self._redeem()
        self.markets[name].phase = "closed"

    def _yes_value(self, command):
        if command.outcome is None:
            return command.yes_value
        share = {"yes": 1, "no": 0, "void": Fraction(1, 2)}[command.outcome]
        return int(share * self.markets[command.market].payout)

    # Questions.

    def preview_settlement(self, command):
        market, name = self._market(command), command.market
        yes_value = self._yes_value(command)
        refuse_if(INVALID=yes_value > market.payout, ALREADY_SETTLED=market.phase == "settled")
        owed = {
            user: sum(self.held[user, name, s] * market.price_of(s, yes_value) for s in SIDES)
            for user in self.holders(name)
        }
        rest = [user for user in owed if user > command.cursor]
        page = rest[: command.limit]
        return {
            "holders": len(owed),
            "total": cash(sum(owed.values())),
            "items": [{"userId": user, "amount": cash(owed[user])} for user in page],
            "next": page[-1] if page != rest else None,
        }

    def get_market(self, command):
        market, name = self._market(command), command.market
        bids, asks = self.queue(name, bids=True), self.queue(name, bids=False)
        return {
            "title": market.title,
            "status": self.status(name),
            "yesValue": number(market.yes_value),
            "bestBid": number(self.yes_price(bids[0])) if bids else None,
            "bestAsk": number(self.yes_price(asks[0])) if asks else None,
            "lastPrice": number(market.last_price),
            "volume": market.volume,
            "openInterest": self.open_interest(name),
            "orderCount": market.order_count,
            "tradeCount": market.trade_count,
        }

    def get_depth(self, command):
        tick = Decimal(self._market(command).tick) / UNIT

        def levels(bids):
            sizes = defaultdict(int)
            for order in self.queue(command.market, bids):
                price = (Decimal(self.yes_price(order)) / UNIT).quantize(tick)
                sizes[str(price)] += order.left
            return [[price, str(size)] for price, size in sizes.items()][: command.levels]

        return {"bids": levels(bids=True), "asks": levels(bids=False)}

    def get_open_orders(self, command):
        refuse_if(NOT_FOUND=command.market not in (None, *self.markets))
        orders = self.open_orders(command.user_id, command.market)
        return [
            {
                "orderId": order.id,
                "market": order.terms.market,
                "side": order.terms.side,
                "action": order.terms.action,
                "price": number(order.price),
                "quantity": order.quantity,
                "filled": order.filled,
            }
            for order in sorted(orders, key=lambda order: int(order.id))
        ]

    def get_account(self, command):
        user = command.user_id
        traded = sorted({market for owner, market, _ in self.held if owner == user})
        return {
            "available": cash(self.available(user)),
            "locked": cash(self.locked_cash(user)),
            "activeMarkets": Counter(order.terms.market for order in self.open_orders(user)),
            "positions": [
                self.position(user, market)
                for market in traded
                if self.markets[market].phase != "settled"
            ],
        }

    def position(self, user, market):
        return {
            "market": market,
            "yes": self.held[user, market, "yes"],
            "no": self.held[user, market, "no"],
            "yesLocked": self.locked_contracts(user, market, "yes"),
            "noLocked": self.locked_contracts(user, market, "no"),
            "cost": cash(sum(self.cost[user, market, side] for side in SIDES)),
            "realizedPnl": cash(self.profit[user, market]),
            "feesPaid": cash(self.fees_paid[user, market]),
        }

    def get_fees(self, command):
        return {
            "available": cash(self.cash[FEE_ACCOUNT]),
            "earned": cash(self.fees_paid.total()),
        }
