"""How streams and live books are opened and closed, with each of the two clients."""

from collections.abc import Generator
from typing import Any, Self

from oddsmith.client.feed import Feed
from oddsmith.client.modes import Awaiting, Blocking, call, finish


class Listener:
    """Something that a feed keeps up to date, until it is closed."""

    _feed: Feed

    def opening(self) -> Self:
        """What the client hands out: this, already open if opening can block."""
        return self

    @call
    async def close(self) -> None:
        await self._feed.close()

    def _is_ready(self) -> bool:
        return True


class BlockingListener(Blocking, Listener):
    def opening(self) -> Self:
        finish(self._feed.open(self._is_ready))
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AwaitingListener(Awaiting, Listener):
    """It opens when it is awaited, or entered with `async with`."""

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Self:
        await self._feed.open(self._is_ready)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
