"""Local copies of books, which follow the exchange and know when they do not."""

from oddsmith.client.book import Book
from oddsmith.client.errors import StaleBook
from oddsmith.client.feed import Feed, Subscription
from oddsmith.client.listener import AwaitingListener, BlockingListener, Listener
from oddsmith.client.models import Depth
from oddsmith.client.modes import call
from oddsmith.client.updates import AnyUpdate


class _Kept(Listener):
    """The books of one connection. Any thread may read them."""

    def __init__(self, subscription: Subscription) -> None:
        self.markets = [name.removeprefix("depth@") for name in subscription.names]
        self._books = {market: Book(market) for market in self.markets}
        self._changed: set[str] = set()
        self._feed = Feed(subscription, self._apply)

    def _is_ready(self) -> bool:
        return not any(book.is_stale for book in self._books.values())

    def _apply(self, update: AnyUpdate) -> None:
        market = update.stream.removeprefix("depth@")
        self._books[market].apply(update)
        self._changed.add(market)

    def _stale_because(self, market: str) -> str | None:
        if self._feed.has_ended:
            return "it is closed"
        silence = "heartbeats have stopped" if self._feed.is_silent else None
        return self._books[market].stale_because or silence

    def _read(self, market: str, levels: int | None) -> Depth:
        with self._feed.lock:
            self._changed.discard(market)
            if reason := self._stale_because(market):
                self._feed.raise_any_failure()
                raise StaleBook(f"the book of {market} is stale: {reason}")
            return self._books[market].read(levels)

    async def _wait(self, timeout_s: float | None) -> set[str]:
        news: set[str] = set()

        def take_news() -> bool:  # It runs under the lock, so no other reader comes in between.
            news.update(self._changed)
            self._changed.clear()
            return bool(news)

        await self._feed.wait_for(take_news, timeout_s)
        return news


class BaseLiveBook(_Kept):
    @property
    def market(self) -> str:
        return self.markets[0]

    @property
    def stale_because(self) -> str | None:
        return self._stale_because(self.market)

    @property
    def is_stale(self) -> bool:
        return self.stale_because is not None

    def read(self, levels: int | None = None) -> Depth:
        """The book as of one whole message. Raises `StaleBook` rather than give an old one."""
        return self._read(self.market, levels)

    @call
    async def wait(self, timeout_s: float | None = None) -> bool:
        """Wait until it has changed, gone stale or healed since the last `read` or `wait`."""
        return bool(await self._wait(timeout_s))


class BaseLiveBooks(_Kept):
    def stale_because(self, market: str) -> str | None:
        return self._stale_because(market)

    def read(self, market: str, levels: int | None = None) -> Depth:
        """As `LiveBook.read`."""
        return self._read(market, levels)

    @call
    async def wait(self, timeout_s: float | None = None) -> set[str]:
        """The markets for which `LiveBook.wait` would return. Empty on a timeout, or if closed."""
        return await self._wait(timeout_s)


class LiveBook(BlockingListener, BaseLiveBook):
    """Made by `Client.live_book`."""


class LiveBooks(BlockingListener, BaseLiveBooks):
    """Made by `Client.live_books`."""


class AsyncLiveBook(AwaitingListener, BaseLiveBook):
    """Made by `AsyncClient.live_book`."""


class AsyncLiveBooks(AwaitingListener, BaseLiveBooks):
    """Made by `AsyncClient.live_books`."""
