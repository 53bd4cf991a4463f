"""Markets, events and their results, in words."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

import click

from oddsmith.cli import output
from oddsmith.cli.output import spell
from oddsmith.client.models import Event, Market, Result

# Fields that get no line of their own among the details.
_TOLD_APART = {"markets", "pending", "corrections", "refunded", "duplicate", "paused_with_exchange"}


def percent(chance: Decimal | None) -> str | None:
    """To a tenth of a point, but never rounded to a certainty."""
    if chance is None:
        return None
    points = round(100 * chance, 1)
    return f"{spell(points if 0 < points < 100 else 100 * chance)}%"


def chance(market: Market) -> str | None:
    return None if market.status == "settled" else percent(market.chance)


def result(question: Market | Event) -> str | None:
    """The result that has been paid or announced, if there is one."""
    markets = _markets(question)
    pending = markets[0].pending
    if not pending and question.status != "settled":
        return None
    words = _result(question, [market.pending or market for market in markets])
    return f"{words}, to be paid at {spell(pending.pay_at)}" if pending else words


def shares(event: Event, yes_values: Mapping[str, Decimal | None]) -> str:
    """An event's result, from what YES pays in each of its markets."""
    paid = {
        each.title: yes_values[each.market] for each in event.markets if yes_values[each.market]
    }
    if len(paid) == 1:
        return f"{next(iter(paid))} wins"
    return ", ".join(f"{title} pays {spell(value)}" for title, value in paid.items()) or "refund"


def name(question: Market | Event) -> str:
    return f"event {question.event}" if isinstance(question, Event) else f"market {question.market}"


def state(question: Market | Event) -> str:
    named, outcome = name(question), result(question)
    sentence = f"{named[0].upper()}{named[1:]} is {question.status}."
    return f"{sentence} Result: {outcome}." if outcome else sentence


PRICES: output.Columns = {
    "Market": "market",
    "Status": "status",
    "Result": result,
    "Chance": chance,
    "Bid": "best_bid",
    "Ask": "best_ask",
    "Last": "last_price",
    "Volume": "volume",
}


def print_outcomes(event: Event) -> None:
    columns = {key: pick for key, pick in PRICES.items() if key not in ("Status", "Result")}
    bounds = {"Below": "below"} if event.markets[0].below is not None else {}
    output.print_table(event.markets, {**columns, **bounds, "Outcome": "title"}, ("Last", "Volume"))


def print_details(question: Market | Event) -> None:
    output.print_fields(_details(question))
    if isinstance(question, Event):
        click.echo()
        print_outcomes(question)


def _details(question: Market | Event) -> Iterator[tuple[str, object]]:
    kind, _, its_id = name(question).partition(" ")
    yield kind, its_id
    for field in question.__struct_fields__:
        if field != kind and field not in _TOLD_APART:
            value = getattr(question, field)
            yield field, percent(value) if field == "chance" else value
    if question.paused_with_exchange:
        yield "paused", "with the whole exchange"
    yield "result", result(question)
    for corrections in zip(*(market.corrections for market in _markets(question)), strict=True):
        old = _result(question, [correction.previous for correction in corrections])
        new, first = _result(question, list(corrections)), corrections[0]
        yield "corrected", f"{spell(first.time)}, from {old} to {new}: {first.note}"


def _markets(question: Market | Event) -> list[Market]:
    return question.markets if isinstance(question, Event) else [question]


def _result(question: Market | Event, results: list[Market | Result]) -> str:
    """`results` has one for each of the question's markets."""
    if isinstance(question, Event):
        pairs = zip(question.markets, results, strict=True)
        return shares(question, {market.market: each.yes_value for market, each in pairs})
    (only,) = results
    return "refund" if only.refunded else only.outcome or f"YES pays {spell(only.yes_value)}"
