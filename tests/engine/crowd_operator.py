"""A random operator, who joins the traders. What the edge would refuse is never sent."""

from collections import Counter
from itertools import pairwise

from msgspec import UNSET

from engine.money import RATE_UNIT
from engine.records import FEE_ACCOUNT
from engine.rules import editing, markets, previews, settlement, subsidies
from engine.rules.creation import CreateEvent, CreateMarket, NewOutcome
from engine.rules.orders import AmendOrder, CreateOrder, SuspendUser
from engine.rules.transfers import FreezeWithdrawals, OffRamp, OnRamp
from tests.engine.crowd import USERS
from tests.engine.crowd_quoters import GROUPS, Quoters
from tests.engine.venue import money

# Payout and tick. On 0.0001, one unit of rounding is a whole tick. 0.001 is too fine for a house.
GRIDS = (("10", "0.1"), ("1", "0.001"), ("0.01", "0.0001"), ("7", "1"), ("2.5", "0.25"))
FEE_RATES = (0, 1, 70_000, 123_457, 250_000)
# For a market, and for an event.
COMMANDS = {
    "edit": (editing.EditMarket, editing.EditEvent),
    "pause": (markets.PauseMarket, markets.PauseEvent),
    "resume": (markets.ResumeMarket, markets.ResumeEvent),
    "close": (markets.CloseMarket, markets.CloseEvent),
    "subsidize": (subsidies.SubsidizeMarket, subsidies.SubsidizeEvent),
    "settle": (settlement.SettleMarket, settlement.SettleEvent),
    "correct": (settlement.CorrectMarket, settlement.CorrectEvent),
    "preview": (previews.PreviewSettlement, previews.PreviewEventSettlement),
    "preview correction": (previews.PreviewCorrection, previews.PreviewEventCorrection),
}
# How much likelier than a senseless command each sensible one is.
LIKELY = {
    "scheduled": {"edit": 12, "subsidize": 4},
    "open": {"edit": 6, "pause": 5, "close": 8, "subsidize": 10, "preview": 5},
    "paused": {"resume": 16, "subsidize": 16, "close": 3},
    "closed": {"resume": 8, "settle": 30, "preview": 8, "subsidize": 2},
    "pending": {"resume": 8, "settle": 8, "preview": 4, "subsidize": 2, "edit": 6},
    "settled": {"correct": 25, "preview correction": 8, "settle": 3},
}


