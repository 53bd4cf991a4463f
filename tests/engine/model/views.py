"""What can be worked out from the orders and holdings, and so the answers to queries."""

from collections import Counter
from decimal import Decimal
from functools import cache

from engine.money import UNIT
from engine.records import FEE_ACCOUNT
from tests.engine.model.groups import Groups
from tests.engine.model.parts import Refused, Result, cash, moment, number, refuse_if


@cache
def price_text(price, tick):
    return str((Decimal(price) / UNIT).quantize(Decimal(tick) / UNIT))


def shown(result):
    return {
        "outcome": result.outcome,
        "yesValue": number(result.yes_value),
        "refunded": (result.outcome, result.yes_value) == ("void", None),
        "note": result.note,
    }


class Views(Groups):
    def market(self, command):
        refuse_if(NOT_FOUND=command.market not in self.markets)
        return self.markets[command.market]

    def event(self, command):
        refuse_if(NOT_FOUND=command.event not in self.events)
        return self.events[command.event]

    def named_order(self, command):
        """If it has ended, only its owner or an operator hears how."""
        refuse_if(NOT_FOUND=command.market not in (None, *self.markets))
        # A clientOrderId names the order that first had it, and not one rejected for reusing it.
        _, first = self.first_replies.get((command.user_id, command.client_order_id), (None, {}))
        order = self.history.get(command.order_id or first.get("orderId"))
        if order is None or command.market not in (None, order.terms.market):
            raise Refused("ORDER_NOT_OPEN")
        if command.user_id not in (None, order.terms.user_id):
            self.seen["another user's ended order"] += order.status != "open"
            raise Refused("ORDER_NOT_OPEN")
        if order.status != "open":
            self.seen[f"told that it was {order.status}"] += 1
            raise Refused("ORDER_NOT_OPEN", order=self.show_order(order))
        return order

    def named_orders(self, command):
        refuse_if(NOT_FOUND=command.market not in (None, *self.markets))
        if command.group:
            self.group(command)
        return self.open_orders(command.user_id, command.market, command.group)

    # The book.

    def yes_price(self, order):
        return self.markets[order.terms.market].price_of(order.terms.side, order.price)

    def best_first(self, orders):
        """The sort is stable, so the earliest leads at each price."""
        return sorted(orders, key=lambda o: self.yes_price(o) * (-1 if o.is_bid else 1))

    def queue(self, market, bids):
        orders = self.open_orders(market=market.name)
        return self.best_first(order for order in orders if order.is_bid == bids)

    def house_offers(self, market, side):
        """The price and size of what it sells, kept a tick behind the users who would buy it."""
        question = market.question
        if question.house is None or self.status(question) not in ("open", "paused"):
            return ()
        offers = question.house.offers(market.outcome, side)
        buyers = self.queue(market, bids=side == "yes")
        bid = market.price_of(side, self.yes_price(buyers[0])) if buyers else 0
        if not offers or offers[0][0] > bid:
            return offers
        self.seen[f"house a tick behind while {self.status(question)}"] += 1
        levels = Counter()
        for price, size in offers:
            levels[max(price, bid + question.tick)] += size
        return [(price, size) for price, size in levels.items() if price < question.payout]

    def levels(self, market, bids):
        """The size at each YES price, best first."""
        side = "no" if bids else "yes"
        sizes = {market.price_of(side, p): size for p, size in self.house_offers(market, side)}
        for order in self.queue(market, bids):
            sizes[self.yes_price(order)] = sizes.get(self.yes_price(order), 0) + order.left
        return sorted(sizes.items(), reverse=bids)

    def best_price(self, market, bids):
        side = "no" if bids else "yes"
        prices = [market.price_of(side, price) for price, _ in self.house_offers(market, side)[:1]]
        prices += map(self.yes_price, self.queue(market, bids))
        return (max if bids else min)(prices, default=None)

    def chance(self, market):
        payout, house = market.question.payout, market.question.house
        bid, ask = self.best_price(market, bids=True), self.best_price(market, bids=False)
        if house:
            chance = house.chance(market.outcome)
        elif bid and ask and ask - bid <= payout / 10:
            chance = (bid + ask) / 2 / payout
        elif market.last_price:
            chance = market.last_price / payout
        else:
            return None
        if bid:
            chance = max(chance, bid / payout)
        return min(chance, ask / payout) if ask else chance

    # Queries.

    def get_market(self, command):
        return self.show_market(self.market(command))

    def get_event(self, command):
        return self.show(self.event(command))

    def show(self, question):
        if question.event is None:
            return self.show_market(question.markets[0])
        paid = question.markets if question.phase == "settled" else []
        winners = [market.name for market in paid if market.result.yes_value == question.payout]
        return self._listed(question, question.text) | {
            "winner": winners[0] if winners else None,
            "markets": list(map(self.show_market, question.markets)),
        }

    def show_market(self, market):
        question, stated = market.question, market.result or Result(None, None, "")
        paid = stated if question.phase == "settled" else Result(None, None, stated.note)
        results = [*market.replaced, stated]
        return {
            **self._listed(question, market.text),
            **shown(paid),
            "market": market.name,
            "event": question.event,
            "eventTitle": question.text and question.text.title,
            "pending": question.pay_ms and shown(stated),
            "corrections": [
                shown(new) | {"previous": shown(old)}
                for old, new in zip(market.replaced, results[1:], strict=True)
            ],
            "chance": self.chance(market),
            "bestBid": number(self.best_price(market, bids=True)),
            "bestAsk": number(self.best_price(market, bids=False)),
            "lastPrice": number(market.last_price),
            "volume": market.volume,
            "openInterest": sum(position.held["yes"] for position in market.positions.values()),
            "orderCount": market.order_count,
            "tradeCount": market.trade_count,
        }

    def _listed(self, question, text):
        return {
            "title": text.title,
            "description": text.description,
            "revision": text.revision,
            "tags": question.tags.split(",") if question.tags else [],
            "status": self.status(question),
            "subsidy": cash(question.subsidy) if question.subsidy else None,
            "maxExposure": question.max_exposure and cash(question.max_exposure),
            "pausedWithExchange": self.is_paused_with_exchange(question),
            "duplicate": None,
        }

    def get_depth(self, command):
        market = self.market(command)
        return {
            name: [
                [price_text(price, market.question.tick), str(size)]
                for price, size in self.levels(market, bids=name == "bids")[: command.levels]
            ]
            for name in ("bids", "asks")
        }

    def get_open_orders(self, command):
        orders = sorted(self.named_orders(command), key=lambda order: int(order.id))
        return list(map(self.show_order, orders))

    def show_order(self, order):
        return {
            "orderId": order.id,
            "market": order.terms.market,
            "side": order.terms.side,
            "action": order.terms.action,
            "price": number(order.price or None),
            "quantity": order.quantity,
            "filled": order.filled,
            "status": order.status,
            "reason": order.reason,
            "group": order.terms.group,
            "cancelOnPause": order.terms.cancel_on_pause,
        }

    def get_queue_place(self, command):
        order = self.named_order(command)
        market, price = self.markets[order.terms.market], self.yes_price(order)
        queue, levels = self.queue(market, order.is_bid), self.levels(market, order.is_bid)
        ahead = sum(o.left for o in queue[: queue.index(order)] if self.yes_price(o) == price)
        better = sum(size for _, size in levels[: list(dict(levels)).index(price)])
        self.seen["queued behind an order"] += ahead > 0
        self.seen["queued behind the house"] += better > sum(order.left for order in queue)
        return {"orderId": order.id, "ahead": ahead, "atBetterPrices": better}

    def get_exchange_status(self, command):
        return {"paused": self.paused_ms is not None, "pausedAt": moment(self.paused_ms)}

    def get_account(self, command):
        user = command.user_id
        return {
            "available": cash(self.available(user)),
            "locked": cash(self.locked_cash(user)),
            "withdrawalsFrozen": user in self.frozen,
            "activeMarkets": Counter(order.terms.market for order in self.open_orders(user)),
            "positions": [
                self.show_position(user, market)
                for _, market in sorted(self.markets.items())
                if user in market.positions and market.question.phase != "settled"
            ],
        }

    def show_position(self, user, market):
        assert user in market.positions
        position = market.positions[user]
        return {
            "market": market.name,
            "yes": position.held["yes"],
            "no": position.held["no"],
            "yesLocked": self.locked_contracts(user, market, "yes"),
            "noLocked": self.locked_contracts(user, market, "no"),
            "cost": cash(position.cost.total()),
            "realizedPnl": cash(position.profit),
            "feesPaid": cash(position.fees_paid),
            "settled": market.question.phase == "settled",
        }

    def get_fees(self, command):
        paid = (p.fees_paid for market in self.markets.values() for p in market.positions.values())
        return {"available": cash(self.cash[FEE_ACCOUNT]), "earned": cash(sum(paid))}
