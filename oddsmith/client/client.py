"""The two clients. Each has every HTTP route and the streams, and they differ only in waiting."""

from typing import Self, TypeVar

from oddsmith.client import models
from oddsmith.client.drivers import AsyncioDriver, BlockingDriver
from oddsmith.client.event_calls import EventCalls
from oddsmith.client.following import Following
from oddsmith.client.invitations import Invitations
from oddsmith.client.live_books import AsyncLiveBook, AsyncLiveBooks, LiveBook, LiveBooks
from oddsmith.client.markets import Markets
from oddsmith.client.modes import Awaiting, Blocking, call, finish
from oddsmith.client.posts import Posts
from oddsmith.client.rankings import Rankings
from oddsmith.client.request import Request
from oddsmith.client.stream import AsyncStream, Stream
from oddsmith.client.trading import Trading
from oddsmith.client.transport import EXCHANGE
from oddsmith.client.users import Users
from oddsmith.client.webhooks import Webhooks

T = TypeVar("T")


class Calls(Trading, Markets, EventCalls, Users, Invitations, Posts, Rankings, Webhooks):
    @call
    async def exchange(self) -> models.Exchange:
        return await self._send(EXCHANGE)

    @call
    async def wait_until_ready(self) -> None:
        """Return once a command gets through the matcher, or raise `Unavailable`."""
        await self._send(Request("GET /readyz", dict))


class Client(Blocking, Calls, Following[Stream, LiveBook, LiveBooks]):
    """A connection to one exchange, which threads may share.

    with Client("http://127.0.0.1:8000", key) as client:
        client.buy("rain", "yes", "6.5", 10)
    """

    _driver_type = BlockingDriver
    _stream_type, _book_type, _books_type = Stream, LiveBook, LiveBooks

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, request: Request[T]) -> T:
        """Send one message. Its refusal is raised."""
        return finish(self._send(request))


class AsyncClient(Awaiting, Calls, Following[AsyncStream, AsyncLiveBook, AsyncLiveBooks]):
    """A connection to one exchange, which the tasks of one event loop may share.

    async with AsyncClient("http://127.0.0.1:8000", key) as client:
        await client.buy("rain", "yes", "6.5", 10)
    """

    _driver_type = AsyncioDriver
    _stream_type, _book_type, _books_type = AsyncStream, AsyncLiveBook, AsyncLiveBooks

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def send(self, request: Request[T]) -> T:
        """Send one message. Its refusal is raised."""
        return await self._send(request)