class Crowd(Quoters):
    def first_commands(self):
        questions = [self.new_question(number, is_sound=True) for number in range(2)]
        payout = max(question.payout for question in questions)
        deposits = (OnRamp(user, self.dice.randint(4, 80) * payout, user) for user in USERS)
        groups = (self.new_limit(user, GROUPS[0]) for user in USERS)
        return [*questions, *deposits, *groups]

    def operator_command(self):
        model = self.model
        if model.suspended and self._chance(0.5):
            return SuspendUser(min(model.suspended), False)
        if self._chance(0.03):
            return SuspendUser(self.dice.choice(USERS), True)
        if self._chance(0.5 if model.paused_ms else 0.02):
            return (
                markets.PauseExchange()
                if self._chance(0.2 if model.paused_ms else 0.7)
                else markets.ResumeExchange()
            )
        if self._chance(0.05):
            user = self.dice.choice((*USERS, *sorted(model.frozen) * 4))
            return FreezeWithdrawals(user, (user in model.frozen) == self._chance(0.2))
        is_quiet = not any(question.phase == "live" for question in model.questions)
        if self._chance(0.4 if is_quiet else 0.05):
            return self.new_question(len(model.questions))
        question = self._question(wanted=lambda status: status in ("paused", "closed"))
        if self._chance(0.3):
            question = self.dice.choice(model.questions)
        status = "pending" if question.pay_ms else model.status(question)
        return self.command_on(
            question, self._one_of(dict.fromkeys(COMMANDS, 0.6) | LIKELY[status])
        )

    def limit_and_buy(self):
        """A new `maxExposure`, and a buy or an amendment that comes to within one unit of it."""
        model, command = self.model, self.order()
        user, name, added = command.user_id, command.market, command.price * command.quantity
        if command.action == "buy" and self._chance(0.3) and name in model.markets:
            command = CreateOrder(user, name, command.side, self.dice.randint(1, 3), type="market")
            best = model.best_price(model.markets[name], bids=command.side == "no") or 0
            added = command.quantity * model.markets[name].price_of(command.side, best)
        elif model.resting and self._chance(0.4):
            order = self.dice.choice(model.resting)
            user, name = order.terms.user_id, order.terms.market
            price = self._price(name, order.terms.side, order.terms.action) or order.price
            quantity = order.quantity + self.dice.randint(0, 1)
            command = AmendOrder(user, order.id, price=price, quantity=quantity)
            added = price * (quantity - order.filled) - order.locked_cash
        if name not in model.markets:
            return [command]
        question = model.markets[name].question
        limit = max(model.exposure(user, question) + added - self.dice.randint(0, 1), 1)
        return [self.set_limit(question, limit), command]

    def set_limit(self, question, limit):
        edit = COMMANDS["edit"][bool(question.event)]
        return edit(question.event or question.names[0], max_exposure=limit)

    def cashing_out(self, question):
        """A winner takes everything out, which is what makes a refund or correction overdraw."""
        gains = Counter(question.paid_out or -question.put_in)
        user = max(self.dice.sample((*USERS, FEE_ACCOUNT), 3), key=lambda user: gains[user])
        amount = self.model.available(user)
        return OffRamp(user, max(amount, 1), f"out{self.dice.randrange(10**6)}")

    def new_question(self, number, is_sound=False):
        dice = self.dice
        payout, tick = map(money, dice.choice(GRIDS))
        terms = {
            "payout": payout,
            "tick": tick,
            "fee_rate": dice.choice(FEE_RATES),
            "tags": dice.choice(("", "a", "a,b")),
            "subsidy": self._maybe(0.6, dice.randint(10 * payout, 60 * payout)),
            "max_exposure": self._maybe(0.25, dice.randint(4, 40) * payout),
        }
        market, event = f"m{number}", f"e{number}"
        if not is_sound:
            terms["opens_ms"] = self._maybe(0.4, self._time(4))
            terms["closes_ms"] = self._maybe(0.4, self._time(20))
            if self._chance(0.1):
                terms["tick"] = dice.choice((payout, 3 * tick))
            if self._chance(0.15):
                terms["subsidy"] = 10 * payout - dice.randint(0, 1)
            if self._chance(0.15):
                market, event = "M0", dice.choice((event, "E0"))
        if self._chance(0.45):
            return CreateMarket(market, "Will it?", self._maybe(0.5, self._odds()), **terms)
        count = dice.choice((2, 3, 3, 4, 5))
        chances = self._chances(count) if self._chance(0.6) else [None] * count
        is_ranges = self._chance(0.4)
        # Not in the order of their names, which nothing should depend on.
        names = [market, *(f"{event}-{letter}" for letter in dice.sample("abcd", count - 1))]
        bounds = [str(5 * index - 5) if is_ranges else None for index in range(count - 1)]
        outcomes = list(map(NewOutcome, names, names, chances, [*bounds, None]))
        return CreateEvent(event, "Which?", outcomes, **terms)

    def command_on(self, question, verb):
        """On an event it is now and then sent to one of the outcomes, which only an edit allows."""
        as_event = bool(question.event) and not self._chance(0.4 if verb == "edit" else 0.06)
        name = question.event if as_event else self.dice.choice(question.names)
        fields = {}
        if verb == "edit":
            fields = self._edit(question, as_event, name)
        elif verb == "resume":
            fields = {"closes_ms": self._maybe(0.3, self._time(40))}
        elif verb == "subsidize":
            fields = self._subsidy(question, as_event)
        elif verb not in ("pause", "close"):
            fields = self._ruling(question, as_event, verb)
        command = COMMANDS[verb][as_event]("nowhere" if self._chance(0.02) else name, **fields)
        if verb == "subsidize":
            self.sent_with_ids.append(command)
        return command

    def result(self, question, as_event):
        """One that the question can have."""
        dice, payout = self.dice, question.payout
        if self._chance(0.25):
            return {"outcome": "refund"}
        if not as_event:
            outcome = dice.choice(("yes", "no", "yes", "no", "void", None))
            value = dice.choice((0, payout, payout // 2, dice.randrange(payout)))
            return {"outcome": outcome} if outcome else {"yes_value": value}
        if question.markets[0].below and self._chance(0.6):
            return {"value": dice.choice(("-7", "-5", "-0.001", "0", "2.5", "5", "10", "99"))}
        if self._chance(0.7):
            return {"winner": dice.choice(question.names)}
        names = dice.sample(question.names, dice.randint(1, len(question.names)))
        return {"yes_values": dict(zip(names, self._split(payout, len(names)), strict=True))}

    def _ruling(self, question, as_event, verb):
        dice, payout = self.dice, question.payout
        fields = self.result(question, as_event)
        if self._chance(0.08):
            wrong_in_an_event = (
                {"winner": "nowhere"},
                {"value": "1"},
                {"yes_values": {"nowhere": payout}},
                {"yes_values": {question.names[0]: payout - 1}},
            )
            fields = dice.choice(wrong_in_an_event) if as_event else {"yes_value": payout + 1}
        if verb.startswith("preview"):
            return fields | {"limit": dice.randint(1, 6), "cursor": dice.choice(("", "", *USERS))}
        tokens = [token for token, seen in self.model.tokens.items() if question.names[0] in seen]
        return fields | {
            "note": f"Note {dice.randrange(3)}",
            "token": self._maybe(0.6, dice.choice(tokens[-2:] or [None])),
            "pay_ms": self._maybe(0.4, self._time(8)) if verb == "settle" else None,
        }

    def _edit(self, question, as_event, name):
        dice = self.dice
        text = question.text if as_event else self.model.markets[name].text
        fields = {
            "title": self._maybe(0.5, f"Title {dice.randrange(4)}"),
            "description": self._maybe(0.3, dice.choice(("", "More"))),
            "revision": self._maybe(0.5, max(text.revision - self._chance(0.4), 1)),
        }
        if self._chance(0.3 if as_event or not question.event else 0.1):
            fields["max_exposure"] = self._maybe(0.5, dice.randint(2, 40) * question.payout)
        if as_event or not question.event or self._chance(0.2):
            is_scheduled = self.model.status(question) == "scheduled"
            fields["tags"] = self._maybe(0.3, dice.choice(("", "a", "b,c")))
            if self._chance(0.6 if is_scheduled else 0.15):
                fields["opens_ms"] = dice.choice((None, self._time(5)))
            fields["closes_ms"] = dice.choice((UNSET, UNSET, None, self._time(20)))
        return fields

    def _subsidy(self, question, as_event):
        dice, payout = self.dice, question.payout
        usual = dice.randint(10 * payout, 40 * payout)
        amount = self._one_of({usual: 12, 1: 2, 10 * payout: 2, 50_000_000 * payout + 1: 1})
        fields = {"amount": amount, "txn_id": f"t{dice.randrange(80)}"}
        if self._chance(0.4):
            return fields
        if not as_event:
            return fields | {"chance": self._odds()}
        names = question.names[self._chance(0.05) :] + ["nowhere"] * self._chance(0.05)
        return fields | {"chances": dict(zip(names, self._chances(len(names)), strict=True))}

    def _odds(self):
        usual = self.dice.randint(10_000, 990_000)
        return self._one_of({10_000: 1, 500_000: 1, 990_000: 1, usual: 6})

    def _chances(self, count):
        least = RATE_UNIT // 10_000
        return [least + part for part in self._split(RATE_UNIT - count * least, count)]

    def _split(self, total, count):
        cuts = sorted(self.dice.randint(0, total) for _ in range(count - 1))
        return [high - low for low, high in pairwise([0, *cuts, total])]
