"""Price bars, folded from trades."""

from collections.abc import Iterable

from sqlalchemy import Connection

from engine.records import Record, Storage, Trade
from persistence.sql import bulk, tables

LENGTHS_MS = {"1m": 60_000, "1h": 3_600_000, "1d": 86_400_000}

_MERGE = {
    "high": "CASE WHEN excluded.high > candles.high THEN excluded.high ELSE candles.high END",
    "low": "CASE WHEN excluded.low < candles.low THEN excluded.low ELSE candles.low END",
    "close": "excluded.close",
    "volume": "candles.volume + excluded.volume",
}


class Candle(Record):
    storage = Storage("candles", ("market", "length_ms", "start_ms"))

    market: str
    length_ms: int
    start_ms: int
    open: int
    high: int
    low: int
    close: int
    volume: int


table = tables.table_of(Candle)


def add_trades(connection: Connection, trades: Iterable[Trade]) -> None:
    """Extend the stored candles with trades that follow those already in them."""
    minute_ms = LENGTHS_MS["1m"]
    minutes: dict[tuple[str, int], tuple[list[int], list[int]]] = {}
    for trade in trades:
        key = (trade.market, trade.time_ms // minute_ms)
        prices, quantities = minutes.get(key) or minutes.setdefault(key, ([], []))
        prices.append(trade.price)
        quantities.append(trade.quantity)

    candles: dict[tuple[str, int, int], Candle] = {}
    for (market, minute), (prices, quantities) in minutes.items():
        first, high, low, volume = prices[0], max(prices), min(prices), sum(quantities)
        for length_ms in LENGTHS_MS.values():
            place = (market, length_ms, minute * minute_ms // length_ms * length_ms)
            candle = candles.setdefault(place, Candle(*place, first, high, low, first, 0))
            candle.high, candle.low = max(candle.high, high), min(candle.low, low)
            candle.close = prices[-1]
            candle.volume += volume
    bulk.upsert(connection, table, candles.values(), _MERGE)
