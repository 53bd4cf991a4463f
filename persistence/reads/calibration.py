"""How good the chances of settled markets were."""

from typing import Any

import msgspec
from sqlalchemy import Connection, select

from engine.public.replies import Payload
from persistence.sql.projections import search
from persistence.sql.projections.calibration import BANDS, Band, missing
from persistence.sql.tables import calibration, markets

PLACES = 6

_decode = msgspec.json.Decoder(list[Band]).decode


class Row(Payload):
    low: float
    high: float
    forecast: float | None  # The average chance in this band.
    outcome: float | None  # How often YES then came true.
    weight: float  # In markets: each is shared among the bands by the time that it spent there.


class Calibration(Payload):
    brier: float | None
    markets: int
    table: list[Row]


def report(connection: Connection, tag: str | None = None) -> Calibration:
    """Each market counts the same. One that was called off has no outcome, and is left out."""
    chosen = [markets.c.outcome.is_distinct_from("void"), *([search.has_tag(tag)] if tag else [])]
    query = select(calibration.c.bands, markets.c.yes_value, markets.c.payout)
    rows: list[Any] = list(
        connection.execute(query.where(markets.c.id == calibration.c.market, *chosen))
    )
    rows += [(bands, row.yes_value, row.payout) for row, bands in missing(connection, *chosen)]
    weights, forecasts, outcomes = ([0.0] * BANDS for _ in range(3))
    count, error = 0, 0.0
    for text, yes_value, payout in rows:
        bands, result = _decode(text), yes_value / payout
        count += bool(bands)
        for band in bands:
            weights[band.number] += band.share
            forecasts[band.number] += band.chance
            outcomes[band.number] += band.share * result
            error += band.chance_squared - 2 * result * band.chance + band.share * result**2

    table = [
        Row(
            low=number / BANDS,
            high=(number + 1) / BANDS,
            forecast=_ratio(forecasts[number], weight),
            outcome=_ratio(outcomes[number], weight),
            weight=round(weight, PLACES),
        )
        for number, weight in enumerate(weights)
    ]
    return Calibration(_ratio(max(error, 0), count), count, table)


def _ratio(total: float, weight: float) -> float | None:
    return round(total / weight, PLACES) if weight else None
