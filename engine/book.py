"""One market's resting orders, in price-time order, and the house's quotes among them.

A bid is ranked by its YES price and an ask by its NO price. So on both ladders the highest rank
is the best, and two orders cross when their ranks add up to the payout or more.
"""

import heapq
from bisect import bisect_left, insort
from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import TYPE_CHECKING

from engine.house import House, Quotes, changed_prices
from engine.money import PLACES, RATE_UNIT, cash_text, short_text
from engine.records import Levels, Market, Order, Position, Stats

if TYPE_CHECKING:
    from engine.question import Question

PUBLIC_KINDS = ("depth", "trade", "ticker", "status")


class Level(OrderedDict[int, Order]):
    """The queue at one price. A plain dict would be slow to find its front after many fills."""

    __slots__ = ("size",)

    def __init__(self) -> None:
        self.size = 0

    def add(self, order: Order) -> None:
        self[order.id] = order
        self.size += order.quantity - order.filled

    def reduce(self, order: Order, quantity: int) -> None:
        """Take `quantity` off an order, which leaves the queue if that is all it has."""
        self.size -= quantity
        if quantity == order.quantity - order.filled:
            del self[order.id]


class Ladder:
    __slots__ = ("changed", "levels", "quotes", "ranks")

    def __init__(self) -> None:
        self.levels: dict[int, Level] = {}
        self.ranks: list[int] = []  # Ascending, so the best is last.
        self.changed: set[int] = set()  # Ranks not yet reported on the depth stream.
        self.quotes: Quotes | None = None  # The house's, as of `Book.requote`.

    def add(self, rank: int, order: Order) -> None:
        level = self.levels.get(rank)
        if level is None:
            level = self.levels[rank] = Level()
            insort(self.ranks, rank)
        level.add(order)
        self.changed.add(rank)

    def reduce(self, rank: int, order: Order, quantity: int) -> None:
        level = self.levels[rank]
        level.reduce(order, quantity)
        self.changed.add(rank)
        if not level.size:
            del self.levels[rank]
            del self.ranks[bisect_left(self.ranks, rank)]

    def size_at(self, rank: int) -> int:
        level = self.levels.get(rank)
        return level.size if level else 0


