"""The leaderboard, and how good the forecasts were."""

from datetime import datetime
from decimal import Decimal
from typing import Literal

from oddsmith.client.models.base import Model, Page

RankedBy = Literal["profit", "settledProfit"]


class Place(Model, frozen=True):
    rank: int
    user_id: str
    name: str
    profit: Decimal
    settled_profit: Decimal


class Leaderboard(Page[Place], frozen=True):
    as_of: datetime


class Band(Model, frozen=True):
    """A tenth of the range of chances."""

    low: Decimal
    high: Decimal
    forecast: Decimal | None  # The average chance in it.
    outcome: Decimal | None  # How often YES then came true.
    weight: Decimal  # In markets' worth of time.


class Calibration(Model, frozen=True):
    brier: Decimal | None
    markets: int
    table: list[Band]
