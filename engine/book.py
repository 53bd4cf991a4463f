"""One market's resting orders, in price-time order.

A bid is ranked by its YES price and an ask by its NO price. So on both ladders the highest rank
is the best, and two orders cross when their ranks add up to the payout or more.
"""

from bisect import bisect_left, insort
from collections import OrderedDict
from collections.abc import Iterator

from engine.money import PLACES, cash_text, short_text
from engine.records import Market, Order, Position, Stats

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
    __slots__ = ("changed", "levels", "ranks")

    def __init__(self) -> None:
        self.levels: dict[int, Level] = {}
        self.ranks: list[int] = []  # Ascending, so the best is last.
        self.changed: set[int] = set()  # Ranks not yet reported on the depth stream.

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
        "checked_interest",
        "market",
        "positions",
        "stats",
        "ticker",
    )

    def __init__(self, market: Market, stats: Stats, seq_base: int) -> None:
        self._seq_base = seq_base
        self.market = market
        self.stats = stats
        self.checked_interest = stats.open_interest  # As of the ledger's last check.
        self.bids = Ladder()
        self.asks = Ladder()
        self.positions: dict[str, Position] = {}
        self.ticker: tuple[object, ...] = ()  # What the ticker stream last said.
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

    def refresh_best_prices(self) -> None:
        self.stats.best_bid = self.bids.ranks[-1] if self.bids.ranks else None
        self.stats.best_ask = self.market.payout - self.asks.ranks[-1] if self.asks.ranks else None

    def current_ticker(self) -> tuple[object, ...]:
        """The figures whose change is news on the ticker stream. Volume stands for last price."""
        stats = self.stats
        return stats.best_bid, stats.best_ask, stats.volume, stats.open_interest

    def depth(self, ladder: Ladder, ranks: list[int]) -> list[tuple[str, ...]]:
        """The given levels as the public sees them: YES price with the tick's places, and size."""
        end = -self._spare_digits or None
        payout = self.market.payout
        is_bids = ladder is self.bids
        return [
            (cash_text(rank if is_bids else payout - rank)[:end], str(ladder.size_at(rank)))
            for rank in ranks
        ]
