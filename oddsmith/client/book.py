"""A local copy of one market's book, which follows the exchange and knows when it does not."""

from decimal import Decimal

from oddsmith.client.errors import StaleBook
from oddsmith.client.feed import Feed, Listener, Subscription
from oddsmith.client.models import Depth, Level
from oddsmith.client.updates import AnyUpdate, DepthUpdate, Stale


class LiveBook(Listener):
    """Made by `Client.live_book`. Any thread may read it."""

    def __init__(self, market: str, subscription: Subscription, wait_s: float) -> None:
        self.market = market
        self._bids: dict[Decimal, int] = {}
        self._asks: dict[Decimal, int] = {}
        self._seq = 0
        self._problem: str | None = "no snapshot has come"
        self._has_news = False
        self._feed = Feed(subscription, self._apply)
        self._feed.start(wait_s, lambda: self._problem is None)

    @property
    def stale_because(self) -> str | None:
        if self._feed.has_ended:
            return "it is closed"
        return self._problem or ("heartbeats have stopped" if self._feed.is_silent else None)

    @property
    def is_stale(self) -> bool:
        return self.stale_because is not None

    def read(self, levels: int | None = None) -> Depth:
        """The book as of one whole message. Raises `StaleBook` rather than give an old one."""
        with self._feed.changed:
            self._has_news = False
            if not self._feed.wait_for(lambda: not self.is_stale, 0):
                raise StaleBook(f"the book of {self.market} is stale: {self.stale_because}")
            bids, asks, seq = list(self._bids.items()), list(self._asks.items()), self._seq
        best_first = (sorted(bids, reverse=True), sorted(asks))
        shown_bids, shown_asks = (list(map(Level._make, side[:levels])) for side in best_first)
        return Depth(self.market, shown_bids, shown_asks, seq)

    def wait(self, timeout_s: float | None = None) -> bool:
        """Wait until it has changed, gone stale or healed since the last `read` or `wait`."""
        with self._feed.changed:
            has_news = self._feed.wait_for(lambda: self._has_news, timeout_s)
            self._has_news = False
        return has_news

    def _apply(self, update: AnyUpdate) -> None:
        self._has_news = True
        if isinstance(update, Stale):
            self._problem = update.reason
        elif isinstance(update, DepthUpdate):
            if update.snapshot:
                self._bids, self._asks, self._problem = {}, {}, None
            for side, levels in ((self._bids, update.bids), (self._asks, update.asks)):
                for price, quantity in levels:
                    if quantity:
                        side[price] = quantity
                    else:
                        side.pop(price, None)
            self._seq = update.seq
