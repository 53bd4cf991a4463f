"""What travels between a sender and the matcher."""

from typing import Any, Union

import msgspec
from kombu import serialization

from engine.commands import Command
from engine.errors import Refusal
from engine.exchange import COMMANDS
from engine.public.replies import Error, error

SERIALIZER = "oddsmith"
MIXED_TASK = "BATCH"

# A command, and the operator under whose name it goes on the record, if any.
Admitted = tuple[Command, str | None]

_Tagged: Any = tuple[Union[COMMANDS], str | None]  # type: ignore[valid-type]  # noqa: UP007


class Envelope(msgspec.Struct, array_like=True):
    sender: str
    number: int  # Rises with each of the sender's envelopes.
    sent_ms: int  # When the first of its commands arrived.
    deadline_ms: int
    commands: list[_Tagged]


class RawReply(msgspec.Struct, gc=False):
    """A reply whose payload is still JSON, as most are only passed on."""

    type: str
    payload: msgspec.Raw

    def result(self) -> msgspec.Raw:
        """The payload, or the refusal that it describes."""
        if self.type == "ERROR":
            found = msgspec.json.decode(self.payload, type=Error)
            raise Refusal(found.code, found.message, found.fields, found.order)
        return self.payload


decode_replies = msgspec.json.Decoder(tuple[int, list[RawReply]]).decode


def refused(refusal: Refusal) -> RawReply:
    return msgspec.json.decode(msgspec.json.encode(error(refusal)), type=RawReply)


def replies_key(sender: str) -> str:
    return f"replies:{sender}"


def register_serializer() -> None:
    body = tuple[tuple[Envelope], dict[str, Any], dict[str, Any]]
    serialization.register(
        SERIALIZER,
        msgspec.msgpack.Encoder().encode,
        msgspec.msgpack.Decoder(body).decode,
        content_type="application/x-oddsmith",
        content_encoding="binary",
    )
