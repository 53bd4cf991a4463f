"""An engine with what a matcher keeps around it: a clock, receipts and the stored rows."""

from copy import copy
from decimal import Decimal
from itertools import count

import msgspec

from engine.exchange import Exchange
from engine.money import UNIT
from engine.records import Changes, Totals
from engine.rows import merge, still_open
from engine.rules.creation import CreateMarket
from engine.rules.orders import AmendOrder, CancelOrder, CreateOrder
from engine.rules.queries import GetAccount, GetDepth, GetMarket
from engine.rules.transfers import OffRamp, OnRamp
from persistence.redis import journal

START_MS = 1_900_000_000_000
MARKET = "rain"


def money(amount):
    units = Decimal(str(amount)) * UNIT
    assert units == int(units), f"{amount} has more than four places"
    return int(units)


def as_json(value):
    return msgspec.json.decode(msgspec.json.encode(value))


class Venue:
    def __init__(self, **options):
        self._options = options
        self._txn_ids = count(1)
        self.exchange = Exchange(**options)
        self.now_ms = START_MS
        self.receipts = {}
        self.stored = Changes(Totals())
        self.changes = None  # Of the last message, as is `feed`.
        self.feed = []

    def begin(self, message=()):
        keys = {command.receipt_key() for command in message} & self.receipts.keys()
        self.exchange.begin(self.now_ms, {key: self.receipts[key] for key in keys})

    def commit(self):
        result = self.exchange.finish()
        self.receipts |= result.receipts
        self.feed = as_json(result.feed)
        self.changes = result.changes and journal.decode(journal.encode(result.changes))
        if self.changes:
            self.stored = merge([self.stored, self.changes])
        return result

    def restart(self):
        """Start a new engine from nothing but the rows that the old one reported."""
        state = still_open(journal.decode(journal.encode(self.stored)))
        state.orders.reverse()  # SQL returns rows in no promised order.
        state.positions.reverse()
        state.groups.reverse()
        state.markets.reverse()
        self.exchange = Exchange(state, **self._options)

    def fetch_holders(self, command):
        """Hand in the settled positions that a correction needs. True if the engine lacked them."""
        question = self.exchange.lacks_holders(command)
        if question:
            rows = [row for row in self.stored.positions if row.market in question.markets]
            self.exchange.supply_holders(question, [copy(row) for row in reversed(rows)])
        return question is not None

    def fetch_order(self, command, refusal):
        """Hand in the ended order that a refusal could not describe, and return it."""
        if (name := self.exchange.lacks_order(command, refusal)) is None:
            return None
        for row in self.stored.orders:
            # An order that was rejected for reusing a clientOrderId has no fingerprint.
            by_client_id = row.fingerprint is not None and (row.user_id, row.client_order_id)
            if name in (row.id, by_client_id) and row.status != "open":
                self.exchange.state.ended.add(copy(row))
                return row
        return None

    def apply(self, command, operator=None):
        self.fetch_holders(command)
        return self.exchange.apply(command, operator)

    def send_all(self, *message, operator=None):
        """Run the commands as one message, and give each reply's payload as a client reads it."""
        self.begin(message)
        payloads = [as_json(self.apply(each, operator).payload) for each in message]
        self.commit()
        return payloads

    def send(self, command, operator=None):
        return self.send_all(command, operator=operator)[0]

    def wait(self, time_ms):
        self.now_ms += time_ms
        self.send_all()

    def open_market(self, payout=10, tick="0.1", market=MARKET, **terms):
        return self.send(
            CreateMarket(market, "Rain?", payout=money(payout), tick=money(tick), **terms)
        )

    def deposit(self, user, amount):
        return self.send(OnRamp(user, money(amount), f"txn-{next(self._txn_ids)}"))

    def withdraw(self, user, amount):
        return self.send(OffRamp(user, money(amount), f"txn-{next(self._txn_ids)}"))

    def buy(self, user, quantity, side, price=0, market=MARKET, **terms):
        return self.send(CreateOrder(user, market, side, quantity, money(price), **terms))

    def sell(self, user, quantity, side, price=0, **terms):
        return self.buy(user, quantity, side, price, action="sell", **terms)

    def trade(self, yes_buyer, no_buyer, quantity, yes_price):
        """Give one user YES and another NO, in a market whose payout is 10."""
        self.buy(no_buyer, quantity, "no", 10 - Decimal(str(yes_price)))
        assert self.buy(yes_buyer, quantity, "yes", yes_price)["status"] == "filled"

    def cancel(self, user, placed):
        return self.send(CancelOrder(user, placed["orderId"]))

    def amend(self, user, placed, price=None, quantity=None):
        price = price and money(price)
        return self.send(AmendOrder(user, placed["orderId"], price=price, quantity=quantity))

    def depth(self):
        depth = self.send(GetDepth(MARKET))
        return depth["bids"], depth["asks"]

    def market(self):
        return self.send(GetMarket(MARKET))

    def cash(self, user):
        """Available and locked."""
        account = self.send(GetAccount(user))
        return Decimal(account["available"]), Decimal(account["locked"])

    def position(self, user):
        (position,) = self.send(GetAccount(user))["positions"]
        return position

    def stored_order(self, placed):
        (order,) = (row for row in self.stored.orders if str(row.id) == placed["orderId"])
        return order


def funded_venue(**market_terms):
    """One open market, and users A, B and C with 1,000 each."""
    venue = Venue()
    venue.open_market(**market_terms)
    for user in "ABC":
        venue.deposit(user, 1000)
    return venue


def fills(placed):
    return [(fill["qty"], fill["price"]) for fill in placed["fills"]]
