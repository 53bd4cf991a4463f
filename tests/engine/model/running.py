"""What an operator does to a question before settling it: make, back, edit, pause and close."""

from fractions import Fraction
from math import log

from msgspec import UNSET

from engine.money import RATE_UNIT
from engine.rules.creation import NewOutcome
from tests.engine.model.house import House
from tests.engine.model.parts import Market, Question, Refused, Text, refuse_if
from tests.engine.model.trading import Trading


def is_a_fit_subsidy(total, payout):
    return 10 * payout <= total <= 50_000_000 * payout


class Running(Trading):
    def question(self, command):
        if hasattr(command, "event"):
            return self.event(command)
        question = self.market(command).question
        refuse_if(PART_OF_EVENT=question.event)
        return question

    def _unsettled(self, command):
        question = self.question(command)
        refuse_if(ALREADY_SETTLED=question.phase == "settled")
        return question

    def _closes_too_soon(self, opens_ms, closes_ms):
        return closes_ms is not None and closes_ms <= max(self.now_ms, opens_ms or 0)

    # Making.

    def create_market(self, command):
        outcome = NewOutcome(command.market, command.title, command.chance)
        return self._create(command, None, [outcome])

    def create_event(self, command):
        refuse_if(ALREADY_EXISTS=command.event.lower() in map(str.lower, self.events))
        return self._create(command, command.event, command.outcomes)

    def _create(self, command, event, outcomes):
        steps, taken = Fraction(command.payout, command.tick), set(map(str.lower, self.markets))
        refuse_if(
            ALREADY_EXISTS=any(outcome.market.lower() in taken for outcome in outcomes),
            INVALID=steps.denominator != 1
            or not 1 < steps <= 10_000
            or self._closes_too_soon(command.opens_ms, command.closes_ms)
            or (command.subsidy and not is_a_fit_subsidy(command.subsidy, command.payout)),
        )
        question = Question(
            event,
            event and Text(command.title, command.description),
            command.payout,
            command.tick,
            Fraction(command.fee_rate, RATE_UNIT),
            command.opens_ms,
            command.closes_ms,
            command.tags,
            command.max_exposure,
        )
        for outcome in outcomes:
            text = Text(outcome.title, command.description)
            market = Market(outcome.market, question, text, outcome.chance, outcome.below)
            question.markets.append(market)
            self.markets[market.name] = market
        self.questions.append(question)
        self.seen["made during the exchange's pause"] += self.is_paused_with_exchange(question)
        if event:
            self.events[event] = question
        if command.subsidy:
            self._back(question, command.subsidy, None)
        return self.show(question)

    # Backing.

    def subsidize_market(self, command):
        return self._subsidize(command, command.chance and {command.market: command.chance})

    def subsidize_event(self, command):
        return self._subsidize(command, command.chances)

    def _subsidize(self, command, chances):
        question = self.question(command)
        if command.txn_id in self.first_replies:
            return self.show(question) | self.repeat(command.txn_id, command)
        refuse_if(
            ALREADY_SETTLED=question.phase == "settled",
            INVALID=not is_a_fit_subsidy(question.subsidy + command.amount, question.payout)
            or (chances and set(chances) != set(question.names)),
        )
        self.first_replies[command.txn_id] = command, {}
        self.seen[f"subsidy while {self.status(question)}"] += 1
        in_order = chances and [chances[name] / RATE_UNIT for name in question.names]
        self._back(question, command.amount, in_order)
        return self.show(question)

    def _back(self, question, amount, chances):
        if question.house and not chances:
            log_chances = question.house.log_chances()
        else:
            chances = chances or list(map(self._opening_chance, question.markets))
            if not question.event:
                chances.append(1 - chances[0])
            log_chances = [log(chance / sum(chances)) for chance in chances]

        house = question.house_account
        self.cash[house] += amount
        self.net_deposits += amount
        question.subsidy += amount
        winners = question.markets if question.event else [*question.markets, None]
        worths = [
            self.cash[house]
            + question.payout
            * sum(each.held(house, "yes" if each is winner else "no") for each in question.markets)
            for winner in winners
        ]
        question.house = House(worths, log_chances, question.payout, question.tick)
        self.let_house_take(question)

    def _opening_chance(self, market):
        if (chance := self.chance(market)) is not None:
            self.seen["house opens at the traded chance"] += 1
            return min(max(chance, 0.01), 0.99)
        if market.opening_chance:
            return market.opening_chance / RATE_UNIT
        return 1 / len(market.question.markets) if market.question.event else 0.5

    # Editing.

    def edit_market(self, command):
        market = self.market(command)
        question = market.question
        terms = command.tags, command.opens_ms, command.closes_ms, command.max_exposure
        refuse_if(PART_OF_EVENT=question.event and terms != (None, UNSET, UNSET, UNSET))
        if command.title in (other.text.title for other in question.markets if other is not market):
            raise Refused("INVALID", "CHANGED", "ALREADY_SETTLED")
        self._edit(command, question, {(market.name, None): market.text})
        return self.show_market(market)

    def edit_event(self, command):
        event = self.event(command)
        self._edit(command, event, self._texts(event))
        return self.show(event)

    def _texts(self, question):
        own = {(None, question.event): question.text} if question.event else {}
        return own | {(market.name, None): market.text for market in question.markets}

    def _revise(self, question, texts):
        for key, text in texts.items():
            if any(market.trade_count for market in question.markets):
                kept = text.revision, text.title, text.description, question.closes_ms
                self.revisions.append((*key, *kept))
            text.revision += 1

    def _edit(self, command, question, texts):
        """`texts`, by market and event, has the one named and then those that follow it."""
        named = next(iter(texts.values()))
        opens_ms = question.opens_ms if command.opens_ms is UNSET else command.opens_ms
        closes_ms = question.closes_ms if command.closes_ms is UNSET else command.closes_ms
        moves = (opens_ms, closes_ms) != (question.opens_ms, question.closes_ms)
        refuse_if(
            ALREADY_SETTLED=question.phase == "settled",
            CHANGED=command.revision not in (None, named.revision),
            INVALID=(opens_ms != question.opens_ms and self.status(question) != "scheduled")
            or (moves and self._closes_too_soon(opens_ms, closes_ms)),
        )
        title = command.title or named.title
        tags = question.tags if command.tags is None else command.tags
        redescribes = command.description not in (None, named.description)
        limit = question.max_exposure if command.max_exposure is UNSET else command.max_exposure
        is_same = (title, tags, limit) == (named.title, question.tags, question.max_exposure)
        if is_same and not (moves or redescribes):
            return
        if limit != question.max_exposure:
            self.seen["maxExposure " + ("edited" if limit else "removed")] += 1
        question.max_exposure = limit
        self._revise(question, texts)
        for text in texts.values():
            if redescribes:
                text.description = command.description
        named.title = title
        question.opens_ms, question.closes_ms, question.tags = opens_ms, closes_ms, tags

    # Pausing, resuming and closing.

    def pause_market(self, command):
        question = self._unsettled(command)
        refuse_if(MARKET_NOT_OPEN=self.status(question) not in ("open", "paused"))
        if self.is_paused_with_exchange(question):
            self.seen["paused by itself during the exchange's pause"] += 1
        self._cancel_on_pause(question)
        question.phase = "paused"
        return self.show(question)

    def _cancel_on_pause(self, question):
        orders = [order for name in question.names for order in self.open_orders(market=name)]
        self.cancel([order for order in orders if order.terms.cancel_on_pause], "market_paused")
        self.redeem()

    def pause_exchange(self, command):
        if self.paused_ms is None:
            self.paused_ms = self.now_ms
            for question in self.questions:
                self._cancel_on_pause(question)
        return self.get_exchange_status(command)

    def resume_exchange(self, command):
        waiting = list(filter(self.is_paused_with_exchange, self.questions))
        for question in self.questions if self.paused_ms else ():
            self.seen[f"{self.status(question)} as the exchange resumes"] += question not in waiting
            self.seen["due to open during the exchange's pause"] += (
                question in waiting and (question.opens_ms or 0) > self.paused_ms
            )
        self.paused_ms, trades = None, len(self.trades)
        for question in waiting:
            self.let_house_take(question)
        self.seen["house takes as the exchange resumes"] += len(self.trades) > trades
        return self.get_exchange_status(command)

    def resume_market(self, command):
        question = self._unsettled(command)
        refuse_if(INVALID=self._closes_too_soon(question.opens_ms, command.closes_ms))
        before, trades = (question.phase, question.closes_ms), len(self.trades)
        if command.closes_ms is not None or self._closes_too_soon(None, question.closes_ms):
            if command.closes_ms != question.closes_ms:
                self._revise(question, self._texts(question))
            question.closes_ms = command.closes_ms
        self.seen["pending result withdrawn"] += question.pay_ms is not None
        if self.paused_ms:
            self.seen[f"resumed from {question.phase} during the exchange's pause"] += 1
        question.phase, question.pay_ms = "live", None
        for market in question.markets:
            market.result = None
        if (question.phase, question.closes_ms) != before:
            self.let_house_take(question)
        self.seen["house takes on resuming"] += len(self.trades) > trades
        return self.show(question)

    def close_market(self, command):
        question = self._unsettled(command)
        self.close(question)
        return self.show(question)

    pause_event, resume_event, close_event = pause_market, resume_market, close_market

    def close(self, question):
        for name in question.names:
            for order in self.open_orders(market=name):
                self.end(order, "cancelled", "market_closed")
        self.redeem()
        question.phase = "closed"
