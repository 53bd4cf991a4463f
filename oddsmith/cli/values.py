"""Chances, bounds and outcomes as people type them. Each `read_` is a callback for click."""

import re
from decimal import Decimal

import click

from app.sheets import cells
from oddsmith.client.errors import Invalid
from oddsmith.client.models import Event


def read_chance(_: click.Context, __: click.Parameter, text: str | None) -> Decimal | None:
    return None if text is None else _chance(text)


def read_chances(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[Decimal]:
    return list(map(_chance, _split(texts)))


def read_bounds(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[Decimal]:
    for word in " ".join(texts).split():
        if re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d+)?,?", word):
            advice = 'leave out thousands marks, and put spaces between bounds: "100 200 1500"'
            raise click.BadParameter(f"{word} could be one number or several; {advice}")
    bounds = _split(texts)
    for bound in bounds:
        if not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)", bound):
            raise click.BadParameter(f"{bound!r} is not a number")
    return list(map(Decimal, bounds))


def market_of(event: Event, outcome: str) -> str:
    """The market that an id, or else a title in any letter case, stands for."""
    by_title = {market.title.strip().casefold(): market.market for market in event.markets}
    if any(outcome == market.market for market in event.markets):
        return outcome
    if market := by_title.get(outcome.strip().casefold()):
        return market
    known = ", ".join(f"{each.title} ({each.market})" for each in event.markets)
    raise Invalid(f"{outcome} is not an outcome of event {event.event}, which has {known}")


def _split(texts: tuple[str, ...]) -> list[str]:
    """An option may be repeated, or have commas or spaces between its values."""
    return re.findall(r"[^\s,]+", " ".join(texts))


def _chance(text: str) -> Decimal:
    try:
        return cells.read_chance(text.strip())
    except ValueError as error:
        raise click.BadParameter(f"{text!r} {error}") from None
