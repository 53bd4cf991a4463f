"""Trying a market or an event out on the server's own schema, and on an engine in memory."""

from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple, TypeVar

import msgspec

from engine.exchange import Exchange
from engine.rules.creation import CreateEvent, CreateMarket
from oddsmith.client import messages
from oddsmith.client.request import Request
from persistence.clock import wall_ms
from tasks.messages import questions
from tasks.messages.parsing import load

T = TypeVar("T")


class NewTerms(msgspec.Struct, rename="camel", kw_only=True):
    """As the exchange will hold them, with the defaults filled in."""

    title: str
    description: str
    resolution_source: str
    tags: list[str]
    payout: Decimal
    tick: Decimal
    fee_rate: Decimal
    subsidy: Decimal | None
    max_exposure: Decimal | None
    opens_at: datetime | None
    closes_at: datetime | None


class NewMarket(NewTerms):
    market: str
    event: str | None
    chance: Decimal | None
    below: Decimal | None


class NewEvent(NewTerms):
    event: str
    markets: list[NewMarket]


class Creation(NamedTuple):
    """One command, which makes all of its markets or none."""

    name: str
    request: Request[Any]
    markets: list[NewMarket]
    event: NewEvent | None

    @property
    def subsidy(self) -> Decimal:
        return self.markets[0].subsidy or Decimal(0)


def check_market(data: dict[str, Any]) -> None:
    """Raises the schema's `Refusal`, as the two below also raise the engine's."""
    load(questions.CreateMarket, data)


def try_market(data: dict[str, Any]) -> Creation:
    made = _run(CreateMarket(**load(questions.CreateMarket, data)), NewMarket)
    made.chance = data.get("chance")
    request = messages.create_market(made.market, chance=made.chance, **_terms(made))
    return Creation(f"market {made.market}", request, [made], None)


def try_event(data: dict[str, Any]) -> Creation:
    made = _run(CreateEvent(**load(questions.CreateEvent, data)), NewEvent)
    for market, outcome in zip(made.markets, data["outcomes"], strict=True):
        market.chance, market.below = outcome.get("chance"), outcome.get("below")
    request = messages.create_event(made.event, outcomes=data["outcomes"], **_terms(made))
    return Creation(f"event {made.event}", request, made.markets, made)


def _run(command: CreateMarket | CreateEvent, shape: type[T]) -> T:
    exchange = Exchange()
    exchange.begin(wall_ms())
    return msgspec.json.decode(msgspec.json.encode(command.run(exchange.state)), type=shape)


def _terms(made: NewTerms) -> dict[str, Any]:
    return {name: getattr(made, name) for name in NewTerms.__struct_fields__}
