"""One market's book, built from depth updates, whether they are live or replayed."""

from decimal import Decimal

from oddsmith.client.errors import StaleBook
from oddsmith.client.models import Depth, Level
from oddsmith.client.updates import AnyUpdate, DepthUpdate, Stale


class Book:
    """Give it every update of a stream or a replay. It takes those of its market's depth."""

    def __init__(self, market: str) -> None:
        self.market = market
        self.stale_because: str | None = "no snapshot has come"
        self._stream = f"depth@{market}"
        self._bids: dict[Decimal, int] = {}
        self._asks: dict[Decimal, int] = {}
        self._seq = 0

    @property
    def is_stale(self) -> bool:
        return self.stale_because is not None

    def apply(self, update: AnyUpdate) -> None:
        if update.stream != self._stream:
            return
        if isinstance(update, Stale):
            self.stale_because = update.reason
        elif isinstance(update, DepthUpdate):
            if update.snapshot:
                self._bids, self._asks, self.stale_because = {}, {}, None
            for side, levels in ((self._bids, update.bids), (self._asks, update.asks)):
                for price, quantity in levels:
                    if quantity:
                        side[price] = quantity
                    else:
                        side.pop(price, None)
            self._seq = update.seq

    def read(self, levels: int | None = None) -> Depth:
        """A copy, best first. Raises `StaleBook` rather than give an old one."""
        if self.stale_because:
            raise StaleBook(f"the book of {self.market} is stale: {self.stale_because}")
        best_first = (sorted(self._bids.items(), reverse=True), sorted(self._asks.items()))
        bids, asks = (list(map(Level._make, side[:levels])) for side in best_first)
        return Depth(self.market, bids, asks, self._seq)
