"""The demo's markets and events, and setting them up on a demo of any age."""

from contextlib import suppress
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

from oddsmith.client import Client, errors, messages
from tasks.messages import names

SUBSIDY = 2000
DESCRIPTION = "A demo question. The money is play money, and a house quotes the prices."
# In a demo made by 0.1, this user has orders resting at prices that nothing keeps up any more.
RETIRED_BOT = "maker-bot"


class DemoMarket(NamedTuple):
    title: str
    tag: str
    percent: int


class DemoEvent(NamedTuple):
    title: str
    tag: str
    percents: dict[str, int]  # By outcome.
    bounds: tuple[int, ...] = ()

    def outcomes(self, event: str) -> list[messages.NewOutcome]:
        ids = names.outcome_ids(event, list(self.percents))
        return [
            {
                "market": market,
                "title": title,
                "chance": _chance(self.percents[title]),
                "below": top,
            }
            for market, title, top in zip_longest(ids, self.percents, self.bounds)
        ]


MARKETS = {
    "moon-landing": DemoMarket("Will people walk on the Moon again before 2032?", "space", 58),
    "warmest-year": DemoMarket("Will next year be the warmest on record?", "weather", 37),
    "fusion-power": DemoMarket(
        "Will a fusion plant sell power to a grid before 2035?", "science", 19
    ),
    "marathon-record": DemoMarket("Will the marathon world record fall next year?", "sport", 44),
    "largest-prime": DemoMarket(
        "Will a new largest known prime be found within two years?", "science", 71
    ),
}
EVENTS = {
    "fastest-marathon": DemoEvent(
        "Where will next year's fastest marathon be run?",
        "sport",
        {"Berlin": 30, "Chicago": 22, "London": 20, "Valencia": 16, "Another city": 12},
    ),
    "paris-heat": DemoEvent(
        "How hot will next year's hottest day in Paris be?",
        "weather",
        {"Under 35 °C": 15, "35 to under 38 °C": 40, "38 to under 41 °C": 33, "41 °C or more": 12},
        bounds=(35, 38, 41),
    ),
}


def opening_chances() -> dict[str, float]:
    """Of every market, the events' too."""
    chances = {market: demo.percent / 100 for market, demo in MARKETS.items()}
    for event, demo in EVENTS.items():
        chances |= {each["market"]: float(each["chance"] or 0) for each in demo.outcomes(event)}
    return chances


def set_up(operator: Client) -> None:
    """Make whatever is missing, and give a house to each market that lacks one."""
    with suppress(errors.NotFound):
        operator.as_user(RETIRED_BOT).cancel_all()
    for market, (title, tag, percent) in MARKETS.items():
        try:
            operator.create_market(market, title, chance=_chance(percent), **_terms(tag))
        except errors.AlreadyExists:
            with suppress(errors.Refused):  # The operator may have settled it.
                if not operator.market(market).subsidy:
                    operator.subsidize_market(market, SUBSIDY, f"demo {market}")
    for event, demo in EVENTS.items():
        with suppress(errors.AlreadyExists):
            operator.create_event(event, demo.title, demo.outcomes(event), **_terms(demo.tag))


def _terms(tag: str) -> messages.Terms:
    return {"description": DESCRIPTION, "fee_rate": "0.02", "subsidy": SUBSIDY, "tags": [tag]}


def _chance(percent: int) -> Decimal:
    return Decimal(percent) / 100
