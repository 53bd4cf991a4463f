"""Results: previewing, paying, refunding, and correcting by undoing and paying again."""

from collections import Counter
from copy import deepcopy
from decimal import Decimal

from engine.records import FEE_ACCOUNT
from tests.engine.model.parts import SIDES, Position, Result, cash, refuse_if
from tests.engine.model.running import Running

MOST_CORRECTIONS = 100


def traded_positions(market):
    """As trading left them, even after settlement."""
    return market.positions if market.before_settling is None else market.before_settling


def worth(market, position, yes_value):
    if yes_value is None:
        return position.stake
    return sum(position.held[side] * market.price_of(side, yes_value) for side in SIDES)


def owed(question, results):
    """What these results pay each account. A refund goes by cash alone, and not by positions."""
    if results[0].yes_value is None:
        return Counter(question.put_in)
    amounts = Counter()
    for market, result in zip(question.markets, results, strict=True):
        for user, position in traded_positions(market).items():
            amounts[user] += worth(market, position, result.yes_value)
    return amounts


def stands(question, results):
    pairs = zip(question.markets, results, strict=True)
    return all(market.result.yes_value == result.yes_value for market, result in pairs)


def holdings(question):
    """What a token vouches for."""
    return {
        market.name: (
            len(market.replaced),
            {
                user: (+market.positions[user].held, position.stake)
                for user, position in traded_positions(market).items()
            },
        )
        for market in question.markets
    }


class Settling(Running):
    def settle_market(self, command):
        question = self.question(command)
        results = self._results(command, question)
        if question.phase == "settled":
            refuse_if(ALREADY_SETTLED=not stands(question, results))
            return self.show(question)
        refuse_if(
            MARKET_NOT_CLOSED=question.phase != "closed",
            INVALID=command.pay_ms is not None and command.pay_ms <= self.now_ms,
        )
        self._check_token(command, question)
        self.seen["pending result replaced"] += question.pay_ms is not None
        for market, result in zip(question.markets, results, strict=True):
            market.result = result
        question.pay_ms = command.pay_ms
        if command.pay_ms is None:
            self.pay(question)
        return self.show(question)

    def correct_market(self, command):
        question = self.question(command)
        results = self._results(command, question)
        refuse_if(NOT_SETTLED=question.phase != "settled")
        if stands(question, results):
            return self.show(question)
        refuse_if(LIMIT_REACHED=len(question.markets[0].replaced) == MOST_CORRECTIONS)
        self._check_token(command, question)
        self.seen["correction from a refund"] += question.markets[0].result.yes_value is None
        self.seen["correction to a refund"] += results[0].yes_value is None
        self.cash.subtract(question.paid_out)
        for market, result in zip(question.markets, results, strict=True):
            market.positions = market.before_settling
            market.replaced.append(market.result)
            market.result = result
        self.pay(question)
        return self.show(question)

    settle_event, correct_event = settle_market, correct_market

    def pay(self, question):
        paid = owed(question, [market.result for market in question.markets])
        house = question.house_account
        paid[FEE_ACCOUNT], paid[house] = self.cash[house] + paid[house], -self.cash[house]
        self.cash.update(paid)
        question.phase, question.pay_ms, question.paid_out = "settled", None, paid
        for market in question.markets:
            market.before_settling = deepcopy(market.positions)
            for user, position in market.before_settling.items():
                profit = worth(market, position, market.result.yes_value) - position.stake
                market.positions[user] = Position(profit=profit, fees_paid=position.fees_paid)
        for user in [user for user in self.cash if self.available(user) < 0]:
            for order in self.open_orders(user):
                if order.terms.action == "buy":
                    self.end(order, "cancelled", "overdrawn")

    def _results(self, command, question):
        payout, note = question.payout, command.note
        if command.outcome == "refund":
            return [Result("void", None, note)] * len(question.markets)
        if not question.event:
            values = {"yes": payout, "no": 0, "void": payout // 2, None: command.yes_value}
            refuse_if(INVALID=values[command.outcome] > payout)
            return [Result(command.outcome, values[command.outcome], note)]
        if (shares := command.yes_values) is not None:
            refuse_if(INVALID=sum(shares.values()) != payout or set(shares) - set(question.names))
            return [Result(None, shares.get(name, 0), note) for name in question.names]
        winner = command.winner
        if winner is None:
            refuse_if(INVALID=question.markets[0].below is None)
            value = Decimal(command.value)
            winner = next(m.name for m in question.markets if value < Decimal(m.below or "inf"))
            self.seen["range chosen by value"] += 1
        refuse_if(INVALID=winner not in question.names)
        won, lost = Result("yes", payout, note), Result("no", 0, note)
        return [won if name == winner else lost for name in question.names]

    # Previews.

    def keep_token(self, command, token):
        """Tokens are opaque, so the model is told each one that the engine gives out."""
        now = holdings(self.question(command))
        assert self.tokens.setdefault(token, now) == now

    def _check_token(self, command, question):
        if command.token is not None:
            is_stale = self.tokens.get(command.token) != holdings(question)
            self.seen["stale token" if is_stale else "fresh token"] += 1
            refuse_if(CHANGED=is_stale)

    def preview_settlement(self, command):
        question = self.question(command)
        results = self._results(command, question)
        refuse_if(ALREADY_SETTLED=question.phase == "settled")
        amounts = owed(question, results)
        return self._page(command, question, results, amounts) | {"total": cash(amounts.total())}

    def preview_correction(self, command):
        question = self.question(command)
        results = self._results(command, question)
        refuse_if(NOT_SETTLED=question.phase != "settled")
        amounts = owed(question, results)
        amounts.subtract(owed(question, [market.result for market in question.markets]))
        return self._page(command, question, results, amounts) | {"total": cash((+amounts).total())}

    preview_event_settlement, preview_event_correction = preview_settlement, preview_correction

    def _page(self, command, question, results, amounts):
        listed = set()
        for market, result in zip(question.markets, results, strict=True):
            for user, position in traded_positions(market).items():
                due = worth(market, position, result.yes_value)
                if question.phase == "settled":
                    due -= worth(market, position, market.result.yes_value)
                if due or +market.positions[user].held:
                    listed.add(user)
        rest = sorted(user for user in listed if user > command.cursor)
        page, in_all = rest[: command.limit], owed(question, results)
        return {
            "holders": len(listed),
            "items": [
                {
                    "userId": user,
                    "amount": cash(amounts[user]),
                    "profit": cash(in_all[user] - question.put_in[user]),
                    "availableAfter": cash(self.available(user) + amounts[user]),
                }
                for user in page
            ],
            "next": page[-1] if page != rest else None,
        }
