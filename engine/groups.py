"""A user's order group: its open orders, and its count of fills in a moving window."""

from math import inf

import msgspec

from engine.records import Order, OrderGroup

STEPS = 100  # Of a window. Fills in one step are counted together, which bounds a group's row.
TRIPPED = "group_tripped"

_decode = msgspec.json.Decoder(list[tuple[int, int]]).decode


class Group:
    __slots__ = ("orders", "row")

    def __init__(self, row: OrderGroup) -> None:
        self.row = row
        self.orders: dict[int, Order] = {}

    def room(self, now_ms: int) -> float:
        """How many more contracts would trip it."""
        limit = self.row.contracts_limit
        return inf if limit is None else limit - filled(self.row, now_ms)

    def set_limit(self, now_ms: int, contracts: int | None, window_ms: int) -> None:
        """A longer window brings back no fill that had left the old one."""
        kept = [] if contracts is None else _in_window(self.row, now_ms)
        self.row.contracts_limit, self.row.window_ms = contracts, window_ms
        self.row.fills = msgspec.json.encode(kept).decode()

    def count(self, now_ms: int, quantity: int) -> None:
        fills, step_ms = _in_window(self.row, now_ms), self.row.window_ms // STEPS
        if fills and fills[-1][0] // step_ms == now_ms // step_ms:
            quantity += fills.pop()[1]
        self.row.fills = msgspec.json.encode([*fills, (now_ms, quantity)]).decode()


def filled(row: OrderGroup, now_ms: int) -> int:
    return sum([quantity for _, quantity in _in_window(row, now_ms)])


def _in_window(row: OrderGroup, now_ms: int) -> list[tuple[int, int]]:
    """On either side of now, so that a fill made under a clock that was far ahead drops out."""
    return [fill for fill in _decode(row.fills) if abs(now_ms - fill[0]) < row.window_ms]
