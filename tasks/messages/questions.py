"""The `data` of the messages about markets and events."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import pairwise
from typing import Any, get_args

from engine import money
from engine.errors import invalid
from engine.rules.creation import NewOutcome
from engine.rules.editing import folded
from engine.rules.results import NamedOutcome
from tasks.messages.containers import MAX_OUTCOMES, ByMarket, Many, Nested, Tags
from tasks.messages.fields import (
    Chance,
    Choice,
    Fixed,
    MarketId,
    Measure,
    Moment,
    Money,
    Text,
    Token,
    Whole,
)
from tasks.messages.parsing import Schema, camel
from tasks.messages.schemas import CashOnce, ForMarket, ForUser, page_size, price, quantity

LEAST_CHANCE, LEAST_OUTCOME_CHANCE = "0.01", "0.0001"
CHANCES_TOLERANCE = money.RATE_UNIT // 1000  # So that three times 0.333 will do.


def title(**options: Any) -> Text:
    return Text(300, shortest=1, **options)


def note(**options: Any) -> Text:
    return Text(1000, lines=True, about="The reason, which anyone can read.", **options)


class ForEvent(Schema):
    event = MarketId(required=True)


class Texts(Schema):
    description = Text(5000, lines=True)
    resolution_source = Text(1000, lines=True)
    tags = Tags()


class Terms(Texts):
    title = title(required=True)
    payout = Money(money.MAX_PAYOUT, low=money.UNIT // 100, places=2, about="10 unless given.")
    tick = price(about="The step between prices; 0.1 unless given.")
    fee_rate = Fixed(0, money.MAX_FEE_RATE, money.RATE_PLACES, money.RATE_PLACES)
    opens_ms = Moment(data_key="opensAt")
    closes_ms = Moment(data_key="closesAt")
    subsidy = Money(money.MAX_CASH, about="Cash for a house, and the most that it can lose.")
    max_exposure = Money(money.MAX_CASH, about="The most that one user may stake.")


class CreateMarket(Terms, ForMarket):
    chance = Chance(LEAST_CHANCE, about="At which a house opens; 0.5 unless given.")


class Outcome(ForMarket):
    title = title(required=True)
    chance = Chance(LEAST_OUTCOME_CHANCE, about="At which a house opens; all equal unless given.")
    below = Measure(about="The upper bound of its range, which is not part of it.")


class CreateEvent(Terms, ForEvent):
    outcomes = Many(Nested(Outcome), 2, MAX_OUTCOMES, required=True)

    def check(self, fields: dict[str, Any]) -> None:
        outcomes = fields["outcomes"] = [NewOutcome(**each) for each in fields["outcomes"]]
        require_distinct("outcomes", "market", (each.market for each in outcomes))
        require_distinct("outcomes", "title", (each.title for each in outcomes))
        chances = [each.chance for each in outcomes if each.chance]
        if chances and (bare := [each.market for each in outcomes if not each.chance]):
            raise invalid("outcomes", f"need a chance each, or none; {bare[0]} has none")
        if chances:
            _require_whole("outcomes", chances)
        if any(each.below for each in outcomes):
            _require_ranges(outcomes)


class Edit(Texts):
    title = title()
    opens_ms = Moment(data_key="opensAt", allow_none=True, about="null opens the market now.")
    closes_ms = Moment(data_key="closesAt", allow_none=True, about="null removes the time.")
    max_exposure = Money(money.MAX_CASH, allow_none=True, about="null removes the limit.")
    revision = Whole(0, 2**53, about="Refuse the edit if this is no longer the revision.")


class EditMarket(Edit, ForMarket):
    pass


class EditEvent(Edit, ForEvent):
    pass


class Resume(Schema):
    closes_ms = Moment(data_key="closesAt", about="A new closing time.")


class ResumeMarket(Resume, ForMarket):
    pass


class ResumeEvent(Resume, ForEvent):
    pass


class SubsidizeMarket(CashOnce, ForMarket):
    chance = Chance(LEAST_CHANCE, about="Moves the house to this chance.")


class SubsidizeEvent(CashOnce, ForEvent):
    chances = ByMarket(Chance(LEAST_OUTCOME_CHANCE), about="Moves the house to these chances.")

    def check(self, fields: dict[str, Any]) -> None:
        if "chances" in fields:
            _require_whole("chances", fields["chances"].values())


class Convert(ForUser, ForEvent):
    markets = Many(MarketId(), 1, MAX_OUTCOMES, required=True, about="Where NO is given up.")
    quantity = quantity(required=True)
    client_order_id = Token(about="Makes a retry safe: the same id and content run once.")

    def check(self, fields: dict[str, Any]) -> None:
        require_distinct("markets", "market", fields["markets"])
        fields["markets"].sort()


class MarketResult(ForMarket):
    outcome = Choice(
        get_args(NamedOutcome), about="void pays each side half; refund undoes trades."
    )
    yes_value = price(low=0, about="What one YES pays, in place of outcome.")

    def check(self, fields: dict[str, Any]) -> None:
        if ("outcome" in fields) == ("yes_value" in fields):
            raise invalid("outcome", "or yesValue is required, and not both")


class EventResult(ForEvent):
    winner = MarketId(about="The market of the outcome that happened.")
    value = Measure(about="For ranges: the number, in place of winner.")
    yes_values = ByMarket(price(low=0), about="Shares of the payout; a market left out gets 0.")
    outcome = Choice(["refund"])

    def check(self, fields: dict[str, Any]) -> None:
        ways = ("winner", "value", "yes_values", "outcome")
        if sum(way in fields for way in ways) != 1:
            others = ", ".join(map(camel, ways[1:]))
            raise invalid("winner", f"is required, or else one of {others}; give only one")


class Preview(Schema):
    limit = page_size()
    cursor = Token(about="The `next` of the page before.")


class Correct(Schema):
    note = note(shortest=1, required=True)
    token = Token(about="From a preview: refuse if holdings have changed since.")


class Settle(Correct):
    note = note()
    pay_ms = Moment(data_key="payAt", about="Announce the result now, and pay it then.")


class PreviewMarket(MarketResult, Preview):
    pass


class SettleMarket(MarketResult, Settle):
    pass


class CorrectMarket(MarketResult, Correct):
    pass


class PreviewEvent(EventResult, Preview):
    pass


class SettleEvent(EventResult, Settle):
    pass


class CorrectEvent(EventResult, Correct):
    pass


def require_distinct(field: str, what: str, names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if folded(name) in seen:
            raise invalid(field, f"repeat the {what} {name}")
        seen.add(folded(name))


def _require_whole(field: str, chances: Iterable[int]) -> None:
    total = sum(chances)
    if abs(total - money.RATE_UNIT) > CHANCES_TOLERANCE:
        what = "add" if field == "chances" else "have chances that add"
        raise invalid(field, f"{what} up to {total / money.RATE_UNIT:g}, and must add up to 1")


def _require_ranges(outcomes: list[NewOutcome]) -> None:
    *bounded, last = outcomes
    if last.below:
        raise invalid("outcomes", f"must end in a range with no `below`, but {last.market} has one")
    for outcome in bounded:
        if not outcome.below:
            raise invalid("outcomes", f"need `below` up to the last; {outcome.market} has none")
    for lower, higher in pairwise(bounded):
        if Decimal(higher.below or 0) <= Decimal(lower.below or 0):
            order = f"{higher.market} is below {higher.below}, after one below {lower.below}"
            raise invalid("outcomes", f"must be ranges in rising order, but {order}")
