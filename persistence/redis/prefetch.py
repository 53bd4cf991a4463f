"""What the matcher keeps in Redis rather than in memory, and reads before each commit."""

from typing import NamedTuple

from engine.receipts import TRANSFER_PREFIX
from persistence.redis import redis_server
from persistence.redis.redis_server import Redis, Write

ORDER_RECEIPTS = "receipts:new"
OLD_ORDER_RECEIPTS = "receipts:old"
TRANSFER_RECEIPTS = "receipts:transfers"


class Found(NamedTuple):
    seen: bytes  # What was last stored for this sender or task; empty if nothing.
    inbox_length: int
    unsaved_rows: int
    dead_letter_ids: list[bytes]
    lapsed_watches: list[bytes]
    receipts: dict[str, bytes]


class Lookups:
    def __init__(self, redis: Redis) -> None:
        self._script = redis_server.script(redis, "look_up")

    def find(self, seen_key: str, receipt_keys: list[str], now_ms: int) -> Found:
        args = [seen_key, now_ms // 1000, *receipt_keys]
        seen, inbox, rows, dead, lapsed, receipts = self._script(args=args)
        known = {key: found for key, found in zip(receipt_keys, receipts, strict=True) if found}
        return Found(seen, inbox, rows, dead, lapsed, known)


def receipt_writes(receipts: dict[str, bytes]) -> list[Write]:
    """Receipts of transfers are kept for ever, those of orders for two generations."""
    orders: list[str | bytes] = []
    transfers: list[str | bytes] = []
    for key, receipt in receipts.items():
        (transfers if key.startswith(TRANSFER_PREFIX) else orders).extend((key, receipt))
    return [
        *redis_server.in_pieces(("HSET", ORDER_RECEIPTS), orders),
        *redis_server.in_pieces(("HSET", TRANSFER_RECEIPTS), transfers),
    ]
