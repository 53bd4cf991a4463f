"""Any of the exchange's streams, as an iterator of typed updates."""

from collections import deque
from collections.abc import Iterator

from oddsmith.client.feed import Feed, Listener, Subscription
from oddsmith.client.updates import AnyUpdate

MAX_UNREAD = 100_000


class Stream(Listener):
    """Made by `Client.stream`. It connects again by itself, and yields `Stale` for every gap."""

    def __init__(self, subscription: Subscription, wait_s: float) -> None:
        self._unread: deque[AnyUpdate] = deque()
        self._feed = Feed(subscription, self._keep)
        self._feed.start(wait_s)

    def __iter__(self) -> Iterator[AnyUpdate]:
        return iter(self.get, None)

    def get(self, timeout_s: float | None = None) -> AnyUpdate | None:
        """The next update, or None if the time runs out or the stream is closed."""
        with self._feed.changed:
            has_update = self._feed.wait_for(lambda: self._unread, timeout_s)
            return self._unread.popleft() if has_update else None

    def _keep(self, update: AnyUpdate) -> None:
        if len(self._unread) < MAX_UNREAD:
            self._unread.append(update)
        else:
            self._unread.clear()
            self._feed.sequencer.lose_all("the updates were not read in time")
