"""The client: every HTTP route, and the streams."""

from oddsmith.client import models
from oddsmith.client.book import LiveBook
from oddsmith.client.event_calls import EventCalls
from oddsmith.client.feed import SILENCE_S, Subscription
from oddsmith.client.invitations import Invitations
from oddsmith.client.markets import Markets
from oddsmith.client.posts import Posts
from oddsmith.client.rankings import Rankings
from oddsmith.client.request import Request
from oddsmith.client.stream import Stream
from oddsmith.client.trading import Trading
from oddsmith.client.users import Users
from oddsmith.client.webhooks import Webhooks

MIN_STREAM_WAIT_S = 5.0


class Client(Trading, Markets, EventCalls, Users, Invitations, Posts, Rankings, Webhooks):
    """A connection to one exchange, which threads may share.

    with Client("http://127.0.0.1:8000", key) as client:
        client.buy("rain", "yes", "6.5", 10)
    """

    def exchange(self) -> models.Exchange:
        return self.send(Request("GET /v1/exchange", models.Exchange))

    def wait_until_ready(self) -> None:
        """Return once a command gets through the matcher, or raise `Unavailable`."""
        self.send(Request("GET /readyz", dict))

    def live_book(self, market: str, *, silence_s: float = SILENCE_S) -> LiveBook:
        """Returns once it has the book. Close it, or use it in a `with`."""
        return LiveBook(market, self._subscription([f"depth@{market}"], silence_s), self._wait_s)

    def stream(
        self, *names: str, cancel_on_disconnect: bool = False, silence_s: float = SILENCE_S
    ) -> Stream:
        """Follow `user`, `markets`, or a market's `ticker`, `status`, `depth` or "trade@rain".

        With `cancel_on_disconnect`, all of the user's orders end whenever its connection does.
        """
        return Stream(
            self._subscription(list(names), silence_s, cancel_on_disconnect), self._wait_s
        )

    @property
    def _wait_s(self) -> float:
        return max(self.retry_for_s, MIN_STREAM_WAIT_S)

    def _subscription(
        self, names: list[str], silence_s: float, cancels: bool = False
    ) -> Subscription:
        key = self._transport.key
        if cancels and not key:
            raise ValueError("cancel_on_disconnect needs a client with a key")
        auth: dict[str, object] = {
            "key": key,
            "userId": self.user_id,
            "cancelOnDisconnect": cancels,
        }
        url, api = self.exchange().stream_url, self._transport.url
        if api.startswith("https://") and url.split("/")[:3] == ["ws:", "", api.split("/")[2]]:
            url = url.replace("ws:", "wss:", 1)  # The exchange was not told of its proxy's TLS.
        return Subscription(url, list(dict.fromkeys(names)), auth if key else None, silence_s)
