"""Requests and replies as JSON, which is the same over HTTP and over a WebSocket."""

import math
from functools import cache
from typing import Any

import msgspec

from oddsmith.client import errors
from oddsmith.client.request import Request


class Answer(msgspec.Struct):
    """To one message. Its payload is decoded by whoever knows what was asked."""

    type: str
    payload: msgspec.Raw

    def read(self, shape: Any) -> Any:
        """The reply, or an exception in its place."""
        if self.type == "ERROR":
            return errors.from_payload(decode(self.payload, dict))
        return decode(self.payload, shape)


def message_of(request: Request[Any]) -> bytes:
    return msgspec.json.encode({"type": request.target, "data": data_of(request)})


def data_of(request: Request[Any]) -> dict[str, Any]:
    """Only the names of fields are respelt. The keys within one may be market ids."""
    return {
        name if name in request.verbatim else _camel(name): _never_null(value)
        for name, value in request.fields.items()
        if value is not None
    }


def decode(content: bytes | msgspec.Raw, shape: Any) -> Any:
    return msgspec.json.decode(content, type=shape, strict=False)  # Depth has sizes as strings.


def _never_null(value: object) -> object:
    """As a null, a NaN would count as no limit at all. As text, the exchange refuses it."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


@cache
def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))