class Book:
    __slots__ = (
        "_seq_base",
        "_spare_digits",
        "asks",
        "bids",
        "changes_to_whole",
        "checked_interest",
        "forecast",
        "house",
        "market",
        "open_buys",
        "outcome",
        "positions",
        "question",
        "stats",
        "ticker",
        "told_status",
    )

    question: "Question"
    outcome: int  # Its place in the question.

    def __init__(self, market: Market, stats: Stats, seq_base: int) -> None:
        self._seq_base = seq_base
        self.market = market
        self.stats = stats
        self.checked_interest = stats.open_interest  # As of the ledger's last check.
        self.bids = Ladder()
        self.asks = Ladder()
        self.house: House | None = None
        self.positions: dict[str, Position] = {}
        # The cash in each user's open buys in this book's question, if it has a `max_exposure`.
        self.open_buys: Counter[str] | None = None
        self.changes_to_whole = 0  # Levels that may change before it is recorded whole again.
        self.ticker: tuple[object, ...] = ()  # What the ticker stream last said.
        self.told_status: str | None = None  # And the `markets` stream.
        self.forecast: tuple[int | None, bool] | None = None  # The last that was recorded.
        tick_places = len(short_text(market.tick).partition(".")[2])
        self._spare_digits = PLACES - tick_places if tick_places else PLACES + 1

    def place_of(self, order: Order) -> tuple[Ladder, int]:
        """The ladder on which the order would rest, and its rank there."""
        payout = self.market.payout
        if order.action == "buy":
            return self.bids if order.side == "yes" else self.asks, order.price or payout
        return self.asks if order.side == "yes" else self.bids, payout - order.price

    def orders(self) -> Iterator[Order]:
        for ladder in (self.bids, self.asks):
            for level in ladder.levels.values():
                yield from level.values()

    def seq(self, stream: str) -> int:
        """The number of the latest update on one of the market's public streams."""
        stats = self.stats
        counts = (stats.depth_seq, stats.trade_count, stats.ticker_seq, self.market.seq)
        return self._seq_base + counts[PUBLIC_KINDS.index(stream)]

    @property
    def is_unrecorded(self) -> bool:
        """Whether no whole book is on record under today's numbering of its stream."""
        seq = self.stats.whole_book_seq
        return self.market.status != "settled" and (seq is None or seq < self._seq_base)

    def house_quotes(self, ladder: Ladder, leaving: Order | None = None) -> Quotes | None:
        """The house's levels on a ladder: a tick behind any order but `leaving` that they cross."""
        market = self.market
        if self.house is None or market.status not in ("open", "paused"):
            return None
        facing = self.bids if ladder is self.asks else self.asks
        ranks = facing.ranks
        if leaving and ranks and facing.levels[ranks[-1]].keys() == {leaving.id}:
            ranks = ranks[-2:-1]
        lowest_price = ranks[-1] + market.tick if ranks else 0
        return self.house.quotes(self.outcome, ladder is self.asks, lowest_price)

    def requote(self) -> None:
        """Bring the house's levels, the best prices and the chance up to date, to be shown."""
        stats, payout, bids, asks = self.stats, self.market.payout, self.bids, self.asks
        best_bid = bids.ranks[-1] if bids.ranks else 0
        best_no = asks.ranks[-1] if asks.ranks else 0
        if self.house or bids.quotes or asks.quotes:
            best_bid = max(best_bid, self._requote(bids))
            best_no = max(best_no, self._requote(asks))
        if self.house:
            stats.house_chance = round(self.house.chance(self.outcome) * RATE_UNIT)
        stats.best_bid, stats.best_ask = best_bid or None, payout - best_no if best_no else None

    def _requote(self, ladder: Ladder) -> int:
        """Returns the rank of the house's best level, or 0."""
        payout, quotes = self.market.payout, self.house_quotes(ladder)
        if quotes != ladder.quotes:
            ladder.changed.update([payout - p for p in changed_prices(ladder.quotes, quotes)])
            ladder.quotes = quotes
        return payout - quotes.best_price if quotes else 0

    def current_ticker(self) -> tuple[object, ...]:
        """The figures whose change is news on the ticker stream. Volume stands for last price."""
        stats = self.stats
        chance = chance_of(stats, self.market.payout)
        return stats.best_bid, stats.best_ask, stats.volume, stats.open_interest, chance

    def current_forecast(self) -> tuple[int | None, bool]:
        return whole_chance(self.stats, self.market.payout), self.market.status == "open"

    def ranks_among(self, ladder: Ladder, quotes: Quotes | None) -> Iterator[int]:
        """The ranks of users' levels and the house's, best first."""
        if quotes is None:
            return reversed(ladder.ranks)
        quoted = (self.market.payout - price for price in quotes.prices())
        if not ladder.ranks:
            return quoted
        merged = heapq.merge(reversed(ladder.ranks), quoted, reverse=True)
        return (rank for rank, _ in groupby(merged))

    def best_levels(self, most: int | None = None) -> tuple[Levels, Levels]:
        """The bids and the asks, as of `requote`."""
        bids, asks = (
            self.depth(side, islice(self.ranks_among(side, side.quotes), most))
            for side in (self.bids, self.asks)
        )
        return bids, asks

    def depth(self, ladder: Ladder, ranks: Iterable[int]) -> Levels:
        """The given levels as the public sees them: YES price with the tick's places, and size."""
        end = -self._spare_digits or None
        payout, quotes = self.market.payout, ladder.quotes
        is_bids = ladder is self.bids
        return [
            (
                cash_text(rank if is_bids else payout - rank)[:end],
                str(ladder.size_at(rank) + (quotes.size_at(payout - rank) if quotes else 0)),
            )
            for rank in ranks
        ]


def chance_of(stats: Stats, payout: int) -> float | None:
    """The house's chance, the middle of a narrow book, or the last price; kept inside the book."""
    bid, ask = stats.best_bid, stats.best_ask
    if stats.house_chance is not None:
        chance = stats.house_chance / RATE_UNIT
    elif bid and ask and 10 * (ask - bid) <= payout:
        return (bid + ask) / (2 * payout)
    elif stats.last_price is not None:
        chance = stats.last_price / payout
    else:
        return None
    return min(max(chance, (bid or 0) / payout), (ask or payout) / payout)


def whole_chance(stats: Stats, payout: int) -> int | None:
    """In millionths, as it is stored."""
    chance = chance_of(stats, payout)
    return None if chance is None else round(chance * RATE_UNIT)
