"""Opening streams and live books. Close each, or use it in a `with` or an `async with`."""

from collections.abc import Iterable
from copy import copy
from typing import Generic, TypeVar

from oddsmith.client.base import BaseClient
from oddsmith.client.feed import SILENCE_S, Subscription
from oddsmith.client.live_books import BaseLiveBook, BaseLiveBooks
from oddsmith.client.missed_fills import MissedFills
from oddsmith.client.stream import BaseStream
from oddsmith.client.transport import EXCHANGE

S = TypeVar("S", bound=BaseStream)
B = TypeVar("B", bound=BaseLiveBook)
Bs = TypeVar("Bs", bound=BaseLiveBooks)

MIN_STREAM_WAIT_S = 5.0


class Following(BaseClient, Generic[S, B, Bs]):
    _stream_type: type[S]
    _book_type: type[B]
    _books_type: type[Bs]

    def live_book(self, market: str, *, silence_s: float = SILENCE_S) -> B:
        """A copy of the market's book that keeps itself up to date. It opens with the book."""
        subscription = self._subscription([f"depth@{market}"], silence_s)
        return self._book_type(subscription).opening()

    def live_books(self, markets: Iterable[str], *, silence_s: float = SILENCE_S) -> Bs:
        """As `live_book`, for up to 1,000 markets on one connection."""
        if isinstance(markets, str):
            raise TypeError("live_books takes a list of markets; for one, use live_book")
        subscription = self._subscription([f"depth@{market}" for market in markets], silence_s)
        return self._books_type(subscription).opening()

    def stream(
        self,
        *names: str,
        cancel_on_disconnect: bool | str = False,
        after_trade_id: str | None = None,
        silence_s: float = SILENCE_S,
    ) -> S:
        """Follow `user`, `markets`, or a market's `ticker`, `status`, `depth` or "trade@rain".

        With `cancel_on_disconnect`, the user's orders end whenever its connection does: all of
        them, or those of the group that it names. With `after_trade_id`, `user` begins with the
        fills since that trade.
        """
        if after_trade_id is not None and "user" not in names:
            raise ValueError("after_trade_id is for the `user` stream")
        impatient = copy(self)
        impatient.retry_for_s = 0  # The stream tries again itself, and goes on meanwhile.
        subscription = self._subscription(names, silence_s, cancel_on_disconnect)
        fills = MissedFills(impatient._send, after_trade_id)
        return self._stream_type(subscription, fills).opening()

    def _subscription(
        self, names: Iterable[str], silence_s: float, cancels: bool | str = False
    ) -> Subscription:
        key = self._transport.key
        if cancels and not key:
            raise ValueError("cancel_on_disconnect needs a client with a key")
        auth = {"key": key, "userId": self.user_id, "cancelOnDisconnect": cancels}
        return Subscription(
            names=list(dict.fromkeys(names)),
            auth=auth if key else None,
            silence_s=silence_s,
            open_wait_s=max(self.retry_for_s, MIN_STREAM_WAIT_S),
            find_url=self._stream_url,
            background=self._transport.driver.new_background(),
        )

    async def _stream_url(self) -> str:
        return self._transport.stream_url(await self._send(EXCHANGE))
