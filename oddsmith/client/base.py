"""What every group of routes builds on: sending, batching and paging."""

from collections.abc import Iterable
from copy import copy
from functools import partial
from typing import Any, ClassVar, Self, TypeVar

from oddsmith.client.drivers import Driver
from oddsmith.client.errors import OddsmithError
from oddsmith.client.http import Http
from oddsmith.client.models import Page
from oddsmith.client.modes import Pages, call
from oddsmith.client.overtaking import UnderWay, follow_up
from oddsmith.client.paging import Pager
from oddsmith.client.request import Request
from oddsmith.client.retries import Delivery, Try
from oddsmith.client.transport import Transport

T = TypeVar("T")


class BaseClient:
    _driver_type: ClassVar[type[Driver]]

    def __init__(
        self,
        url: str,
        key: str | None = None,
        *,
        user_id: str | None = None,
        retry_for_s: float = 30,
        timeout_s: float = 15,
        websocket: bool = False,
    ) -> None:
        """An operator's key trades for `user_id`. No retry starts later than `retry_for_s` after
        a call, and one try may take `timeout_s`. With `websocket`, single messages go over one.
        """
        http = Http(self._driver_type, url, key, timeout_s)
        self._transport = Transport(http, websocket, timeout_s)
        self._under_way = UnderWay()
        self.user_id = user_id
        self.retry_for_s = retry_for_s

    @call
    async def close(self) -> None:
        await self._transport.close()

    def as_user(self, user_id: str) -> Self:
        """For an operator: a client that acts for this user, over the same connections."""
        other = copy(self)
        other.user_id = user_id
        return other

    @call
    async def batch(self, messages: Iterable[Request[Any]]) -> list[Any]:
        """Run up to 500 messages in order. Each gets its reply, or its error in place of one."""
        listed = list(messages)
        if not all(message.is_message for message in listed):
            raise ValueError("a batch takes only what `oddsmith.client.messages` makes")
        return await self._deliver(self._transport.send_batch, listed) if listed else []

    async def _send(self, request: Request[T]) -> T:
        (result,) = await self._deliver(self._transport.send_alone, [request])
        if isinstance(result, OddsmithError):
            raise result
        return result

    async def _deliver(self, try_once: Try, requests: list[Request[T]]) -> list[T | OddsmithError]:
        self._transport.driver.check_caller()
        named = [request.acting_for(self.user_id) for request in requests]
        overtaken = list(map(self._under_way.overtake, named))
        results = await self._run(try_once, named)
        for index, orders in enumerate(overtaken):
            if orders:
                send_batch = partial(self._run, self._transport.send_batch)
                results[index] = await follow_up(
                    named[index], results[index], orders, send_batch, self._transport.driver.sleep
                )
        return results

    async def _run(self, try_once: Try, requests: list[Request[T]]) -> list[T | OddsmithError]:
        delivery = Delivery(requests, try_once, self._send, self._transport.driver.sleep)
        with self._under_way.holding(delivery):
            return await delivery.run(self.retry_for_s)

    def _list(
        self, path: str, shape: type[T], is_for_user: bool = False, **filters: object
    ) -> Pages[T]:
        reply: Any = Page[shape]  # type: ignore[valid-type]
        return Pager(self._send, Request(f"GET {path}", reply, filters, is_for_user=is_for_user))
