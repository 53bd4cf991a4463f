"""Any of the exchange's streams, as an iterator of typed events."""

from collections import deque
from collections.abc import Iterator

from oddsmith.client.events import Event
from oddsmith.client.feed import Feed, Listener, Subscription

MAX_UNREAD = 100_000


class Stream(Listener):
    """Made by `Client.stream`. It connects again by itself, and yields `Stale` for every gap."""

    def __init__(self, subscription: Subscription, wait_s: float) -> None:
        self._unread: deque[Event] = deque()
        self._feed = Feed(subscription, self._keep)
        self._feed.start(wait_s)

    def __iter__(self) -> Iterator[Event]:
        return iter(self.get, None)

    def get(self, timeout_s: float | None = None) -> Event | None:
        """The next event, or None if the time runs out or the stream is closed."""
        with self._feed.changed:
            has_event = self._feed.wait_for(lambda: self._unread, timeout_s)
            return self._unread.popleft() if has_event else None

    def _keep(self, event: Event) -> None:
        if len(self._unread) < MAX_UNREAD:
            self._unread.append(event)
        else:
            self._unread.clear()
            self._feed.sequencer.lose_all("the events were not read in time")
