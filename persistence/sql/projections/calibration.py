"""How long each settled market stood at each chance. Its result is applied only when reading."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Connection, exists, select

from engine.money import RATE_UNIT
from engine.records import Forecast, Market
from persistence.sql import bulk, tables
from persistence.sql.database import Database
from persistence.sql.tables import calibration

BANDS = 10

_OPEN_AFTER = {"PAUSE_MARKET": False, "CLOSE_MARKET": False, "RESUME_MARKET": True}


class Band(NamedTuple):
    """One tenth of the range of chances. Its sums are weighted by share of the time open."""

    number: int
    share: float
    chance: float
    chance_squared: float


def missing(
    connection: Connection, *conditions: ColumnElement[bool]
) -> Iterator[tuple[Market, str]]:
    """The settled markets whose bands are not stored, each with them as JSON."""
    markets = tables.markets
    is_stored = exists().where(calibration.c.market == markets.c.id)
    query = select(markets).where(markets.c.status == "settled", ~is_stored, *conditions)
    for market in bulk.read(connection, Market, query):
        yield market, msgspec.json.encode(_bands(_history(connection, market))).decode()


def store_missing(database: Database) -> None:
    """A long history is read outside the transaction that writes, so that it holds nobody up."""
    with database.reading() as connection:
        rows = [(market.id, bands) for market, bands in missing(connection)]
    if rows:
        with database.writing() as connection:
            conflict = "ON CONFLICT (market) DO NOTHING"
            bulk.insert_tuples(connection, calibration, ("market", "bands"), rows, conflict)


def _bands(history: Iterable[Forecast]) -> list[Band]:
    sums = [[0, 0, 0] for _ in range(BANDS)]
    for standing, following in pairwise(history):
        if standing.is_open and (chance := standing.chance) is not None:
            length_ms = max(following.time_ms - standing.time_ms, 0)
            band = sums[min(chance * BANDS // RATE_UNIT, BANDS - 1)]
            for power in range(3):
                band[power] += length_ms * chance**power
    open_ms = sum(band[0] for band in sums)
    return [
        Band(number, *(band[power] / (open_ms * RATE_UNIT**power) for power in range(3)))
        for number, band in enumerate(sums)
        if band[0]
    ]


def _history(connection: Connection, market: Market) -> Iterator[Forecast]:
    table = tables.forecasts
    query = select(*table.c[Forecast.__struct_fields__]).filter_by(market=market.id)
    query = query.order_by(table.c.id)
    first = next(iter(bulk.read(connection, Forecast, query.limit(1))), None)
    recorded_from_ms = first.time_ms if first else market.settled_ms or 0
    if recorded_from_ms > market.created_ms:
        yield from _from_format_1(connection, market, recorded_from_ms)
    yield from bulk.stream(connection, Forecast, query)
    yield Forecast(market.id, market.settled_ms or 0, None, False)


def _from_format_1(connection: Connection, market: Market, until_ms: int) -> Iterator[Forecast]:
    """It kept no chances. Its trades give the last price, and operators' actions its status."""
    trades, actions = tables.trades.c, tables.operator_actions.c
    traded = select(trades.time_ms, trades.price).where(trades.market == market.id)
    acted = select(actions.time_ms, actions.type, actions.detail).where(
        actions.type.in_(_OPEN_AFTER), actions.detail.contains(f'"{market.id}"', autoescape=True)
    )
    # Each is a time, a new price or None, and whether the market is then open, or None.
    changes: list[tuple[int, int | None, bool | None]] = [
        (time_ms, price, None) for time_ms, price in connection.execute(traded.order_by(trades.id))
    ]
    changes += [
        (time_ms, None, _OPEN_AFTER[name])
        for time_ms, name, detail in connection.execute(acted.order_by(actions.id))
        if msgspec.json.decode(detail)["market"] == market.id
    ]
    if market.closes_ms is not None:
        changes.append((market.closes_ms, None, False))
    chance, is_open = None, True
    for time_ms, price, opens in sorted(changes, key=itemgetter(0)):
        if time_ms > until_ms:
            return
        chance = chance if price is None else round(price * RATE_UNIT / market.payout)
        is_open = is_open if opens is None else opens
        yield Forecast(market.id, time_ms, chance, is_open)
