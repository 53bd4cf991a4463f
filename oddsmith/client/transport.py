"""One try over HTTP: requests go out, and each gets a reply or an error."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import httpx
import msgspec

from oddsmith.client import errors
from oddsmith.client.errors import NoAnswer, OddsmithError
from oddsmith.client.request import Repeat, Request

# After these, not one byte of the request has left.
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


class _Item(msgspec.Struct):
    type: str
    payload: msgspec.Raw


def is_loopback(url: str) -> bool:
    """Such an address is never reached through a proxy, which would get to see the key."""
    return httpx.URL(url).host in ("127.0.0.1", "::1", "localhost")


class Transport:
    def __init__(self, url: str, key: str | None, timeout_s: float) -> None:
        if not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", url):
            raise ValueError(f"the URL must look like https://host or http://host:8000: {url!r}")
        if key is not None and not re.fullmatch(r"[!-~]+( +[!-~]+)*", key):
            raise ValueError("the key must be printable ASCII, with no space or newline around it")
        try:
            self._http = httpx.Client(
                base_url=url,
                headers={"Authorization": f"Bearer {key}"} if key else None,
                timeout=timeout_s,
                trust_env=not is_loopback(url),
            )
        except httpx.InvalidURL as error:
            raise ValueError(f"the URL {url!r} cannot be used: {error}") from None
        self.url, self.key = url, key

    def close(self) -> None:
        self._http.close()

    def send(self, requests: Sequence[Request[Any]]) -> list[Any]:
        """Messages go as one batch, and a route alone. A failure of the whole is raised."""
        first = requests[0]
        try:
            if not first.is_message:
                return [_decode(self._call_route(first), first.reply)]
            body = [{"type": request.target, "data": _data(request)} for request in requests]
            items = _decode(self._call("POST", "/v1/batch", body), list[_Item])
            return [
                errors.from_payload(_decode(item.payload, dict))
                if item.type == "ERROR"
                else _decode(item.payload, request.reply)
                for request, item in zip(requests, items, strict=True)
            ]
        except msgspec.DecodeError as error:
            only_reads = all(request.repeat is Repeat.READ for request in requests)
            kind = errors.UnexpectedReply if only_reads else NoAnswer
            raise kind(f"the reply from {self.url} cannot be read: {error}") from None

    def _call_route(self, request: Request[Any]) -> bytes:
        method, pattern = request.target.split()
        data = _data(request)
        path = re.sub(r"{(\w+)}", lambda name: quote(str(data.pop(name[1])), safe=""), pattern)
        if method in ("GET", "DELETE"):
            return self._call(method, path, query=msgspec.to_builtins(data))
        return self._call(method, path, data)

    def _call(self, method: str, path: str, body: object = None, query: Any = None) -> bytes:
        content = None if body is None else msgspec.json.encode(body)
        headers = {"Content-Type": "application/json"} if content else None
        try:
            response = self._http.request(
                method, path, content=content, params=query, headers=headers
            )
        except _NEVER_SENT as error:
            raise errors.Unavailable(f"cannot reach {self.url}: {error}") from error
        except httpx.RequestError as error:
            raise NoAnswer(f"no answer came from {self.url}: {error}") from error
        if not response.is_success:
            raise self._error(response)
        return response.content

    def _error(self, response: httpx.Response) -> OddsmithError:
        status, wait = response.status_code, response.headers.get("Retry-After", "")
        wait_s = int(wait) if wait.isdecimal() else 0
        with suppress(msgspec.DecodeError, KeyError, TypeError):
            error = errors.from_payload(_decode(response.content, dict)["error"], wait_s)
            return NoAnswer(error.message) if status == 500 else error
        # A proxy's page. Even its 503 does not promise that the exchange saw nothing.
        message = f"{self.url} answered {status}, not in Oddsmith's form"
        if status >= 500:
            return NoAnswer(message, retry_after_s=wait_s)
        kinds = {413: errors.TooLarge, 429: errors.RateLimited}
        return kinds.get(status, errors.UnexpectedReply)(message, retry_after_s=wait_s)


def _data(request: Request[Any]) -> dict[str, Any]:
    """Only the names of fields are respelt. The keys within one may be market ids."""
    return {
        name if name in request.verbatim else _camel(name): value
        for name, value in request.fields.items()
        if value is not None
    }


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))


def _decode(content: bytes | msgspec.Raw, shape: Any) -> Any:
    return msgspec.json.decode(content, type=shape, strict=False)  # Depth has sizes as strings.
