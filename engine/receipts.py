"""What makes a retry safe: the first reply to each `clientOrderId` and `txnId`.

Receipts are too many to keep here. The caller fetches those that its commands name, and stores
the new ones together with the changes.
"""

from hashlib import blake2b
from typing import TypeVar

import msgspec

from engine.commands import Command
from engine.errors import Refusal
from engine.public.replies import Converted, OrderPlaced, Transferred

FirstReply = OrderPlaced | Transferred | Converted
Receipted = TypeVar("Receipted", bound=FirstReply)

TRANSFER_PREFIX = "txn "

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(tuple[int, msgspec.Raw]).decode


def order_key(user_id: str, client_order_id: str) -> str:
    return f"order {user_id} {client_order_id}"


def transfer_key(txn_id: str) -> str:
    return TRANSFER_PREFIX + txn_id


def fingerprint_of(command: Command) -> int:
    """A 64-bit digest. It leaves out defaults, so that a new field changes no stored one."""
    encoded = _encode({"command": command.name(), **command.content()})
    return int.from_bytes(blake2b(encoded, digest_size=8).digest(), signed=True)


def encode(fingerprint: int, reply: FirstReply) -> bytes:
    return _encode((fingerprint, reply))


class Receipts:
    def __init__(self, known: dict[str, bytes] | None = None) -> None:
        self._known = known or {}
        self.new: dict[str, bytes] = {}

    def _find(self, key: str) -> bytes | None:
        return self.new.get(key) or self._known.get(key)

    def __contains__(self, key: str) -> bool:
        return self._find(key) is not None

    def recall(self, key: str, fingerprint: int, shape: type[Receipted]) -> Receipted | None:
        """The first reply, marked as a duplicate, if this id has been used for this content."""
        receipt = self._find(key)
        if receipt is None:
            return None
        first_fingerprint, first_reply = _decode(receipt)
        if first_fingerprint != fingerprint:
            name = "txnId" if shape is Transferred else "clientOrderId"
            raise Refusal("ID_REUSED", f"this {name} was used for other content; pick a new one")
        reply = msgspec.msgpack.decode(first_reply, type=shape)
        reply.duplicate = True
        return reply

    def keep(self, key: str, fingerprint: int, reply: FirstReply) -> None:
        self.new[key] = encode(fingerprint, reply)
