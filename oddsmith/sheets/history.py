"""Markets' pasts as flat tables, read a page at a time."""

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from oddsmith.client import Client

INTERVALS = {"1m": timedelta(minutes=1), "1h": timedelta(hours=1), "1d": timedelta(days=1)}

ColumnType = Literal["time", "text", "whole", "price", "chance", "flag"]
Columns = Mapping[str, ColumnType]
Row = tuple[Any, ...]  # It starts with a time and a market.

_EPOCH = datetime.fromtimestamp(0, UTC)
_BEFORE_ANY_TRADE = datetime(2000, 1, 1, tzinfo=UTC)


class Scope(NamedTuple):
    start: datetime | None
    end: datetime
    interval: str  # Of candles.


class Table(NamedTuple):
    rows: Callable[[Client, str, Scope], Iterator[Row]]  # Of one market, oldest first.
    columns: Columns


def read(client: Client, table: str, markets: Sequence[str], scope: Scope) -> Iterator[Row]:
    """Oldest first across all the markets. Each market's rows keep their order."""
    each = (TABLES[table].rows(client, market, scope) for market in markets)
    return heapq.merge(*each, key=itemgetter(0))


def _trades(client: Client, market: str, scope: Scope) -> Iterator[Row]:
    for trade in client.trades(market, start=scope.start, end=scope.end, oldest_first=True):
        yield trade.time, market, int(trade.id), trade.price, trade.quantity, trade.is_buyer_maker


def _candles(client: Client, market: str, scope: Scope) -> Iterator[Row]:
    """A candle that an end of the period cuts is made again, from just the trades inside."""
    length, end = INTERVALS[scope.interval], scope.end
    start = scope.start or _BEFORE_ANY_TRADE
    whole_from = min(start + (_EPOCH - start) % length, end)
    whole_to = max(end - (end - _EPOCH) % length, whole_from)
    yield from _cut_candle(client, market, start, whole_from, length)
    if whole_from < whole_to:
        for each in client.candles(
            market, scope.interval, start=whole_from, end=whole_to, oldest_first=True
        ):
            yield each.start, market, each.open, each.high, each.low, each.close, each.volume
    yield from _cut_candle(client, market, whole_to, end, length)


def _cut_candle(
    client: Client, market: str, start: datetime, end: datetime, length: timedelta
) -> Iterator[Row]:
    if start >= end:
        return
    trades = client.trades(market, start=start, end=end, oldest_first=True)
    if first := next(trades, None):
        high = low = close = first.price
        volume = first.quantity
        for trade in trades:
            high, low, close = max(high, trade.price), min(low, trade.price), trade.price
            volume += trade.quantity
        yield start - (start - _EPOCH) % length, market, first.price, high, low, close, volume


def _chances(client: Client, market: str, scope: Scope) -> Iterator[Row]:
    """The first is the chance that stood as the period began, if there was one."""
    if scope.start and (opening := next(client.chances(market, end=scope.start), None)):
        yield scope.start, market, opening.chance, opening.is_open
    for change in client.chances(market, start=scope.start, end=scope.end, oldest_first=True):
        yield change.time, market, change.chance, change.is_open


def _book(client: Client, market: str, scope: Scope) -> Iterator[Row]:
    """A row for each level. A message with none still gets a row, as it may empty the book."""
    for update in client.depth_changes(market, start=scope.start, end=scope.end):
        message = (update.time, market, update.seq, update.snapshot)
        levels: list[Row] = [("bid", *level) for level in update.bids]
        levels += [("ask", *level) for level in update.asks]
        for level in levels or [(None, None, None)]:
            yield message + level


TABLES = {
    "trades": Table(_trades, {
        "time": "time", "market": "text", "trade_id": "whole", "price": "price",
        "quantity": "whole", "is_buyer_maker": "flag",
    }),
    "candles": Table(_candles, {
        "start": "time", "market": "text", "open": "price", "high": "price", "low": "price",
        "close": "price", "volume": "whole",
    }),
    "chances": Table(_chances, {
        "time": "time", "market": "text", "chance": "chance", "is_open": "flag",
    }),
    "book": Table(_book, {
        "time": "time", "market": "text", "seq": "whole", "snapshot": "flag", "side": "text",
        "price": "price", "quantity": "whole",
    }),
}  # fmt: skip
