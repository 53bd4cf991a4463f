"""Reading a list a page at a time."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from oddsmith.client.models import Page
from oddsmith.client.modes import Pages
from oddsmith.client.request import Request, Send

T = TypeVar("T")
U = TypeVar("U")

FIRST_PAGE = 100  # Many callers want only the newest few.
FURTHER_PAGES = 1000


class Pager(Generic[T]):
    """Follows a route's `next` to the end."""

    def __init__(self, send: Send, request: Request[Page[T]]) -> None:
        self._send = send
        self._request: Request[Page[T]] | None = request.having(limit=FIRST_PAGE)

    async def next_page(self) -> Sequence[T]:
        while request := self._request:
            page = await self._send(request)
            following = request.having(limit=FURTHER_PAGES, cursor=page.next)
            self._request = following if page.next else None
            if page.items:
                return page.items
        return []


class Mapped(Generic[U]):
    """Other pages, with a function applied to each item."""

    def __init__(self, convert: Callable[[T], U], pages: Pages[T]) -> None:
        self._convert: Callable[[Any], U] = convert
        self._pages: Pages[Any] = pages

    async def next_page(self) -> Sequence[U]:
        return list(map(self._convert, await self._pages.next_page()))
