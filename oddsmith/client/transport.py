"""One try: requests go out by the way that suits them, and each gets a reply or an error."""

from collections.abc import Sequence
from typing import Any

import msgspec

from oddsmith.client import errors, link, wire
from oddsmith.client.gathering import Gatherer
from oddsmith.client.http import Http
from oddsmith.client.models import Exchange
from oddsmith.client.request import Repeat, Request

EXCHANGE = Request("GET /v1/exchange", Exchange)
_CANCELS = ("CANCEL_ORDER", "CANCEL_ALL", "DELETE_ORDER_GROUP")


class Transport:
    """Both ways to send raise a failure of the whole, and list the refusal of a message."""

    def __init__(self, http: Http, uses_websocket: bool, timeout_s: float) -> None:
        self.driver, self.key, self._http = http.driver, http.key, http
        self._link = None
        if uses_websocket:
            if not http.key:
                raise ValueError("websocket=True needs a client with a key")
            background = self.driver.new_background()
            self._link = link.Link(background, self._find_stream_url, http.key, timeout_s)
        # Cancels have a rate limit of their own, so they must not share a request's 429.
        self._cancels, self._others = (Gatherer(http.post_batch, timeout_s) for _ in range(2))

    async def close(self) -> None:
        try:
            if self._link:
                await self._link.close()
        finally:
            await self._cancels.close()
            await self._others.close()
            await self._http.close()

    async def send_alone(self, requests: Sequence[Request[Any]]) -> list[Any]:
        (request,) = requests
        try:
            if not request.is_message:
                return [await self._http.call_route(request)]
            return [(await self._ask(request)).read(request.reply)]
        except msgspec.DecodeError as error:
            raise self._unreadable(requests, error) from None

    async def send_batch(self, requests: Sequence[Request[Any]]) -> list[Any]:
        """Always one HTTP request: on a WebSocket, others' commands could come in between."""
        try:
            answers = await self._http.post_batch(list(map(wire.message_of, requests)))
            return [a.read(request.reply) for request, a in zip(requests, answers, strict=True)]
        except msgspec.DecodeError as error:
            raise self._unreadable(requests, error) from None

    def stream_url(self, exchange: Exchange) -> str:
        url, api = exchange.stream_url, self._http.url
        if api.startswith("https://") and url.split("/")[:3] == ["ws:", "", api.split("/")[2]]:
            return url.replace("ws:", "wss:", 1)  # The exchange was not told of its proxy's TLS.
        return url

    async def _ask(self, request: Request[Any]) -> wire.Answer:
        message = wire.message_of(request)
        if len(message) <= link.MAX_MESSAGE_BYTES:  # A larger one could fail its neighbours too.
            if self._link:
                return await self._link.ask(message)
            if self.driver.gathers:
                is_cancel = request.target in _CANCELS
                return await (self._cancels if is_cancel else self._others).ask(message)
        return (await self._http.post_batch([message]))[0]

    async def _find_stream_url(self) -> str:
        (exchange,) = await self.send_alone([EXCHANGE])
        return self.stream_url(exchange)

    def _unreadable(self, requests: Sequence[Request[Any]], error: Exception) -> Exception:
        only_reads = all(request.repeat is Repeat.READ for request in requests)
        kind = errors.UnexpectedReply if only_reads else errors.NoAnswer
        return kind(f"the reply from {self._http.url} cannot be read: {error}")
