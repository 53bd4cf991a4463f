"""Who has what: cash, contracts and resting orders, and the swaps that change no one's risk."""

from collections import Counter

from tests.engine.model.parts import SIDES, cash, refuse_if


def equal_shares(amount, count):
    shares = [amount // count] * count
    for index in range(amount - sum(shares)):
        shares[index] += 1
    return shares


class Holdings:
    def __init__(self, max_open_orders):
        self.max_open_orders = max_open_orders
        self.now_ms = 0
        self.questions = []
        self.markets = {}
        self.events = {}
        self.resting = []  # Earliest first.
        self.history = {}  # Every order, by id.
        self.trades = []
        self.revisions = []
        self.cash = Counter()  # By account, locked or not.
        self.net_deposits = 0
        self.first_replies = {}
        self.tokens = {}  # The holdings that each preview saw.
        self.suspended = set()
        self.frozen = set()
        self.groups = {}  # By user and name.
        self.paused_ms = None  # Since when the whole exchange is paused.
        self.next_id = None
        self.seen = Counter()  # Paths that leave no mark of their own in a reply or a row.

    def status(self, question):
        if question.phase != "live":
            return question.phase
        if (question.opens_ms or 0) > self.now_ms:
            return "scheduled"
        return "open" if self.paused_ms is None else "paused"

    def is_paused_with_exchange(self, question):
        return question.phase == "live" and self.status(question) == "paused"

    def open_orders(self, user=None, market=None, group=None):
        return [
            order
            for order in self.resting
            if user in (None, order.terms.user_id)
            and market in (None, order.terms.market)
            and group in (None, order.terms.group)
        ]

    def cancel(self, orders, reason):
        for order in orders:
            self.end(order, "cancelled", reason)
        return {"orderIds": sorted((order.id for order in orders), key=int)}

    def end(self, order, status, reason=None):
        self.resting.remove(order)
        order.status, order.reason = status, reason

    def locked_cash(self, user):
        return sum(order.locked_cash for order in self.open_orders(user))

    def available(self, user):
        return self.cash[user] - self.locked_cash(user)

    def exposure(self, user, question):
        held = [market.positions[user] for market in question.markets if user in market.positions]
        orders = [order for name in question.names for order in self.open_orders(user, name)]
        return sum(max(p.cost.total(), 0) for p in held) + sum(each.locked_cash for each in orders)

    def locked_contracts(self, user, market, side):
        orders = self.open_orders(user, market.name)
        return sum(o.left for o in orders if (o.terms.action, o.terms.side) == ("sell", side))

    def unlocked(self, user, market, side):
        held = market.held(user, side)
        return held and held - self.locked_contracts(user, market, side)

    def receive(self, user, question, amount):
        """All cash from trading comes through here, which is what a refund goes by."""
        self.cash[user] += amount
        question.put_in[user] -= amount

    def repeat(self, key, content):
        first_content, reply = self.first_replies[key]
        refuse_if(ID_REUSED=content != first_content)
        return reply | {"duplicate": True}

    # Cash.

    def on_ramp(self, command):
        return self._transfer(command, command.amount)

    def off_ramp(self, command):
        return self._transfer(command, -command.amount)

    def _transfer(self, command, amount):
        user, key = command.user_id, command.txn_id
        if key in self.first_replies:
            return self.repeat(key, command)
        self.seen["withdrawal while owing"] += max(amount, self.available(user)) < 0
        self.seen["deposit while frozen"] += amount > 0 and user in self.frozen
        refuse_if(
            INSUFFICIENT_FUNDS=amount < 0 and self.available(user) < -amount,
            WITHDRAWALS_FROZEN=amount < 0 and user in self.frozen,
        )
        self.cash[user] += amount
        self.net_deposits += amount
        available = cash(self.available(user))
        reply = {"userId": user, "txnId": key, "available": available, "memo": command.memo}
        self.first_replies[key] = command, reply
        return reply | {"duplicate": None}

    def freeze_withdrawals(self, command):
        (self.frozen.add if command.frozen else self.frozen.discard)(command.user_id)
        return {"userId": command.user_id, "frozen": command.frozen}

    # Pairs, sets and conversions.

    def redeem(self):
        """Everyone's pairs, and then their sets. Returns how many outcomes the sets spanned."""
        spanned = 0
        for question in self.questions:
            if question.phase == "settled":
                continue
            for market in question.markets:
                for user, position in market.positions.items():
                    if position.held["yes"] and position.held["no"]:
                        self._redeem_pairs(user, market)
            for user in question.markets[0].positions if question.event else ():
                spanned += sum(self._redeem_sets(user, question, side) for side in SIDES)
        return spanned

    def _redeem_pairs(self, user, market):
        pairs, position = min(self.unlocked(user, market, s) for s in SIDES), market.positions[user]
        amount = pairs * market.question.payout
        position.profit += amount - sum(position.give_up(side, pairs) for side in SIDES)
        self.receive(user, market.question, amount)

    def _redeem_sets(self, user, event, side):
        if not all(market.held(user, side) for market in event.markets):
            return 0
        if not (sets := min(self.unlocked(user, market, side) for market in event.markets)):
            return 0
        positions = [market.positions[user] for market in event.markets]
        amount = sets * event.payout * (1 if side == "yes" else len(positions) - 1)
        profit = amount - sum(position.give_up(side, sets) for position in positions)
        for position, share in zip(positions, equal_shares(profit, len(positions)), strict=True):
            position.profit += share
        self.receive(user, event, amount)
        return len(positions)

    def convert(self, command):
        user, event = command.user_id, self.events.get(command.event)
        key = command.client_order_id and (user, command.client_order_id)
        if key in self.first_replies:
            return self.repeat(key, command)
        refuse_if(FORBIDDEN=user in self.suspended, NOT_FOUND=event is None)
        refuse_if(INVALID=not set(command.markets) <= set(event.names))
        markets = [self.markets[name] for name in command.markets]
        refuse_if(
            MARKET_NOT_OPEN=self.status(event) != "open",
            INSUFFICIENT_POSITION=any(
                self.unlocked(user, market, "no") < command.quantity for market in markets
            ),
        )
        self.give_up_no(user, event, Counter(dict.fromkeys(markets, command.quantity)))
        reply = {
            "markets": command.markets,
            "quantity": command.quantity,
            "amount": cash((len(markets) - 1) * event.payout * command.quantity),
            "clientOrderId": command.client_order_id,
        }
        if key:
            self.first_replies[key] = command, reply
        return reply | {"duplicate": None}

    def give_up_no(self, user, event, given):
        """What the NO pays in its worst outcome becomes cash, and anything over that is YES."""
        pays = {winner: given.total() - given[winner] for winner in event.markets}
        certain = min(pays.values())
        cost = sum(market.positions[user].give_up("no", given[market]) for market in given)
        others = [market for market in event.markets if pays[market] > certain]
        shares = equal_shares(cost - certain * event.payout, len(others))
        for market, share in zip(others, shares, strict=True):
            market.positions[user].held["yes"] += pays[market] - certain
            market.positions[user].cost["yes"] += share
        self.receive(user, event, certain * event.payout)
