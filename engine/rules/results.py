"""How an operator names a result, and what it comes to in each market."""

from bisect import bisect_right
from decimal import Decimal
from typing import Literal, NamedTuple

from engine.commands import Command
from engine.errors import invalid
from engine.money import Money, short_text
from engine.question import Question
from engine.records import Outcome
from engine.rules import lifecycle
from engine.state import State

NamedOutcome = Literal["yes", "no", "void", "refund"]


class Result(NamedTuple):
    outcome: Outcome | None
    yes_value: int | None  # None in a refund.


REFUND = Result("void", None)


class Ruling(Command, kw_only=True):
    """Names a question and a result: to settle it so, to correct it, or to preview either."""

    note: str = ""
    token: str | None = None  # From a preview.
    pay_ms: int | None = None  # Only to settle.
    limit: int = 100  # Only to preview, as is the cursor.
    cursor: str = ""

    def question(self, state: State) -> Question:
        raise NotImplementedError

    def results(self, question: Question) -> list[Result]:
        """One for each of its markets."""
        raise NotImplementedError


class MarketRuling(Ruling):
    market: str
    outcome: NamedOutcome | None = None
    yes_value: Money | None = None

    def question(self, state: State) -> Question:
        return lifecycle.lone_market(state, self.market)

    def results(self, question: Question) -> list[Result]:
        payout = question.first.payout
        if self.outcome == "refund":
            return [REFUND]
        if self.outcome:
            return [
                Result(self.outcome, {"yes": payout, "no": 0, "void": payout // 2}[self.outcome])
            ]
        if self.yes_value is None or self.yes_value > payout:
            raise invalid("yesValue", f"must be at most the payout, {short_text(payout)}")
        return [Result(None, self.yes_value)]


class EventRuling(Ruling):
    event: str
    winner: str | None = None
    value: str | None = None  # A decimal.
    yes_values: dict[str, Money] | None = None
    outcome: Literal["refund"] | None = None

    def question(self, state: State) -> Question:
        return state.event(self.event)

    def results(self, question: Question) -> list[Result]:
        payout = question.first.payout
        if self.outcome:
            return [REFUND] * len(question.books)
        if self.yes_values is not None:
            lifecycle.require_outcomes(question, "yesValues", self.yes_values)
            if (total := sum(self.yes_values.values())) != payout:
                wanted = f"the payout, {short_text(payout)}"
                raise invalid("yesValues", f"add up to {short_text(total)}, and not to {wanted}")
            return [Result(None, self.yes_values.get(market, 0)) for market in question.markets]
        winner = self.winner or _range_holding(question, Decimal(self.value or 0))
        lifecycle.require_outcomes(question, "winner", [winner])
        won, lost = Result("yes", payout), Result("no", 0)
        return [won if market == winner else lost for market in question.markets]


def _range_holding(question: Question, value: Decimal) -> str:
    bounds = [Decimal(book.market.below) for book in question.books if book.market.below]
    if not bounds:
        raise invalid("value", f"settles only ranges, which {question.name} has not; give winner")
    return question.books[bisect_right(bounds, value)].market.id
