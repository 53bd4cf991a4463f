"""What every group of routes builds on: sending, batching and paging."""

from collections.abc import Iterable, Iterator
from copy import copy
from typing import Any, Self, TypeVar

from oddsmith.client.errors import OddsmithError
from oddsmith.client.models import Page
from oddsmith.client.request import Request
from oddsmith.client.retries import Delivery
from oddsmith.client.transport import Transport

T = TypeVar("T")
P = TypeVar("P", bound=Page[Any])

FIRST_PAGE = 100
FURTHER_PAGES = 1000


class BaseClient:
    def __init__(
        self,
        url: str,
        key: str | None = None,
        *,
        user_id: str | None = None,
        retry_for_s: float = 30,
        timeout_s: float = 15,
    ) -> None:
        """An operator's key trades for `user_id`. No retry starts later than `retry_for_s` after
        a call, and one try may take `timeout_s`.
        """
        self._transport = Transport(url, key, timeout_s)
        self.user_id = user_id
        self.retry_for_s = retry_for_s

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def as_user(self, user_id: str) -> Self:
        """For an operator: a client that acts for this user, over the same connections."""
        other = copy(self)
        other.user_id = user_id
        return other

    def send(self, request: Request[T]) -> T:
        """Send one message. Its refusal is raised."""
        (result,) = self._deliver([request])
        if isinstance(result, OddsmithError):
            raise result
        return result

    def batch(self, messages: Iterable[Request[Any]]) -> list[Any]:
        """Run up to 500 messages in order. Each gets its reply, or its error in place of one."""
        listed = list(messages)
        if not all(message.is_message for message in listed):
            raise ValueError("a batch takes only what `oddsmith.client.messages` makes")
        return self._deliver(listed) if listed else []

    def _deliver(self, requests: list[Request[T]]) -> list[T | OddsmithError]:
        named = [request.acting_for(self.user_id) for request in requests]
        return Delivery(self._transport, named, self.send).run(self.retry_for_s)

    def _list(
        self, path: str, shape: type[T], is_for_user: bool = False, **filters: object
    ) -> Iterator[T]:
        reply: Any = Page[shape]  # type: ignore[valid-type]
        request = Request(f"GET {path}", reply, filters, is_for_user=is_for_user)
        for page in self._pages(request, FIRST_PAGE):
            yield from page.items

    def _pages(self, request: Request[P], first_limit: int) -> Iterator[P]:
        yield (page := self.send(request.having(limit=first_limit)))
        while page.next:
            yield (page := self.send(request.having(limit=FURTHER_PAGES, cursor=page.next)))
