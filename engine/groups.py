"""A user's order group: its open orders, and its count of fills in a moving window."""

from collections import deque
from math import inf

import msgspec

from engine.records import Order, OrderGroup

STEPS = 100  # Of a window. Fills in one step are counted together, which bounds a group's row.
TRIPPED = "group_tripped"

_decode = msgspec.json.Decoder(list[tuple[int, int]]).decode


class Group:
    """Its row's `fills` are behind until `pack`, which would cost too much after each fill."""

    __slots__ = ("_fills", "_sum", "orders", "row")

    def __init__(self, row: OrderGroup) -> None:
        self.row = row
        self.orders: dict[int, Order] = {}
        self._fills = deque(_decode(row.fills))
        self._sum = sum(quantity for _, quantity in self._fills)

    def filled(self, now_ms: int) -> int:
        fills, window_ms = self._fills, self.row.window_ms
        while fills and fills[0][0] <= now_ms - window_ms:
            self._sum -= fills.popleft()[1]
        while fills and fills[-1][0] >= now_ms + window_ms:  # By a clock that was far ahead.
            self._sum -= fills.pop()[1]
        return self._sum

    def room(self, now_ms: int) -> float:
        """How many more contracts would trip it."""
        limit = self.row.contracts_limit
        return inf if limit is None else limit - self.filled(now_ms)

    def count(self, now_ms: int, quantity: int) -> None:
        self._sum = self.filled(now_ms) + quantity
        fills, step_ms = self._fills, self.row.window_ms // STEPS
        if fills and fills[-1][0] // step_ms == now_ms // step_ms:
            quantity += fills.pop()[1]
        fills.append((now_ms, quantity))

    def set_limit(self, now_ms: int, contracts: int | None, window_ms: int) -> None:
        self.filled(now_ms)  # So that a longer window brings back no fill that had left the old.
        self.row.contracts_limit, self.row.window_ms = contracts, window_ms
        if contracts is None:
            self.clear_count()

    def clear_count(self) -> None:
        self._fills.clear()
        self._sum = 0

    def pack(self) -> None:
        self.row.fills = msgspec.json.encode(list(self._fills)).decode()
