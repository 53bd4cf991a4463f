"""One try over HTTP, and what its failure says about whether it ran."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import httpx
import msgspec

from oddsmith.client import errors, wire
from oddsmith.client.drivers import Driver
from oddsmith.client.errors import NoAnswer, OddsmithError
from oddsmith.client.request import Request

# After these, not one byte of the request has left.
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


def is_loopback(url: str) -> bool:
    """Such an address is never reached through a proxy, which would get to see the key."""
    return httpx.URL(url).host in ("127.0.0.1", "::1", "localhost")


class Http:
    """Requests to one exchange, under one key."""

    def __init__(self, driver: type[Driver], url: str, key: str | None, timeout_s: float) -> None:
        if not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", url):
            raise ValueError(f"the URL must look like https://host or http://host:8000: {url!r}")
        if key is not None and not re.fullmatch(r"[!-~]+( +[!-~]+)*", key):
            raise ValueError("the key must be printable ASCII, with no space or newline around it")
        try:
            self.driver = driver(
                base_url=url,
                headers={"Authorization": f"Bearer {key}"} if key else None,
                timeout=timeout_s,
                trust_env=not is_loopback(url),
            )
        except httpx.InvalidURL as error:
            raise ValueError(f"the URL {url!r} cannot be used: {error}") from None
        self.url, self.key = url, key
        self._is_closed = False

    async def close(self) -> None:
        self._is_closed = True
        await self.driver.close()

    async def post_batch(self, messages: Sequence[bytes]) -> list[wire.Answer]:
        content = await self._call("POST", "/v1/batch", b"[%b]" % b",".join(messages))
        answers: list[wire.Answer] = wire.decode(content, list[wire.Answer])
        if len(answers) != len(messages):
            raise msgspec.DecodeError(f"it has {len(answers)} answers to {len(messages)} messages")
        return answers

    async def call_route(self, request: Request[Any]) -> Any:
        method, pattern = request.target.split()
        data = wire.data_of(request)
        path = re.sub(r"{(\w+)}", lambda name: quote(str(data.pop(name[1])), safe=""), pattern)
        if method in ("GET", "DELETE"):
            content = await self._call(method, path, query=msgspec.to_builtins(data))
        else:
            content = await self._call(method, path, msgspec.json.encode(data))
        return wire.decode(content, request.reply)

    async def _call(
        self, method: str, path: str, content: bytes | None = None, query: Any = None
    ) -> bytes:
        headers = {"Content-Type": "application/json"} if content else None
        try:
            response = await self.driver.request(
                method, path, content=content, params=query, headers=headers
            )
        except _NEVER_SENT as error:
            raise errors.Unavailable(f"cannot reach {self.url}: {error}") from error
        except httpx.RequestError as error:
            raise NoAnswer(f"no answer came from {self.url}: {error}") from error
        except RuntimeError:  # How httpx declines to send once it is closed.
            if self._is_closed:
                raise errors.ClientClosed from None
            raise
        if not response.is_success:
            raise self._error(response)
        return response.content

    def _error(self, response: httpx.Response) -> OddsmithError:
        status, wait = response.status_code, response.headers.get("Retry-After", "")
        wait_s = int(wait) if wait.isdecimal() else 0
        with suppress(msgspec.DecodeError, KeyError, TypeError):
            error = errors.from_payload(wire.decode(response.content, dict)["error"], wait_s)
            return NoAnswer(error.message) if status == 500 else error
        # A proxy's page. Even its 503 does not promise that the exchange saw nothing.
        message = f"{self.url} answered {status}, not in Oddsmith's form"
        if status >= 500:
            return NoAnswer(message, retry_after_s=wait_s)
        kinds = {413: errors.TooLarge, 429: errors.RateLimited}
        return kinds.get(status, errors.UnexpectedReply)(message, retry_after_s=wait_s)
