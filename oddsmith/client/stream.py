"""Any of the exchange's streams, as an iterator of typed updates."""

import math
import time
from collections import deque
from collections.abc import Iterator
from typing import Self

from oddsmith.client.feed import Feed, Subscription
from oddsmith.client.listener import AwaitingListener, BlockingListener, Listener
from oddsmith.client.missed_fills import MissedFills
from oddsmith.client.modes import call
from oddsmith.client.sequence import has_no_snapshot
from oddsmith.client.updates import AnyUpdate, Stale

MAX_UNREAD = 100_000


class BaseStream(Listener):
    """It connects again by itself, yields `Stale` for every gap, and fetches the missed fills."""

    def __init__(self, subscription: Subscription, fills: MissedFills) -> None:
        self._unread: deque[AnyUpdate] = deque()
        self._fills = fills
        self._unopened = {name for name in subscription.names if not has_no_snapshot(name)}
        self._feed = Feed(subscription, self._keep)

    @property
    def last_trade_id(self) -> str | None:
        """Every fill up to this has been read. Give it to a new stream as `after_trade_id`."""
        return None if self._fills.given_up_to is None else str(self._fills.given_up_to)

    @call
    async def get(self, timeout_s: float | None = None) -> AnyUpdate | None:
        """The next update, or None if the time runs out or the stream is closed."""
        give_up_at = time.monotonic() + (math.inf if timeout_s is None else timeout_s)
        while True:
            with self._feed.lock:
                if self._unread:
                    self._fills.look_ahead(self._unread[0])
                fetch_in_s = self._fills.due_in_s
                if self._unread and fetch_in_s != 0:
                    return self._fills.pass_on(self._unread.popleft())
            if fetch_in_s == 0:
                if missed := await self._fills.fetch():
                    return missed
                continue
            wait_s = min(give_up_at - time.monotonic(), fetch_in_s or math.inf)
            has_update = await self._feed.wait_for(
                lambda: self._unread, None if wait_s == math.inf else wait_s
            )
            if not has_update and (self._feed.has_ended or time.monotonic() >= give_up_at):
                return None

    def _is_ready(self) -> bool:
        """Not before the snapshots, which would swallow the fills of whatever is done meanwhile."""
        return not self._unopened

    def _keep(self, update: AnyUpdate) -> None:
        if not isinstance(update, Stale):
            self._unopened.discard(update.stream)
        self._fills.begin_at(update)
        if len(self._unread) < MAX_UNREAD:
            self._unread.append(update)
        else:
            self._unread.clear()
            self._feed.sequencer.lose_all("the updates were not read in time")


class Stream(BlockingListener, BaseStream):
    """Made by `Client.stream`."""

    def __iter__(self) -> Iterator[AnyUpdate]:
        return iter(self.get, None)


class AsyncStream(AwaitingListener, BaseStream):
    """Made by `AsyncClient.stream`."""

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> AnyUpdate:
        if (update := await self.get()) is None:
            raise StopAsyncIteration
        return update
